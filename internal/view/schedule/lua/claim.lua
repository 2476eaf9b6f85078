-- Returns a JSON array with the tasks of each request claimed, or nil for none.
local now, expires, token, limit = tonumber(ARGV[1]), ARGV[2], ARGV[3], tonumber(ARGV[4])
if now < parked_until() then return nil end

local function lease(item, size)
  for _, zset in ipairs({due, urgent, line, overdue}) do redis.call('ZREM', zset, item) end
  redis.call('ZADD', leases, expires, item)
  redis.call('HSET', tokens, item, token)
  local earliest, latest = get_rechecks(item)
  local is_urgent = earliest ~= nil and earliest <= now
  local asked = not is_urgent and 0 or latest <= now and latest or earliest
  return string.format('{"item":%s,"asked":%.0f,"urgent":%s,"size":%d,"spec":%s,"state":%s}',
    item, asked, tostring(is_urgent), size, redis.call('HGET', specs, item), redis.call('HGET', states, item) or '{}')
end

-- Leases an item and all others at its link, due or not, so that one request serves them all.
local function lease_link(first)
  local spec = get_spec(first)
  local size = spec.flight and redis.call('HLEN', specs) or redis.call('SCARD', plain)
  local tasks, page = {lease(first, size)}, spec.page or first
  local function join(item)
    local is_free = redis.call('HEXISTS', specs, item) == 1 and redis.call('HEXISTS', tokens, item) == 0
    if is_free and get_spec(item).url == spec.url then tasks[#tasks + 1] = lease(item, size) end
  end
  join(page)
  for _, member in ipairs(redis.call('ZRANGEBYLEX', selectors, selectors_of(page))) do
    join(member:sub(#page + 2))
  end
  return '[' .. table.concat(tasks, ',') .. ']'
end

line_up(now)
local requests = {}
while #requests < limit do
  local item = ready(urgent, now, 1)[1] or redis.call('ZRANGE', line, 0, 0)[1]
  if not item then break end
  requests[#requests + 1] = lease_link(item)
end
trim_rounds()
if #requests == 0 then return nil end
return '[' .. table.concat(requests, ',') .. ']'
