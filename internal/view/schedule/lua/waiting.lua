-- ARGV: now. Returns some of the users whose checks could be claimed, the user with the fewest in line first.
local now, most = tonumber(ARGV[1]), 4
line_up(now)
local users = redis.call('ZRANGE', rounds, 0, most - 1)
for _, item in ipairs(ready(urgent, now, 1)) do
  users[#users + 1] = users_of(get_spec(item))[1]
end
return users
