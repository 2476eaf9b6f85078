-- Shared by the scripts that work on one store's queue. Times are Unix milliseconds.
-- An item is always in exactly one of due and leases.
local specs = KEYS[1]    -- hash: item -> what to check (JSON)
local states = KEYS[2]   -- hash: item -> what its last check left behind (JSON)
local due = KEYS[3]      -- zset: waiting item -> its next regular check
local urgent = KEYS[4]   -- zset: waiting item -> its earliest recheck
local rechecks = KEYS[5] -- hash: item, waiting or leased -> "earliest latest"
local leases = KEYS[6]   -- zset: leased item -> when the lease runs out
local tokens = KEYS[7]   -- hash: leased item -> fencing token (JSON)
local parked = KEYS[8]   -- string: nothing is claimed before this time
local plain = KEYS[9]    -- set: the products without a selector, which alone speak for the store

local function get_rechecks(item)
  local earliest, latest = string.match(redis.call('HGET', rechecks, item) or '', '(%S+) (%S+)')
  if earliest then return tonumber(earliest), tonumber(latest) end
end

local function set_rechecks(item, earliest, latest)
  redis.call('HSET', rechecks, item, string.format('%.0f %.0f', earliest, latest))
end

local function ready(queue, now, limit)
  return redis.call('ZRANGE', queue, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
end

local function head(queue)
  local score = redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')[2]
  return score and tonumber(score) or math.huge
end

local function parked_until()
  return tonumber(redis.call('GET', parked) or 0)
end

-- Ends an item's lease and puts it back in line.
local function requeue(item, at)
  redis.call('ZREM', leases, item)
  redis.call('HDEL', tokens, item)
  redis.call('ZADD', due, at, item)
  local earliest = get_rechecks(item)
  if earliest then redis.call('ZADD', urgent, earliest, item) end
end

-- The latest that an item's next check may be.
local function due_by(spec, state)
  return state.checked + (spec.revision == state.revision and spec.cap or 0)
end

local function remove(item)
  for _, hash in ipairs({specs, states, rechecks, tokens}) do redis.call('HDEL', hash, item) end
  for _, zset in ipairs({due, urgent, leases}) do redis.call('ZREM', zset, item) end
  redis.call('SREM', plain, item)
end

-- Requeues an item that was not checked. It was at the head of the line, and returns there.
local function put_back(item)
  requeue(item, math.min(head(due), cjson.decode(redis.call('HGET', tokens, item)).claimed))
end

-- When a claim could next succeed, or -1 if the queue is empty.
local function next_work()
  local soonest = math.min(head(due), head(urgent), head(leases))
  if soonest == math.huge then return -1 end
  return math.max(soonest, parked_until())
end
