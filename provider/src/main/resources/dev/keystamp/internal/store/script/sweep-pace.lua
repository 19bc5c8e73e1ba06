-- Keeps the account of all sweeps under a prefix. SweepPace.java builds the call.
--
-- KEYS[1]: a key that lives as long as the sweeps have still to rest.
-- ARGV[1]: the milliseconds of rest to add.
-- Reply: the milliseconds of rest that are now due.

local due = math.max(redis.call('PTTL', KEYS[1]), 0) + ARGV[1]
if ARGV[1] ~= '0' then
  redis.call('PERSIST', KEYS[1]) -- after a write that needs no memory, a full Redis takes the next
  redis.call('SET', KEYS[1], '', 'PX', string.format('%d', due))
end
return { due }
