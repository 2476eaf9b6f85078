-- Adds a watch to its user's list or, given only the id, removes it.
local list = KEYS[1]
local id, subject, created, kind = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local listed = redis.call('ZRANGE', list, '[i' .. id, '(i' .. id .. '\255', 'BYLEX')[1]
if subject and not listed then
  redis.call('ZADD', list, 0, 'i' .. id .. subject .. created, 0, kind .. created .. id)
elseif listed and not subject then
  redis.call('ZREM', list, listed, 'p' .. listed:sub(18) .. id, 'r' .. listed:sub(18) .. id)
end
return 0
