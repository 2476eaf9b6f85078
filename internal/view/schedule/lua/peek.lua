-- ARGV: now, how far clocks may differ. Returns when the queue next has work, and 1 if it holds
-- times that were set by a clock that ran ahead of this one.
local now, horizon = tonumber(ARGV[1]), ARGV[1] + ARGV[2]
if redis.call('EXISTS', specs) == 0 then return {-1, 0} end

local ahead = tonumber(redis.call('GET', seen) or 0) > horizon
local last = redis.call('ZRANGE', due, -1, -1, 'WITHSCORES')
if last[1] then
  local spec = get_spec(last[1])
  ahead = ahead or not spec.once and tonumber(last[2]) > horizon + spec.cap
end
local _, token = unpack(redis.call('HRANDFIELD', tokens, 1, 'WITHVALUES'))
ahead = ahead or token ~= nil and cjson.decode(token).claimed > horizon
if not ahead then redis.call('SET', seen, ARGV[1]) end
return {next_work(), ahead and 1 or 0}
