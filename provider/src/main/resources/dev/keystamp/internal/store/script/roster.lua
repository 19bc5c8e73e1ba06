-- Changes the managers' roster. RosterStore.java builds the call.
--
-- KEYS: the members, scored with the time up to which each has checked in; the state.
-- ARGV: the action, the caller's id, the time that it checks in for (0: none yet), and after how
--   many microseconds a member is forgotten that no roll call has missed.
-- Reply: the clock, the state's three times, and the earliest check-in of another member or 0.

local call, MEMBERS, STATE = redis.call, KEYS[1], KEYS[2]
local action, id, checked_in, forget_after = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local STATE_FIELDS = '>I8I8I8' -- the latest roll call, the earliest open one, the latest loss
local PATIENCE, LIFE = 5 * 1000000, 30 * 24 * 3600 * 1000000

local function digits(number)
  return string.format('%d', number)
end

local time = call('TIME')
local now = time[1] * 1000000 + time[2]

-- A full Redis refuses only a script's first write, and this one needs no memory.
call('PERSIST', STATE)
if type(redis.pcall('ZCARD', MEMBERS)) == 'table' then
  call('DEL', MEMBERS) -- of another type
end
local stored, called, open, lost = redis.pcall('GET', STATE), 0, 0, 0
if type(stored) == 'string' and #stored == struct.size(STATE_FIELDS) then
  called, open, lost = struct.unpack(STATE_FIELDS, stored)
end

if action == 'leave' then
  call('ZREM', MEMBERS, id)
else
  local before = tonumber(call('ZSCORE', MEMBERS, id))
  checked_in = math.max(checked_in, before or (checked_in == 0 and math.max(now, called) or 0))
  call('ZADD', MEMBERS, digits(checked_in), id)
end
if action == 'call' then
  local latest = call('ZRANGE', MEMBERS, '-1', '-1', 'WITHSCORES')[2]
  called = math.max(now, called + 1, latest + 1)
  open = open > 0 and open or called
elseif action == 'confess' then
  lost = now
end

local function earliest_of(skipped)
  local first = call('ZRANGE', MEMBERS, '0', '1', 'WITHSCORES')
  return tonumber(first[1] ~= skipped and first[2] or first[4])
end

if open > 0 and now > open + PATIENCE
    and call('ZREMRANGEBYSCORE', MEMBERS, '-inf', digits(open - 1)) > 0 then
  lost = now
end
local earliest = earliest_of(nil) or called
if open > 0 and earliest >= open then
  open = earliest < called and called or 0
elseif open == 0 then
  call('ZREMRANGEBYSCORE', MEMBERS, '-inf', digits(now - forget_after))
end

lost = now - lost < LIFE and lost or 0
if lost == 0 and call('ZCARD', MEMBERS) == 0 then
  call('DEL', STATE)
else
  call('SET', STATE, struct.pack(STATE_FIELDS, called, open, lost), 'PX', digits(LIFE / 1000))
  call('PEXPIRE', MEMBERS, digits(LIFE / 1000))
end
return { now, called, open, lost, earliest_of(id) or 0 }
