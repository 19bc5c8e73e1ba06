-- The journal scores recently changed keys with the time of the change, or with the deadline of a
-- hold. Its nameless member holds, negated, the time since which it is complete. A group is listed
-- under its index key, after a byte that no key starts with.
--#use base: pack, CONTROL, control
--#use batch: caller_indexes, journal_for, now
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/control:

local function keep_journal(micros)
  if control.journal_until <= now then
    side('UNLINK', CONTROL .. 'journal')
    control.last_write = math.max(control.last_write, now)
  end
  if control.journal_until < now + micros / 2 then
    control.journal_until, control.changed = now + micros, true
  end
end

if journal_for > 0 then
  keep_journal(journal_for)
end

local journal_open = false

-- Notes a change if the journal is running, and tells whether it could.
local function journal(name, changed_at)
  if control.journal_until <= now then
    return false
  end
  local key = CONTROL .. 'journal'
  if not journal_open then
    local created = side('ZADD', key, 'NX', digits(-control.last_write), '')
    journal_open = created == 0 or (created == 1 and not slot_is_moving())
  end
  if journal_open then
    side('ZADD', key, digits(changed_at), name)
  else
    side('DEL', key)
    control.fence = math.max(control.fence, now)
  end
  control.last_write, control.changed = math.max(control.last_write, changed_at), true
  return journal_open
end

-- Forgets the oldest changes of a journal that has grown too long, a few more than it must.
local function close_journal()
  if not journal_open then
    return
  end
  local key = CONTROL .. 'journal'
  local excess = (side('ZCARD', key) or 0) - Format.JOURNAL_KEYS
  if excess > 0 then
    local last = digits(excess + 32)
    local since = math.max(-side('ZSCORE', key, ''), side('ZRANGE', key, last, last, 'WITHSCORES')[2])
    local oldest = side('ZRANGE', key, '1', last)
    side('ZREM', key, unpack(oldest))
    side('ZADD', key, digits(-since), '')
  end
  side('PEXPIRE', key, digits(math.ceil((control.last_write - now) / 1000) + 60000))
end

-- The removal of a group raises the fence, because that is all that 0.1.0 heeds. But for callers
-- with the remover's indexes the journal notes where the fence would stand otherwise, since they
-- can ask it about the groups of what they have loaded. If the note is lost, the fence counts.
local function fence_note()
  return '\252' .. pack('>I8', control.fence) .. caller_indexes
end

-- Whether a load that began at this time is void, whatever groups its result is in.
local function is_fenced(began)
  return began <= control.fence
    and began <= tonumber(side('ZSCORE', CONTROL .. 'journal', fence_note()) or control.fence)
end

-- The latest time at which the key can have changed, as far as a running journal can tell.
local function last_change(name)
  local complete_since = side('ZSCORE', CONTROL .. 'journal', '')
  local listed = complete_since
    and math.max(-complete_since, side('ZSCORE', CONTROL .. 'journal', name) or 0)
  return listed or control.last_write
end

-- Until when the journal may have lost the hold of a group, or 0. What it has lost from before the
-- fence does not matter, since the fence's note went first.
local function groups_unknown_until()
  local complete_since = control.journal_until > now and last_change('') or 0
  return complete_since > control.fence and complete_since or 0
end

-- When a group was last removed, or until when it is held.
local function last_group_change(index)
  return math.max(groups_unknown_until(), side('ZSCORE', CONTROL .. 'journal', '\255' .. index) or 0)
end
