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
-- does. So they are built only once an operation has no short path.
--#use base: read, control
--#use batch: now, told_time, count, first_run_at, fetched, written
--#use short/paths: short, quiet
--#lazy rules/dispatch: apply, finish

--#short

local apply_in_full, finish_in_full
local reply, size = { told_time, 0 }, 1
local content = { body = '', flags = 0, life = 0, update_life = 0 }
local first, run_at = 2, first_run_at
while first <= count + 1 do
  local repeats, name, shows, a, b, c, d, e
  repeats, name, shows, content.flags, content.life, content.update_life, a, b, c, d, e, run_at =
    read('>HBc0BBi8i8i8i8i8i8i8', ARGV[1], run_at)
  shows = shows == 1
  local short_path = short[name]
  for n = first, first + repeats - 1 do
    local key, status, stamp, shown = KEYS[n], nil, nil, nil
    local raw = written[key]
    if raw == nil then
      raw = fetched[n]
    end
    content.body = ARGV[n]
    if short_path and quiet and not control.changed then
      status, stamp = short_path(key, raw, content, a, b)
      shown = shows and status and status >= Status.EXISTED and raw
    end
    if not status then
      if not apply_in_full then
        local function rules()
          --#rules
          return apply, finish
        end
        apply_in_full, finish_in_full = rules()
      end
      status, stamp, shown = apply_in_full(name, key, raw, content, shows, a, b, c, d, e)
    end

    local status_at = size + 1
    size = status_at
    reply[size] = status
    if stamp ~= now then
      size, status = size + 1, status + Follows.STAMP
      reply[size], reply[status_at] = stamp or 0, status
    end
    if shown then
      size = size + 1
      reply[size], reply[status_at] = shown, status + Follows.RECORD
    end
  end
  first = first + repeats
end

if finish_in_full then
  reply[size + 1], reply[size + 2] = finish_in_full()
end
return reply
