-- Where an operation can do without the rules: nobody has to hear of a change, and the record is
-- just a header and a value. A short path returns nothing to leave an operation to the rules, and
-- otherwise does to the byte what they would.
--#use base: read, band, RECORD_HEADER, CONTROL_FIELDS, FLOOR_FIELDS, NO_HISTORY
--#use base: control, schema
--#use batch: now, earliest, journal_for, caller_indexes, caller_history, traced, fetched

local short = {}

local quiet = false -- whether they apply, for as long as the control record is unchanged
if control.history and (control.history == caller_history or caller_history == NO_HISTORY)
    and journal_for == 0 and traced == 0 and now >= earliest then
  local _, epoch, marks, _, _, _, journal_until, indexes, at = read(CONTROL_FIELDS, fetched[1])
  local after_history = #fetched[1] - at + 1 - Format.MEMBER
  if after_history == Format.MEMBER then
    local role, _, loaded_by = read(FLOOR_FIELDS, fetched[1], at + Format.MEMBER)
    if role == Role.FLOOR then
      control.floor, after_history = loaded_by - Format.FOR_GOOD, 0
    end
  end
  control.epoch = epoch
  quiet = after_history == 0 and band(marks, Mark.USED) ~= 0 and journal_until <= now
    and indexes == caller_indexes and schema == 0
end

-- The flags and version of a record that has a value and no other field than those of `extra`, and
-- whether it is live. Nothing for any other record.
local function plain_header(raw, extra)
  if not raw then
    return 0, 0, false
  elseif #raw > Format.HEADER then
    local format, flags, epoch, version = read(RECORD_HEADER, raw)
    if format == Format.VERSION and (flags == extra or flags == extra + Flag.LOADED)
        and version > control.floor and version < 2 ^ 53 then
      return flags - extra, version, epoch == control.epoch
    end
  end
end
