-- Brings regular checks forward. ARGV: item, time, repeated.
for i = 1, #ARGV, 2 do
  local item, at = ARGV[i], ARGV[i + 1]
  redis.call('ZADD', due, 'XX', 'LT', at, item)
  if redis.call('HEXISTS', rechecks, item) == 0 then redis.call('ZADD', urgent, 'XX', 'LT', at, item) end
end
return next_work()
