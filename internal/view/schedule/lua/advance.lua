-- ARGV: item, time, repeated.
for i = 1, #ARGV, 2 do
  redis.call('ZADD', due, 'XX', 'LT', ARGV[i + 1], ARGV[i])
  if redis.call('HEXISTS', rechecks, ARGV[i]) == 0 then redis.call('ZADD', urgent, 'XX', 'LT', ARGV[i + 1], ARGV[i]) end
end
return next_work()
