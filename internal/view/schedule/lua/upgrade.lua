-- Replaces specs, except those that have changed since they were read.
-- ARGV: item, the spec that was read, the spec to replace it, repeated.
for i = 1, #ARGV, 3 do
  local item = ARGV[i]
  if redis.call('HGET', specs, item) == ARGV[i + 1] then
    redis.call('HSET', specs, item, ARGV[i + 2])
    index(item, cjson.decode(ARGV[i + 2]))
  end
end
return next_work()
