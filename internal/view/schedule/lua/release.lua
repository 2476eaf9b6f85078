-- ARGV: item, token, repeated.
for i = 1, #ARGV, 2 do
  if redis.call('HGET', tokens, ARGV[i]) == ARGV[i + 1] then put_back(ARGV[i]) end
end
return next_work()
