-- Works on the record of one near lease. LeaseRecords.java builds the call.
--
-- KEYS[1]: the record, which holds a state, a deadline in microseconds, and its owner.
-- ARGV[1]: what to do. ARGV[2]: the owner for 'open', the last deadline for 'renew'.
-- Reply: the state, the deadline, the microseconds that are left at most, and the owner.

local LEASE = Format.NEAR_LEASE_MILLIS * 1000
local key, action = KEYS[1], ARGV[1]
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

local raw = redis.call('MGET', key)[1] -- unlike GET, this takes another type for a missing key
local state, deadline, owner = Standing.MISSING, now + LEASE, ''
if raw and #raw >= 9 then
  state, deadline = struct.unpack('>BI8', raw)
  owner = string.sub(raw, 10)
end

-- The record outlives the members that name it, so that writers can see that the lease is over.
local function save(new_state, new_deadline)
  state, deadline = new_state, new_deadline
  redis.call('PERSIST', key) -- after a write that needs no memory, a full Redis takes the next
  redis.call('SET', key, struct.pack('>BI8', state, deadline) .. owner,
    'PX', string.format('%d', Format.NEAR_MEMBERSHIP_MILLIS + 60000))
end

if action == 'open' and state == Standing.MISSING then
  owner = ARGV[2]
  save(Standing.OPEN, now + LEASE)
elseif action == 'delete' then
  redis.call('DEL', key)
elseif state == Standing.OPEN then
  if action == 'renew' and deadline < tonumber(ARGV[2]) then
    state = Standing.MISSING -- Redis has gone back to an older state, and may have lost members
  elseif action == 'renew' then
    save(Standing.OPEN, now + LEASE)
  elseif action == 'release' then
    save(Standing.RELEASED, now)
  elseif action ~= 'open' and deadline <= now then
    save(Standing.LAPSED, deadline)
  elseif action == 'drop' then
    save(Standing.DROPPED, deadline)
  end
end
return { state, deadline, math.max(0, math.min(deadline - now, LEASE)), owner }
