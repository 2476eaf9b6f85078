-- Returns the look-up members of a user's watches of one kind after a cursor, in order of creation.
local list = KEYS[1]
local kind, after, limit = ARGV[1], ARGV[2], ARGV[3]

local next_kind = string.char(kind:byte() + 1)
local page = redis.call('ZRANGE', list, '(' .. kind .. after, '(' .. next_kind, 'BYLEX', 'LIMIT', 0, limit)
for i, member in ipairs(page) do
  local id = member:sub(8)
  page[i] = redis.call('ZRANGE', list, '[i' .. id, '(i' .. id .. '\255', 'BYLEX')[1]
end
return page
