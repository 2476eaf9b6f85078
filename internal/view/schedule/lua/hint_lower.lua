-- Lowers the hints of stores. KEYS: hints, stamps, names. ARGV: a new stamp, then store, time, repeated.
for i = 2, #ARGV, 2 do
  redis.call('ZADD', KEYS[1], 'LT', ARGV[i + 1], ARGV[i])
  redis.call('HSET', KEYS[2], ARGV[i], ARGV[1])
  redis.call('ZADD', KEYS[3], 0, ARGV[i])
end
return 0
