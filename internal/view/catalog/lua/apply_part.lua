-- Saves one part of an account, or deletes it. Returns 1 if the part is deleted, now or before.
local account_key, marker = KEYS[1], KEYS[2]
local name, version, record, deleted, marker_life = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4] == '1', ARGV[5]
local layout = '>Bc0I6I2c0' -- size of name, name, version, size of record, record

if deleted then
  redis.call('SET', marker, 1, 'EX', marker_life)
elseif redis.call('EXISTS', marker) == 1 then
  return 1
end

local account = redis.call('GET', account_key) or ''
local at = 1
while at <= #account do
  local old_name, old_version, _, after = struct.unpack(layout, account, at)
  if old_name == name then
    if old_version >= version and not deleted then
      return 0
    end
    account = account:sub(1, at - 1) .. account:sub(after)
    break
  end
  at = after
end

-- A deleted user keeps a record, so that nobody inherits the name and with it the id.
if not deleted or name == 'u' then
  account = account .. struct.pack(layout, #name, name, version, #record, record)
end
if account == '' then
  redis.call('DEL', account_key)
else
  redis.call('SET', account_key, account)
end
return deleted and 1 or 0
