-- Runs a batch of operations on one partition. ScriptWrites.java builds the call.
--
-- KEYS: the control record; a key an operation; then the other keys that they are known to touch.
-- ARGV[1], the plan: the caller's schema, id and history, whether it leaves a trace, its number of
--   partitions, a time that the clock has reached and one after which it is too late, for how long
--   the journal is to be kept (or 0), the database, whether PUBLISH counts subscribers in place
--   of PUBSUB, the number of operations, and the caller's indexes.
--   Then runs of operations that differ only in key and body: their number, the
--   function's name, whether to show the record found, the content's flags and two lives, and five
--   operands.
-- ARGV[2] onwards: a body an operation.
-- Reply: the clock, negated if it has not reached the caller's time. Then a status an operation,
--   followed by its stamp unless that is the clock, and by a record if it shows one. Last, if the
--   control record was read in full, the last sequence number and the holders that must
--   acknowledge it.
--
-- Lua builds every function anew on each call, and for all the rules that costs more than a write
-- does. So the script takes in its parts step by step, and returns as soon as the batch is done.
--#use base: read, sub, band, NAME_AT, control
--#use batch: RUN_FIELDS, now, count, caller_indexes, fetched, written
--#use batch: reply, size, done, run_first, run_at
--#use short/plain: quiet
--#use short/values:
--#use storing:
--#use short/paths: short, notes
--#short

local stopped_at = 0

-- Goes on with the batch, and tells whether it has reached the end. Without the rules, it stops at
-- an operation that has no short path.
local function go_on(plain, rules)
  local content = { body = '', flags = 0, life = 0, update_life = 0 }
  while done <= count do
    local repeats, name, shows, a, b, c, d, e, next_run_at
    repeats, name, shows, content.flags, content.life, content.update_life, a, b, c, d, e,
      next_run_at = read(RUN_FIELDS, ARGV[1], run_at)
    shows = shows == 1
    local short_path = short[name]
    for n = done + 1, run_first + repeats - 1 do
      local key, status, stamp, shown = KEYS[n], nil, nil, nil
      local raw = written[key]
      if raw == nil then
        raw = fetched[n]
      end
      content.body = ARGV[n]
      plain = plain or band(control.roles, Role.LISTENER + Role.EXPIRY + Role.HOLD) == 0
        and band(control.marks, Mark.USED) ~= 0 and control.indexes == caller_indexes
      if short_path and plain and n ~= stopped_at then
        status, stamp = short_path(key, raw, content, a, b, c, d)
        shown = shows and status and band(status, Status.EXISTED) ~= 0 and raw
      end
      if not status then
        if not rules then
          stopped_at = n
          return false
        end
        plain = false -- until the control record has been looked at again
        status, stamp, shown = rules(name, key, raw, content, shows, a, b, c, d, e)
      end

      local status_at = size + 1
      done, size = n, status_at
      reply[size] = status
      if stamp ~= now then
        size, status = size + 1, status + Trailer.STAMP
        reply[size], reply[status_at] = stamp or 0, status
      end
      if shown then
        size = size + 1
        reply[size], reply[status_at] = shown, status + Trailer.RECORD
      end
    end
    run_first, run_at = run_first + repeats, next_run_at
  end
  return true
end

if quiet and go_on(true) then
  return reply
end

-- Lua searches a function's own locals for each name that an inner function uses. So each step is a
-- function, which keeps those lists short.
local function finish_with_notes()
  --#use rules/control: announce, publish_announced, save_control
  --#use rules/journal: keep_journal, journal, close_journal, last_change, is_unchanged_since

  notes = {
    keep_journal = keep_journal, last_change = last_change, is_unchanged_since = is_unchanged_since,
    change = function(key, changed_at)
      local name = sub(key, NAME_AT)
      if changed_at then
        journal(name, changed_at)
      end
      announce(Subject.KEY, name)
    end
  }

  if stopped_at > 0 or not go_on(false) then
    local function finish_by_rules()
      --#use rules/dispatch: apply, tidy
      --#operations
      go_on(false, apply)
      tidy()
    end
    finish_by_rules()
  end

  close_journal()
  reply[size + 2] = publish_announced()
  reply[size + 1] = control.sequence
  save_control()
  return reply
end

return finish_with_notes()
