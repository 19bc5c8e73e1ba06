-- The operations of IndexOps.java.
--#use base: pack, sub, band, CONTROL, NAME_AT, control
--#use batch: caller_indexes, now
--#use storing: store
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/records: is_unique, lists
--#use rules/shedding: shed
--#use rules/control: announce
--#use rules/journal: JOURNAL, keep_journal, journal, last_change
--#use rules/fences: fence_note, groups_unknown_until, last_group_change
--#use rules/commit: unlink, remove_listed, commit
--#use rules/leases: disturb_hold
--#use rules/partition: clear, enrol
--#use rules/dispatch: on_key, on_partition

-- A load that takes more than half of this may be voided by any group's removal.
local JOURNAL_MICROS = 60000000

function on_key.remove_if_listed(record, content)
  local index = content.body
  if disturb_hold(record) then
    return Status.REFUSED
  elseif lists(record, index) then
    return commit(record, false)
  end
  unlink(index, sub(record.key, NAME_AT))
  return Status.REFUSED
end

function on_key.prune(record, content)
  local index = content.body
  if not lists(record, index) then
    unlink(index, sub(record.key, NAME_AT))
  end
  return Status.APPLIED
end

function on_partition.shed(index, rank)
  local step = 256
  local next_rank = rank + step - shed(CONTROL .. index, rank, step)
  local size = side('ZCARD', CONTROL .. index) or 0
  return next_rank < size and Status.MORE_DUE or Status.APPLIED, next_rank
end

-- Whether a list of indexes has the one that an index key belongs to. All entries carry their tags.
local function has_index(indexes, index)
  local name = string.match(index, '^.:[^:]*')
  return name == Format.TAGS or string.find(',' .. indexes, ',' .. name .. ',', 1, true)
end

-- Voids the loads that turn out to be in a group, and those that begin before `changing_until`.
local function fence_group(index, changing_until)
  if band(control.marks, Mark.USED) ~= 0 and not has_index(control.indexes, index) then
    clear()
  end
  local unknown_until = groups_unknown_until()
  keep_journal(JOURNAL_MICROS + 2 * math.max(changing_until - now, 0))
  local name, noted = '\255' .. index, side('ZSCORE', JOURNAL, fence_note())
  local plain_fence = math.max(unknown_until, noted or control.fence)
  side('ZREM', JOURNAL, fence_note())
  -- While the clock is behind the fence, as after it was set back, tokens count on from the fence.
  local raised = now > control.fence and now or control.fence + 100
  control.fence, control.changed = raised, true
  if journal(name, math.max(raised, changing_until)) and has_index(caller_indexes, index) then
    side('ZADD', JOURNAL, digits(plain_fence), fence_note())
  end
end

local function holders_of_group(index)
  return CONTROL .. 'H:' .. index
end

function on_partition.fence(index)
  local epoch = control.epoch
  fence_group(index, last_group_change(index))
  return epoch == control.epoch and Status.APPLIED or Status.CLEARED_INSTEAD
end

-- A group's holders are scored with their deadlines, and the journal has the latest of those.
function on_partition.hold_group(index, id, millis)
  local holders, token = holders_of_group(index), pack('>i8', id)
  local held_until = last_group_change(index)
  if not slot_is_moving() then
    if held_until > now and side('EXISTS', holders) == 0 then
      side('ZADD', holders, digits(held_until), '') -- for those who were lost with the set
    end
    if side('ZADD', holders, digits(now + millis * 1000), token) then
      side('ZREMRANGEBYSCORE', holders, '-inf', digits(now))
      held_until = tonumber(side('ZRANGE', holders, '-1', '-1', 'WITHSCORES')[2] or 0)
      side('PEXPIREAT', holders, digits(math.ceil(held_until / 1000)))
    end
  end
  if not has_index(caller_indexes, index) then
    enrol(Role.HOLD, token, millis) -- its loads would not know that they are in the group
  end
  local epoch = control.epoch
  fence_group(index, math.max(held_until, now + millis * 1000))
  announce(Subject.INDEX, index)

  local step, key = 256, CONTROL .. index
  local names = is_unique(index) and { side('GET', key) or nil } or side('ZRANGE', key, 0, step - 1) or {}
  for _, name in ipairs(names) do
    remove_listed(index, name)
    unlink(index, name)
  end
  return #names == step and Status.MORE_DUE or epoch ~= control.epoch and Status.CLEARED_INSTEAD
    or Status.APPLIED
end

function on_partition.disown(index, near_only)
  announce(Subject.INDEX, index)
  local owner = near_only == 0 and side('GET', CONTROL .. index)
  if owner then
    remove_listed(index, owner)
  end
  return Status.APPLIED
end

-- The latest time at which any key can have changed, while the journal runs.
local function last_change_of_any()
  local latest = side('ZRANGE', JOURNAL, '-1', '-1', 'WITHSCORES')
  return math.max(control.fence, last_change(''), latest and latest[2] or 0)
end

-- A row that was missing can come under any key, so it stays missing only while no key changes.
-- The marker's version is the time at which its load began.
function on_key.begin_load_by(record, _, millis)
  local missing = record.epoch == control.epoch and band(record.flags, Flag.ABSENT) ~= 0
    and control.journal_until > now and band(control.roles, Role.HOLD) == 0
    and record.version > last_change_of_any()
  keep_journal(math.max(JOURNAL_MICROS, 2000 * millis))
  return missing and Status.PRESENT or Status.APPLIED, now + 1
end

function on_key.note_missing(record, _, began, millis)
  if control.journal_until > now and began > last_change_of_any() then
    store(record.key, Flag.ABSENT, began, '', millis)
  end
  return Status.APPLIED
end
