-- Returns a subject's number of targets, its item and its revision, or nothing if it is unknown.
local records, targets, item_key, wanted = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local linger = ARGV[1]

local item = redis.call('GET', item_key)
if not item then
  return {}
end
-- An unwatched item lingers: taking it off the schedule needs it, and may have to be tried again.
if redis.call('EXISTS', records) == 0 then
  redis.call('EXPIRE', item_key, linger)
end
return {redis.call('ZCARD', targets), item, tonumber(redis.call('HGET', wanted, 'v') or 0)}
