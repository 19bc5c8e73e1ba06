-- Operations on a whole partition. Op.java says what each one does.

--#include names
--#include batch
--#include records
--#include control
--#include commit

-- Returns the epoch that ended if it had entries, otherwise 0.
local function clear()
  local ended = band(marks, Mark.USED) ~= 0 and epoch or 0
  epoch, fence = math.max(now, epoch + 1), math.max(now, fence)
  marks, common_indexes, changed = ended ~= 0 and Mark.LITTERED or marks, '', true
  announce(Subject.ALL, '')
  return ended
end

-- Replaces the member with this id and kind of role, or only removes it if `ttl` is 0. Tells
-- whether there was one.
local function enrol(role, id, ttl)
  local kept, was_member = {}, false
  for _, member in ipairs(members or {}) do
    if member.id == id and band(member.role, Role.LISTENER) == band(role, Role.LISTENER) then
      was_member = true
    else
      kept[#kept + 1] = member
    end
  end
  if ttl > 0 then
    kept[#kept + 1] = { role = role, id = id, deadline = now + ttl * 1000 }
  end
  members, changed = kept, true
  count_roles()
  return was_member
end

local function reap()
  local due = side('ZRANGEBYSCORE', CONTROL .. 'due', '-inf', math.floor(now / 1000), 'LIMIT', 0, 64)
  for _, name in ipairs(due or {}) do
    local record = load(entry_key(name))
    local life = record.valued and record.epoch == epoch and life_left(record) or 0
    if life == 0 then
      report_expiry(name)
    elseif band(record.flags, Flag.WATCHED) == 0 then
      -- The entry was written again while nobody listened, so its expiry is no longer news.
      side('ZREM', CONTROL .. 'due', name)
      side('DEL', CONTROL .. 'x:' .. name)
    else
      list_in(CONTROL .. 'due', name, life, Format.SHADOW_MILLIS)
    end
  end
  return due and #due == 64 and Status.PRESENT or Status.APPLIED
end

local dropped = false

local function apply(body)
  local code = op.code
  if code == Op.JOIN then
    return enrol(op.flags, op.source, op.ttl) and Status.PRESENT or Status.APPLIED
  elseif code == Op.CLEAR_UNHEARD and band(others_roles, Role.LISTENER) ~= 0 then
    return Status.REFUSED
  elseif code == Op.CLEAR or code == Op.CLEAR_UNHEARD then
    return Status.APPLIED, clear()
  elseif code == Op.HOLD_ALL then
    enrol(Role.HOLD, op.source, op.ttl)
    return Status.APPLIED, clear()
  elseif code == Op.FENCE then
    if band(marks, Mark.USED) ~= 0 and not string.find(',' .. common_indexes, ',' .. body, 1, true) then
      return Status.REFUSED, clear()
    end
    fence, changed = math.max(now, fence), true
  elseif code == Op.DISOWN then
    announce(Subject.INDEX, body)
    local owner = band(op.options, Option.NEAR_ONLY) == 0 and side('GET', CONTROL .. body)
    local record = owner and load(entry_key(owner))
    if record and lists(record, body) then
      local live = is_live(record)
      report_loser(record, body)
      commit(record, false, true)
      return live and Status.PRESENT or Status.APPLIED
    end
  elseif code == Op.JOURNAL then
    keep_journal(op.ttl * 1000)
  elseif code == Op.NUDGE then
    announce(Subject.NOTHING, '')
  elseif code == Op.REAP then
    return reap()
  elseif code == Op.SWEPT then
    if epoch == op.stamp then
      marks, changed = band(marks, bit.bnot(Mark.LITTERED)), true
    end
  elseif code == Op.DROP then
    dropped = true
  end
  return Status.APPLIED, epoch
end

local repeats = 0
for n = 2, count + 1 do
  repeats = (repeats == 0 and read_fields(op) or repeats) - 1
  report(apply(ARGV[n]))
end
finish()

if dropped and marks == 0 and roles == 0 then
  side('UNLINK', CONTROL .. 'journal')
  call('DEL', CONTROL)
end
return reply
