-- Returns the look-up members of a user's watches after a cursor, in order of creation.
local list = KEYS[1]
local after, limit = ARGV[1], ARGV[2]

local page = redis.call('ZRANGE', list, '(t' .. after, '+', 'BYLEX', 'LIMIT', 0, limit)
for i, member in ipairs(page) do
  local id = member:sub(8)
  page[i] = redis.call('ZRANGE', list, '[i' .. id, '(i' .. id .. '\255', 'BYLEX')[1]
end
return page
