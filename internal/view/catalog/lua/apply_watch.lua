-- Saves a watch and its target, or deletes it if the record is empty.
-- Returns 1 if the watch is deleted, now or before.
local records, targets, item_key, marker, wanted = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local id, record, item, active, marker_life = ARGV[1], ARGV[2], ARGV[3], ARGV[4] == '1', ARGV[5]

local function version(of)
  return (struct.unpack('>I6', of))
end

-- Returns a record's member in the sorted set of targets. See encodeWatch.
local function member(of)
  return of:sub(8, 15) .. id .. of:sub(16, 7 + of:byte(7))
end

-- Returns a flight watch's currency, if any, and dates; nothing for a product. See encodeEntry.
local function search(of)
  local entry = member(of)
  local flags = entry:byte(25) or 0
  local currency = bit.band(flags, 2) > 0 and entry:sub(26, 28) or ''
  local dates = entry:sub(26 + #currency + (bit.band(flags, 4) > 0 and 6 or 0))
  return dates ~= '' and currency .. dates
end

local function add_target(of)
  redis.call('ZADD', targets, 0, member(of))
  if search(of) and redis.call('HINCRBY', wanted, search(of), 1) == 1 then
    redis.call('HSET', wanted, 'v', string.format('%.0f', version(of)))
  end
end

local function remove_target(of)
  local removed = redis.call('ZREM', targets, member(of)) == 1
  if removed and search(of) and redis.call('HINCRBY', wanted, search(of), -1) == 0 then
    redis.call('HDEL', wanted, search(of))
    if redis.call('HLEN', wanted) == 1 then redis.call('DEL', wanted) end
  end
end

local old = redis.call('HGET', records, id)

if record == '' then
  if old then
    remove_target(old)
    redis.call('HDEL', records, id)
  end
  redis.call('SET', marker, 1, 'EX', marker_life)
  return 1
end

if not old then
  if redis.call('EXISTS', marker) == 1 then
    return 1
  end
  -- The first watch sets the item for all. A later one replaces it only to add a link.
  local had_link = redis.call('GETRANGE', item_key, 0, 0):byte() or -1
  if item:byte() > had_link or (item:byte() == had_link and redis.call('EXISTS', records) == 0) then
    redis.call('SET', item_key, item)
  else
    redis.call('PERSIST', item_key)
  end
elseif version(record) > version(old) then
  remove_target(old)
else
  -- A repeat can only take the target away: the watch has expired since.
  if version(record) == version(old) and not active then
    remove_target(old)
  end
  return 0
end

redis.call('HSET', records, id, record)
if active then
  add_target(record)
end
return 0
