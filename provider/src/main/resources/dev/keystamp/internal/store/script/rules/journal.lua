-- The journal scores recently changed keys with the time of the change, or with the deadline of a
-- hold. Its nameless member holds, negated, the time since which it is complete. A group is listed
-- under its index key, after a byte that no key starts with.
--#use base: CONTROL, control
--#use batch: journal_for, now
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/control:

local JOURNAL = CONTROL .. 'journal'

local function keep_journal(micros)
  if control.journal_until <= now then
    side('UNLINK', JOURNAL)
    control.last_write = math.max(control.last_write, now)
  end
  if control.journal_until < now + micros / 2 then
    control.journal_until, control.changed = now + micros, true
  end
end

if journal_for > 0 then
  keep_journal(journal_for)
end

local journal_open, journal_grew, journal_ends_later, last_changed_at, last_score

-- Notes a change if the journal is running, and tells whether it could.
local function journal(name, changed_at)
  if control.journal_until <= now then
    return false
  end
  if not journal_open then
    local created = side('ZADD', JOURNAL, 'NX', digits(-control.last_write), '')
    journal_open = created == 0 or (created == 1 and not slot_is_moving())
    journal_ends_later = created == 1
  end
  if journal_open then
    if changed_at ~= last_changed_at then
      last_changed_at, last_score = changed_at, digits(changed_at)
    end
    journal_grew = side('ZADD', JOURNAL, last_score, name) == 1 or journal_grew
  else
    side('DEL', JOURNAL)
    control.fence, control.changed = math.max(control.fence, now), true
  end
  if changed_at >= control.last_write then
    control.last_write, control.changed, journal_ends_later = changed_at, true, true
  end
  return journal_open
end

-- Forgets the oldest changes of a journal that has grown too long, a few more than it must.
local function close_journal()
  local excess = journal_grew and (side('ZCARD', JOURNAL) or 0) - Format.JOURNAL_KEYS or 0
  if excess > 0 then
    local last = digits(excess + 32)
    local since = side('ZRANGE', JOURNAL, last, last, 'WITHSCORES')[2]
    since = math.max(-side('ZSCORE', JOURNAL, ''), since)
    side('ZREM', JOURNAL, unpack(side('ZRANGE', JOURNAL, '1', last)))
    side('ZADD', JOURNAL, digits(-since), '')
  end
  if journal_open and journal_ends_later then
    side('PEXPIRE', JOURNAL, digits(math.ceil((control.last_write - now) / 1000) + 60000))
  end
end

-- The latest time at which the key can have changed, as far as a running journal can tell.
local function last_change(name)
  local complete_since = side('ZSCORE', JOURNAL, '')
  local listed = complete_since and math.max(-complete_since, side('ZSCORE', JOURNAL, name) or 0)
  return listed or control.last_write
end

local function is_unchanged_since(name, began)
  return control.journal_until > now and (began > control.last_write or began > last_change(name))
end
