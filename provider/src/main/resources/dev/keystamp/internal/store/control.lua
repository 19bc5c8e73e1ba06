-- The control record and its members, for a script that writes.

local marks, fence, sequence, last_write, journal_until, common_indexes
local changed = false
local members = nil -- near caches, listeners and holds on the whole partition
local roles, others_roles = 0, 0
local announced = nil -- what near caches must drop

-- A server's databases share their channels, so the names have to tell them apart.
local function channel(name)
  return database == 0 and CONTROL .. name or CONTROL .. name .. '@' .. database
end

local function count_roles()
  roles, others_roles = 0, 0
  for _, member in ipairs(members) do
    roles = bit.bor(roles, member.role)
    if member.id ~= caller then
      others_roles = bit.bor(others_roles, member.role)
    end
  end
end

-- A record that is cut short, or has bytes left over after its members, counts as lost.
local control, whole, format, at = fetched[1], false, nil, nil
if control then
  whole, format, epoch, marks, fence, sequence, last_write, journal_until, common_indexes, at =
    pcall(read, '>BI8BI8I8I8I8Hc0', control)
end
if whole and format == Format.VERSION and (#control - at + 1) % 17 == 0 then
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
  local subscribers = call('PUBSUB', 'NUMSUB', channel('near'), channel('events'))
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
  if band(others_roles, Role.NEAR + Role.NEAR_EVENTUAL) ~= 0 then -- the caller drops its own copies
    announced = announced or {}
    announced[#announced + 1] = pack('>BI4', subject, #name) .. name
  end
end

-- Publishes what was announced, and saves the control record.
local function finish()
  tidy_sets()
  local holders = ''
  if announced then
    local previous = sequence
    sequence, changed = math.max(now, sequence + 1), true
    call('PUBLISH', channel('near'),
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
  reply[size + 1], reply[size + 2] = sequence, holders
end
