-- Makes due the items whose times were set by a clock that ran ahead.
-- ARGV: now, how far clocks may differ, a cursor. Returns the next cursor, which is 0 at the end.
local now, horizon = tonumber(ARGV[1]), ARGV[1] + ARGV[2]
local cursor, found = unpack(redis.call('HSCAN', specs, ARGV[3], 'COUNT', 500))

for i = 1, #found, 2 do
  local item, spec = found[i], cjson.decode(found[i + 1])
  local token = redis.call('HGET', tokens, item)
  if token and cjson.decode(token).claimed > horizon then put_back(item) end
  local checked = cjson.decode(redis.call('HGET', states, item) or '{}').checked
  local at = tonumber(redis.call('ZSCORE', due, item)) or 0
  local latest = checked and horizon + spec.cap or horizon
  if not spec.once and (at > latest or (checked or 0) > horizon) then
    redis.call('ZADD', due, 'XX', 'LT', now, item)
  end
  redis.call('ZADD', overdue, 'XX', 'LT', now, item)
end
-- A store that asked for a pause is parked again by its next check, which sends no request.
if cursor == '0' then redis.call('DEL', parked, seen) end
return cursor
