-- Raises a store's strikes and waits, never lowering one. Times are microseconds.
-- Returns how long the store is now paused for.
local budget = KEYS[1]
local strikes, pause, delay, keep_seconds = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]

local function raise(field, value)
  value = math.max(value, tonumber(redis.call('HGET', budget, field)) or 0)
  redis.call('HSET', budget, field, value)
  return value
end

local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]
raise('strikes', strikes)
raise('next', now + delay)
local paused_until = raise('paused_until', now + pause)
redis.call('EXPIRE', budget, keep_seconds)
return paused_until - now
