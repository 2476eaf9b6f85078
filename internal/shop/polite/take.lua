-- Grants a store's next slot if it is within the lookahead. Times are microseconds.
-- Returns {slot or 0, wait, paused, strikes}.
local budget, requests = KEYS[1], KEYS[2]
local gap, crawl_delay, replaces = tonumber(ARGV[1]), ARGV[2], tonumber(ARGV[3])
local lookahead, keep_seconds = tonumber(ARGV[4]), ARGV[5]

local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]
local saved = redis.call('HMGET', budget, 'last', 'next', 'paused_until', 'strikes')
local last, next_slot = tonumber(saved[1]) or -1, tonumber(saved[2]) or 0
local paused_until, strikes = tonumber(saved[3]) or 0, tonumber(saved[4]) or 0

-- No slot is granted beyond the lookahead, so the clock has stepped back. The waits move with it.
if last > now + lookahead then
  local step = last - now
  last, next_slot, paused_until = now, next_slot - step, math.max(paused_until - step, 0)
  redis.call('HSET', budget, 'last', last, 'next', next_slot, 'paused_until', paused_until)
  redis.call('DEL', requests)
end
if paused_until > now then
  return {0, paused_until - now, 1, strikes}
end
local slot = now
if replaces ~= last then
  slot = math.max(now, next_slot, last + gap)
end
if slot - now > lookahead then
  return {0, slot - now, 0, strikes}
end
redis.call('HSET', budget, 'last', slot, 'next', math.max(next_slot, slot + gap), 'crawl_delay', crawl_delay)
redis.call('EXPIRE', budget, keep_seconds)

local minute = math.floor(clock[1] / 60)
if replaces == 0 and redis.call('HINCRBY', requests, minute, 1) == 1 then
  for _, old in ipairs(redis.call('HKEYS', requests)) do
    if tonumber(old) <= minute - 60 then
      redis.call('HDEL', requests, old)
    end
  end
  redis.call('EXPIRE', requests, 3600)
end
return {slot, slot - now, 0, strikes}
