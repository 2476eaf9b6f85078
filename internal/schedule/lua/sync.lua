-- ARGV: item, spec, now, repeated. An empty spec removes the item.
for i = 1, #ARGV, 3 do
  local item, spec, now = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  if spec == '' then
    for _, hash in ipairs({specs, states, rechecks, tokens}) do redis.call('HDEL', hash, item) end
    for _, zset in ipairs({due, urgent, leases}) do redis.call('ZREM', zset, item) end
    redis.call('SREM', plain, item)
  elseif redis.call('HSET', specs, item, spec) == 1 then
    redis.call('ZADD', due, now, item)
    if not cjson.decode(spec).selector then redis.call('SADD', plain, item) end
  else
    local state = redis.call('HGET', states, item)
    if state then
      redis.call('ZADD', due, 'XX', 'LT', cjson.decode(state).checked + cjson.decode(spec).cap, item)
    end
  end
end
return next_work()
