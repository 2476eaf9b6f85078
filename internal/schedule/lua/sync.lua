-- ARGV: item, spec, now, repeated. An empty spec removes the item.
for i = 1, #ARGV, 3 do
  local item, spec, now = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  if spec == '' then
    remove(item)
  elseif redis.call('HSET', specs, item, spec) == 1 then
    redis.call('ZADD', due, now, item)
    spec = cjson.decode(spec)
    if not spec.selector and not spec.flight then redis.call('SADD', plain, item) end
  else
    local state = redis.call('HGET', states, item)
    if state then
      redis.call('ZADD', due, 'XX', 'LT', due_by(cjson.decode(spec), cjson.decode(state)), item)
    end
  end
end
return next_work()
