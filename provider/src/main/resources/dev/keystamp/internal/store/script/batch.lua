-- Opens a script that writes: reads the head of its plan, the clock and the records.
--#use base: call, read, sub, byte, NO_HISTORY, control, clock

local caller_id, caller_history, traced, partitions, earliest, too_late, journal_for, database,
  counts_by_publishing, count, caller_indexes, run_at =
  read('>c8c8BBI8I8I8I4BHHc0', ARGV[1], 5)
local RUN_FIELDS = '>HBc0BBi8i8i8i8i8i8i8'
local now = clock()
local told_time = now < earliest and -now or now
if now > too_late then
  return { told_time }
end

local fetched = call('MGET', unpack(KEYS, 1, count + 1))
local written = {} -- records that this script has changed, false where deleted

-- How far it has got: the reply and its size, the last key that is done, and the first key of the
-- run whose fields are at `run_at`.
local reply, size, done, run_first = { told_time, 0 }, 1, 1, 2

-- The history comes first among the control record's members. What another history has left may
-- lack acknowledged writes, so nothing is done until the caller has decided what becomes of it.
if fetched[1] and #fetched[1] >= Format.CONTROL + Format.MEMBER
    and byte(fetched[1]) == Format.VERSION then
  local at = Format.CONTROL + 1 + read('>H', fetched[1], Format.CONTROL - 1)
  control.history = byte(fetched[1], at) == Role.HISTORY and sub(fetched[1], at + 1, at + 8)
  if control.history and control.history ~= caller_history and control.history ~= NO_HISTORY
      and caller_history ~= NO_HISTORY then
    return { told_time, Status.OTHER_HISTORY }
  end
end
