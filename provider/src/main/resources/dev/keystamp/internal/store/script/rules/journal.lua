-- The journal scores recently changed keys with the time of the change, or with the deadline of a
-- hold. Its nameless member holds, negated, the time since which it is complete.
--#use base: CONTROL, control
--#use batch: journal_for, now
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

-- Notes a change, if the journal is running.
local function journal(name, changed_at)
  if control.journal_until <= now then
    return
  end
  local key = CONTROL .. 'journal'
  local created = side('ZADD', key, 'NX', digits(-control.last_write), '')
  if created == nil or (created == 1 and slot_is_moving()) then
    side('DEL', key)
    control.fence = math.max(control.fence, now)
  elseif side('ZADD', key, digits(changed_at), name) == 1
      and side('ZCARD', key) > Format.JOURNAL_KEYS then
    local start = side('ZRANGE', key, '0', '1', 'WITHSCORES')
    side('ZREM', key, start[3])
    side('ZADD', key, digits(math.min(start[2], -start[4])), '')
  end
  control.last_write, control.changed = math.max(control.last_write, changed_at), true
  side('PEXPIRE', key, digits(math.ceil((control.last_write - now) / 1000) + 60000))
end

-- The latest time at which the key can have changed, as far as a running journal can tell.
local function last_change(name)
  local complete_since = side('ZSCORE', CONTROL .. 'journal', '')
  local listed = complete_since
    and math.max(-complete_since, side('ZSCORE', CONTROL .. 'journal', name) or 0)
  return math.max(control.fence, listed or control.last_write)
end
