-- Adds a watch to its user's list or, given only the id, removes it.
local list = KEYS[1]
local id, subject, created = ARGV[1], ARGV[2], ARGV[3]

local listed = redis.call('ZRANGE', list, '[i' .. id, '(i' .. id .. '\255', 'BYLEX')[1]
if subject and not listed then
  redis.call('ZADD', list, 0, 'i' .. id .. subject .. created, 0, 't' .. created .. id)
elseif listed and not subject then
  redis.call('ZREM', list, listed, 't' .. listed:sub(18) .. id)
end
return 0
