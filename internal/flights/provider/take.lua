-- Grants a turn with the key that is free soonest, and charges for it. Times are microseconds.
-- Returns {outcome, wait, the key's position from 0}.
local spent, account = KEYS[1], KEYS[2]
local gap, patience, cost, limit, keep_seconds = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]
local granted, paced, resting, over_cap = 0, 1, 2, 3

local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]
redis.call('HSET', account, 'keys', ARGV[6], 'rate', ARGV[7])
redis.call('EXPIRE', account, keep_seconds)

if cost > 0 and limit >= 0 and (tonumber(redis.call('GET', spent)) or 0) + cost > limit then
  return {over_cap, 0, 0}
end

-- Gives a key's next turn and the end of its rest. If the clock has stepped back since its last turn, both move with it.
local function waits_of(key)
  local saved = redis.call('HMGET', key, 'next', 'rest_until', 'granted_at')
  local next_turn, rest_until = tonumber(saved[1]) or 0, (tonumber(saved[2]) or 0) * 1000
  local step = (tonumber(saved[3]) or 0) - now
  if step > 0 then
    next_turn, rest_until = next_turn - step, math.max(rest_until - step, 0)
    redis.call('HSET', key, 'next', next_turn, 'rest_until', math.floor(rest_until / 1000), 'granted_at', now)
  end
  return next_turn, rest_until
end

local best, free_at, rests
for i = 3, #KEYS do
  local next_turn, rest_until = waits_of(KEYS[i])
  local at = math.max(next_turn, rest_until > now and rest_until or 0)
  if not best or at < free_at then
    best, free_at, rests = i, at, rest_until > now
  end
end
local turn = math.max(now, free_at)
if rests or turn - now > patience then
  return {rests and resting or paced, turn - now, 0}
end

redis.call('HSET', KEYS[best], 'next', turn + gap, 'granted_at', now)
redis.call('EXPIRE', KEYS[best], keep_seconds)
redis.call('INCRBY', spent, ARGV[3])
redis.call('EXPIRE', spent, keep_seconds)

local minute = math.floor(clock[1] / 60)
local slot = minute % 61
if tonumber(redis.call('HGET', account, 'minute:' .. slot)) ~= minute then
  redis.call('HSET', account, 'minute:' .. slot, minute, 'requests:' .. slot, 0)
end
redis.call('HINCRBY', account, 'requests:' .. slot, 1)
return {granted, turn - now, best - 3}
