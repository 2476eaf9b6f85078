-- ARGV: owner.
local held = redis.call('HGETALL', tokens)
for i = 1, #held, 2 do
  if cjson.decode(held[i + 1]).owner == ARGV[1] then put_back(held[i]) end
end
return next_work()
