-- ARGV: until when, and how long that is from now.
if tonumber(ARGV[1]) > parked_until() then redis.call('SET', parked, ARGV[1], 'PX', ARGV[2]) end
return next_work()
