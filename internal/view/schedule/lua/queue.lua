-- Shared by the scripts that work on one store's queue. Times are Unix milliseconds.
-- An item is always in exactly one of due, line and leases, and moves through them in that order.
local specs = KEYS[1]      -- hash: item -> what to check (JSON)
local states = KEYS[2]     -- hash: item -> what its last check left behind (JSON)
local due = KEYS[3]        -- zset: waiting item -> its next regular check
local urgent = KEYS[4]     -- zset: unleased item -> its earliest recheck, or a regular check that goes first
local rechecks = KEYS[5]   -- hash: item, leased or not -> "earliest latest"
local leases = KEYS[6]     -- zset: leased item -> when the lease runs out
local tokens = KEYS[7]     -- hash: leased item -> fencing token (JSON)
local parked = KEYS[8]     -- string: nothing is claimed before this time
local plain = KEYS[9]      -- set: the products without a selector, from which the store is sampled
local line = KEYS[10]      -- zset: item whose time has come -> the round in which it is served
local overdue = KEYS[11]   -- zset: item in line -> when its time came
local rounds = KEYS[12]    -- zset: user -> the last round in which they have an item
local selectors = KEYS[13] -- zset by name: "page:item" for each item with a selector
local seen = KEYS[14]      -- string: the time at which a worker last found nothing to claim
local tiers = KEYS[15]     -- zset: product that was warm or hot at its last check -> its tier

local function get_spec(item)
  return cjson.decode(redis.call('HGET', specs, item))
end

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

-- Items that name no user share one place in each round.
local function users_of(spec)
  return spec.users or {''}
end

local function current_round()
  local round = head(line)
  return round == math.huge and 0 or round
end

-- Puts an item in the first round in which one of its users has no other item, unless it is in an earlier round.
local function take_round(item, spec)
  local current = current_round()
  local best, payer = tonumber(redis.call('ZSCORE', line, item)) or math.huge, nil
  for _, user in ipairs(users_of(spec)) do
    local free = math.max(current, (tonumber(redis.call('ZSCORE', rounds, user)) or -1) + 1)
    if free < best then best, payer = free, user end
  end
  if payer then
    redis.call('ZADD', line, best, item)
    redis.call('ZADD', rounds, best, payer)
  end
end

-- Forgets the users who have nothing in line.
local function trim_rounds()
  local round = head(line)
  redis.call('ZREMRANGEBYSCORE', rounds, '-inf', round == math.huge and '+inf' or string.format('(%.0f', round))
end

local function end_lease(item)
  redis.call('ZREM', leases, item)
  redis.call('HDEL', tokens, item)
  local earliest = get_rechecks(item)
  if earliest then redis.call('ZADD', urgent, earliest, item) end
end

-- Returns a leased item that was not checked to the front of the line.
local function put_back(item)
  local round, claimed = current_round(), cjson.decode(redis.call('HGET', tokens, item)).claimed
  end_lease(item)
  redis.call('ZADD', line, round, item)
  redis.call('ZADD', overdue, math.min(head(overdue), claimed), item)
  redis.call('ZADD', rounds, 'GT', round, users_of(get_spec(item))[1])
end

-- Moves items whose time has come, or whose lease has run out, into the line.
-- It moves a limited number in one call, which keeps Redis responsive.
local function line_up(now)
  local most = 500
  trim_rounds()
  for _, item in ipairs(ready(leases, now, most)) do put_back(item) end
  for _, item in ipairs(ready(due, now, most)) do
    redis.call('ZADD', overdue, redis.call('ZSCORE', due, item), item)
    redis.call('ZREM', due, item)
    take_round(item, get_spec(item))
  end
end

-- The bounds of a page's members in selectors.
local function selectors_of(page)
  return '[' .. page .. ':', '(' .. page .. ';'
end

-- The latest that an item's next check may be.
local function due_by(spec, state)
  return state.checked + (spec.revision == state.revision and spec.cap or 0)
end

local function remove(item)
  if redis.call('HEXISTS', specs, item) == 0 then return end
  local page = get_spec(item).page
  if page then redis.call('ZREM', selectors, page .. ':' .. item) end
  for _, hash in ipairs({specs, states, rechecks, tokens}) do redis.call('HDEL', hash, item) end
  for _, zset in ipairs({due, urgent, leases, line, overdue, tiers}) do redis.call('ZREM', zset, item) end
  redis.call('SREM', plain, item)
  if redis.call('EXISTS', specs) == 0 then redis.call('DEL', rounds, seen) end
end

-- Updates the sets that depend on an item's spec.
local function index(item, spec)
  if spec.page then redis.call('ZADD', selectors, 0, spec.page .. ':' .. item) end
  if redis.call('ZSCORE', line, item) then take_round(item, spec) end
end

-- When a claim could next succeed, or -1 if the queue is empty.
local function next_work()
  local soonest = math.min(head(due), head(overdue), head(urgent), head(leases))
  if soonest == math.huge then return -1 end
  return math.max(soonest, parked_until())
end
