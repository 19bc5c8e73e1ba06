-- Opens and closes a script that writes: the control record, its members, and a full Redis.
--
-- ARGV[1]: the caller's id, the time after which it has given up (or 0), for how long it wants the
-- journal kept (or 0), its schema, the number of operations, and the names of its indexes.
-- KEYS: the control record, one key an operation, then the index keys that they will write.

local caller, too_late, journal_for, count, caller_indexes
caller, too_late, journal_for, schema, count, caller_indexes = read('>c8I8I8I4HHc0', ARGV[1])
clock()
if too_late ~= 0 and now > too_late then
  return { now }
end

local fetched = call('MGET', unpack(KEYS, 1, count + 1))
local marks, fence, sequence, last_write, journal_until, common_indexes
local changed = false
local members = nil -- near caches, listeners and holds on the whole partition
local roles, others_roles = 0, 0
local announced = nil -- what near caches must drop
local full = nil

local function count_roles()
  roles, others_roles = 0, 0
  for _, member in ipairs(members) do
    roles = bit.bor(roles, member.role)
    if member.id ~= caller then
      others_roles = bit.bor(others_roles, member.role)
    end
  end
end

local control = fetched[1]
if control and #control >= Format.CONTROL and byte(control) == Format.VERSION then
  local at
  epoch, marks, fence, sequence, last_write, journal_until, common_indexes, at =
    read('>I8BI8I8I8I8Hc0', control, 2)
  if at <= #control then
    members = {}
    while at <= #control do
      local role, id, deadline
      role, id, deadline, at = read('>Bc8I8', control, at)
      if deadline > now then
        members[#members + 1] = { role = role, id = id, deadline = deadline }
      else
        changed = true
      end
    end
    count_roles()
  end
else
  epoch, marks, fence, sequence, last_write, journal_until, common_indexes = now, 0, now, now, 0, 0, ''
  changed = true
  -- The members were lost with the record. Subscribers show that there were some, so a nameless
  -- member stands in until their leases have run out.
  local subscribers = call('PUBSUB', 'NUMSUB', CONTROL .. 'near', CONTROL .. 'events')
  local nobody = string.rep('\0', 8)
  members = {}
  if subscribers[2] > 0 then
    members[1] = { role = Role.NEAR, id = nobody, deadline = now + Format.NEAR_LEASE_MILLIS * 1000 }
  end
  if subscribers[4] > 0 then
    members[#members + 1] = {
      role = Role.LISTENER + Role.OLD_VALUES + Role.EXPIRY, id = nobody,
      deadline = now + Format.LISTENER_LEASE_MILLIS * 1000
    }
  end
  count_roles()
end

-- Returns false if Redis is full. Redis checks that only until a script's first write, so a forced
-- write goes after one that needs no memory, and `full` keeps later ones from slipping through.
local function set(force, ...)
  if full and not force then
    return false
  end
  local reply = try('SET', ...)
  if reply and reply.err then
    if string.find(reply.err, 'OOM') then
      full = true
      if not force then
        return false
      end
      call('PERSIST', CONTROL)
    end
    call('SET', ...)
  end
  return true
end

if count > 1 then
  set(false, CONTROL, '', 'NX')
end

local function keep_journal(duration)
  if journal_until <= now then
    side('UNLINK', CONTROL .. 'journal')
    last_write = math.max(last_write, now)
  end
  if journal_until < now + duration / 2 then
    journal_until, changed = now + duration, true
  end
end

if journal_for > 0 then
  keep_journal(journal_for)
end

local function announce(subject, name)
  if band(roles, Role.NEAR + Role.NEAR_EVENTUAL) ~= 0 then
    announced = announced or {}
    announced[#announced + 1] = pack('>BI4', subject, #name) .. name
  end
end

-- The reply: the clock, the sequence number, the holders that must acknowledge it, then a status,
-- a stamp and a record or nil for each operation.
local function finish(reply)
  if grown then
    tidy_sets()
  end
  local holders = ''
  if announced then
    local previous = sequence
    sequence, changed = math.max(now, sequence + 1), true
    call('PUBLISH', CONTROL .. 'near',
      caller .. pack('>I8I8', previous, sequence) .. table.concat(announced))
    for _, member in ipairs(members) do
      if member.role == Role.NEAR and member.id ~= caller then
        holders = holders .. member.id .. pack('>I8', member.deadline)
      end
    end
  end
  if changed then
    local record = pack('>BI8BI8I8I8I8H', Format.VERSION, epoch, marks, fence, sequence, last_write,
      journal_until, #common_indexes) .. common_indexes
    for _, member in ipairs(members or {}) do
      record = record .. pack('>Bc8I8', member.role, member.id, member.deadline)
    end
    set(true, CONTROL, record)
  end
  reply[1], reply[2], reply[3] = now, sequence, holders
  return reply
end
