-- Records requests for a recheck. ARGV: item, time, a fare's spec or an empty string for a product, repeated.
for i = 1, #ARGV, 3 do
  local item, at, fare_spec = ARGV[i], tonumber(ARGV[i + 1]), ARGV[i + 2]
  if fare_spec ~= '' then
    local is_new = redis.call('HSETNX', specs, item, fare_spec) == 1
    if is_new then redis.call('ZADD', due, at, item) end
  end
  if redis.call('HEXISTS', specs, item) == 1 then
    local earliest, latest = get_rechecks(item)
    earliest, latest = math.min(earliest or at, at), math.max(latest or at, at)
    set_rechecks(item, earliest, latest)
    if redis.call('HEXISTS', tokens, item) == 0 then redis.call('ZADD', urgent, 'LT', earliest, item) end
  end
end
return next_work()
