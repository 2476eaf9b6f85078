-- ARGV: item, time, a fare's spec or nothing, repeated.
for i = 1, #ARGV, 3 do
  local item, at = ARGV[i], tonumber(ARGV[i + 1])
  if ARGV[i + 2] ~= '' and redis.call('HSETNX', specs, item, ARGV[i + 2]) == 1 then redis.call('ZADD', due, at, item) end
  if redis.call('HEXISTS', specs, item) == 1 then
    local earliest, latest = get_rechecks(item)
    earliest, latest = math.min(earliest or at, at), math.max(latest or at, at)
    set_rechecks(item, earliest, latest)
    if redis.call('HEXISTS', tokens, item) == 0 then redis.call('ZADD', urgent, 'LT', earliest, item) end
  end
end
return next_work()
