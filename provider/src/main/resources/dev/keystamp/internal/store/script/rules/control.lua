-- Reads the control record into `control`, and saves it.
--
-- Beside its stored fields, `control` has its members (near caches, listeners and holds on the whole
-- partition), and the union of their roles with and without the caller's. The history, the number of
-- partitions and the floor are stored as members too, and are fields here. Whoever changes it sets
-- `control.changed`.
--
-- A near cache's lease is stored as a member that follows its own, and is that member's field here.
-- Release 0.1.0 keeps the pair, and tells such a near cache of changes without waiting for it.
--#use base: call, try, pack, read, band, CONTROL, CONTROL_FIELDS, MEMBER_FIELDS, FLOOR_FIELDS
--#use base: NO_HISTORY, control
--#use batch: caller_id, caller_history, traced, partitions, database, earliest, now, fetched, counts_by_publishing
--#use storing: set
--#use rules/bookkeeping: side

local NOBODY = '\0\0\0\0\0\0\0\0'

-- A server's databases share their channels, so the names have to tell them apart.
local function channel(name)
  return database == 0 and CONTROL .. name or CONTROL .. name .. '@' .. database
end

-- Listeners pass over an empty message, and near caches take it for a lost one.
local function may_be_heard(name)
  if counts_by_publishing == 1 then
    return call('PUBLISH', channel(name), '') ~= 0
  end
  return try('PUBSUB', 'NUMSUB', channel(name))[2] ~= 0
end

local function set_members(members)
  local roles, others_roles = 0, 0
  for i = 1, #members do
    roles = bit.bor(roles, members[i].role)
    if members[i].id ~= caller_id then
      others_roles = bit.bor(others_roles, members[i].role)
    end
  end
  control.members, control.roles, control.others_roles = members, roles, others_roles
end

local announced = nil

do
  local raw, members, whole, format, at = fetched[1], {}, false, nil, nil
  control.history, control.written_floor = false, 0
  if raw then
    whole, format, control.epoch, control.marks, control.fence, control.sequence,
      control.last_write, control.journal_until, control.indexes, at =
      pcall(read, CONTROL_FIELDS, raw)
  end
  if whole and format == Format.VERSION and (#raw - at + 1) % Format.MEMBER == 0 then
    while at <= #raw do
      local role, id, deadline
      role, id, deadline, at = read(MEMBER_FIELDS, raw, at)
      if role == Role.HISTORY then
        control.history, control.partitions = id, deadline - Format.FOR_GOOD
      elseif role == Role.FLOOR then
        control.written_floor, control.floor = read('>I8', id), deadline - Format.FOR_GOOD
      elseif role == Role.NEAR_LEASE and deadline > now and #members > 0 then
        members[#members].lease = id
      elseif deadline > now then
        members[#members + 1] = { role = role, id = id, deadline = deadline }
      else
        control.changed = true
      end
    end
  else
    -- The record is missing, cut short, or has bytes left over. A new epoch begins.
    control.epoch, control.marks, control.fence, control.sequence = now, 0, now, now
    control.last_write, control.journal_until, control.indexes, control.changed = 0, 0, '', true
    -- The members were lost with the record. Subscribers show that there were some, so a nameless
    -- member stands in until their leases have run out. Where nothing tells, there may be.
    if may_be_heard(Channel.NEAR) then
      members[1] = { role = Role.NEAR, id = NOBODY, deadline = now + Format.NEAR_LEASE_MILLIS * 1000 }
      announced = { pack('>BI4', Subject.MEMBERS_LOST, 0) }
    end
    if may_be_heard(Channel.EVENTS) then
      members[#members + 1] = {
        role = Role.LISTENER + Role.OLD_VALUES + Role.EXPIRY, id = NOBODY,
        deadline = now + Format.LISTENER_LEASE_MILLIS * 1000
      }
    end
  end
  set_members(members)

  -- A new record, or one from a JVM that does not know the history, is taken to be of this one.
  if not control.history then
    control.history, control.partitions, control.changed = caller_history, partitions, true
  elseif control.history == NO_HISTORY and caller_history ~= NO_HISTORY then
    control.history, control.changed = caller_history, true
  end
  -- A caller that cannot learn the history leaves a trace, to look for when it connects again.
  if traced == 1 and control.last_write < now then
    control.last_write, control.changed = now, true
  end
  -- The clock was set back, so times from before and after cannot be compared.
  if now < earliest and control.fence < earliest then
    control.fence, control.changed = earliest, true
  end
end

-- Tells other JVMs' near caches to drop something. The caller drops its own copies.
local function announce(subject, name)
  if band(control.others_roles, Role.NEAR + Role.NEAR_EVENTUAL) ~= 0 then
    announced = announced or {}
    announced[#announced + 1] = pack('>BI4', subject, #name) .. name
  end
end

-- Publishes what was announced, and returns the holders that must acknowledge it.
local function publish_announced()
  local holders = ''
  if announced then
    local previous = control.sequence
    control.sequence, control.changed = math.max(now, previous + 1), true
    call('PUBLISH', channel(Channel.NEAR),
      caller_id .. pack('>I8I8', previous, control.sequence) .. table.concat(announced))
    for _, member in ipairs(control.members) do
      if (member.lease or member.role == Role.NEAR) and member.id ~= caller_id then
        holders = holders .. member.id .. (member.lease or NOBODY) .. pack('>I8', member.deadline)
      end
    end
  end
  return holders
end

local function save_control()
  if control.dropped and control.marks == 0 and control.roles == 0 then
    side('UNLINK', CONTROL .. 'journal')
    side('UNLINK', CONTROL .. 'restored')
    call('DEL', CONTROL)
  elseif control.changed then
    local raw = pack(CONTROL_FIELDS, Format.VERSION, control.epoch, control.marks, control.fence,
      control.sequence, control.last_write, control.journal_until, #control.indexes, control.indexes)
      .. pack(MEMBER_FIELDS, Role.HISTORY, control.history, Format.FOR_GOOD + control.partitions)
    if control.floor > 0 then
      raw = raw
        .. pack(FLOOR_FIELDS, Role.FLOOR, control.written_floor, Format.FOR_GOOD + control.floor)
    end
    for _, member in ipairs(control.members) do
      raw = raw .. pack(MEMBER_FIELDS, member.role, member.id, member.deadline)
      if member.lease then
        raw = raw .. pack(MEMBER_FIELDS, Role.NEAR_LEASE, member.lease, member.deadline)
      end
    end
    set(true, CONTROL, raw)
  end
end
