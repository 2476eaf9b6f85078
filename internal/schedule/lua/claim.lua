-- Returns a JSON array of the tasks claimed, or nil for none.
local now, expires, token, limit = tonumber(ARGV[1]), ARGV[2], ARGV[3], tonumber(ARGV[4])
if now < parked_until() then return nil end

for _, item in ipairs(ready(leases, now, limit)) do put_back(item) end

local tasks, size = {}, redis.call('SCARD', plain)
for _, queue in ipairs({urgent, due}) do
  for _, item in ipairs(ready(queue, now, limit - #tasks)) do
    redis.call('ZREM', urgent, item)
    redis.call('ZREM', due, item)
    redis.call('ZADD', leases, expires, item)
    redis.call('HSET', tokens, item, token)
    local earliest, latest = get_rechecks(item)
    local asked = queue ~= urgent and 0 or latest <= now and latest or earliest
    local spec = redis.call('HGET', specs, item)
    if cjson.decode(spec).flight then size = redis.call('HLEN', specs) end
    tasks[#tasks + 1] = string.format('{"item":%s,"asked":%.0f,"urgent":%s,"size":%d,"spec":%s,"state":%s}',
      item, asked, tostring(queue == urgent), size, spec, redis.call('HGET', states, item) or '{}')
  end
end
if #tasks == 0 then return nil end
return '[' .. table.concat(tasks, ',') .. ']'
