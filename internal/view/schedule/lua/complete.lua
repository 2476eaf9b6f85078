-- Ends leases and schedules the next checks.
-- ARGV: item, token, state, next regular check, tier, 1 if that check goes ahead of the line, repeated.

-- Drops the recheck requests that a check has answered. at is the item's next regular check.
local function update_rechecks(item, state, at)
  local earliest, latest = get_rechecks(item)
  if not earliest or state.checked < earliest then return end
  if state.failures > 0 then
    -- A failed check answers no request, so the request moves to the time of the retry.
    set_rechecks(item, math.min(at, latest > state.checked and latest or at), math.max(at, latest))
  elseif state.checked < latest then
    set_rechecks(item, latest, latest)
  else
    redis.call('HDEL', rechecks, item)
  end
end

for i = 1, #ARGV, 6 do
  local item, token, encoded, regular_at, tier, goes_first = unpack(ARGV, i, i + 5)
  if redis.call('HGET', tokens, item) == token then
    local spec, state = get_spec(item), cjson.decode(encoded)
    -- The item may have gained watchers or dates while it was leased.
    local at = math.min(tonumber(regular_at), due_by(spec, state))
    redis.call('HSET', states, item, encoded)
    if tier == '0' or spec.flight then redis.call('ZREM', tiers, item) else redis.call('ZADD', tiers, tier, item) end
    update_rechecks(item, state, at)
    if spec.once then at = get_rechecks(item) end
    if at then
      end_lease(item)
      redis.call('ZADD', due, at, item)
      if goes_first == '1' then redis.call('ZADD', urgent, 'LT', at, item) end
    else
      remove(item)
    end
  end
end
return next_work()
