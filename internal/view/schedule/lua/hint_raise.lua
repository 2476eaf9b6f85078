-- Raises a store's hint, unless its stamp has changed. A negative time forgets the store.
-- KEYS: hints, stamps, names, loads.
local store, stamp, at = ARGV[1], ARGV[2], tonumber(ARGV[3])
if (redis.call('HGET', KEYS[2], store) or '') ~= stamp then return 0 end
if at < 0 then
  redis.call('ZREM', KEYS[1], store)
  redis.call('HDEL', KEYS[2], store)
  redis.call('ZREM', KEYS[3], store)
  redis.call('HDEL', KEYS[4], store)
else
  redis.call('ZADD', KEYS[1], 'XX', at, store)
end
return 0
