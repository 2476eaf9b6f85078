-- ARGV: item, time, repeated.
for i = 1, #ARGV, 2 do
  redis.call('ZADD', due, 'XX', 'LT', ARGV[i + 1], ARGV[i])
end
return next_work()
