-- ARGV: item, spec, now, repeated. An empty spec removes the item.

-- A new selector's first check waits a little for each selector that its link already has,
-- so that many selectors added in a row share requests.
local function first_wait(spec)
  local each_ms, longest_ms = 100, 5000
  if not spec.page then return 0 end
  return math.min(each_ms * redis.call('ZLEXCOUNT', selectors, selectors_of(spec.page)), longest_ms, spec.cap)
end

local function save(item, encoded, now)
  local spec = cjson.decode(encoded)
  local state = redis.call('HGET', states, item)
  if redis.call('HSET', specs, item, encoded) == 1 then
    redis.call('ZADD', due, now + first_wait(spec), item)
    if not spec.selector and not spec.flight then redis.call('SADD', plain, item) end
  elseif state then
    redis.call('ZADD', due, 'XX', 'LT', due_by(spec, cjson.decode(state)), item)
  end
  index(item, spec)
end

for i = 1, #ARGV, 3 do
  if ARGV[i + 1] == '' then remove(ARGV[i]) else save(ARGV[i], ARGV[i + 1], tonumber(ARGV[i + 2])) end
end
return next_work()
