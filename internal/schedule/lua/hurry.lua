-- ARGV: now, until when, how many at most. Brings the checks that are due in between forward.
for _, item in ipairs(redis.call('ZRANGE', due, '(' .. ARGV[1], ARGV[2], 'BYSCORE', 'LIMIT', 0, ARGV[3])) do
  redis.call('ZADD', due, ARGV[1], item)
end
return next_work()
