-- Saves a batch, unless someone else has saved since the caller read the version.
-- KEYS: checkpoint, timers, tables...
-- ARGV: version, checkpoint, outbox, then runs of: command, key index, argument count, arguments.
-- Returns the next timer's time, 0 if there is none, or -1 if the version is stale.
if (redis.call('HGET', KEYS[1], 'version') or '0') ~= ARGV[1] then
  return -1
end
redis.call('HINCRBY', KEYS[1], 'version', 1)
redis.call('HSET', KEYS[1], 'checkpoint', ARGV[2], 'outbox', ARGV[3])

local at = 4
while at <= #ARGV do
  local last = at + 2 + tonumber(ARGV[at + 2])
  redis.call(ARGV[at], KEYS[tonumber(ARGV[at + 1])], unpack(ARGV, at + 3, last))
  at = last + 1
end

return tonumber(redis.call('ZRANGE', KEYS[2], 0, 0, 'WITHSCORES')[2] or 0)
