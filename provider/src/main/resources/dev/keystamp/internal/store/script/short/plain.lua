-- Tells the partitions and records that need few rules.
--#use base: read, band, RECORD_HEADER, CONTROL_FIELDS, FLOOR_FIELDS, NO_HISTORY, control, schema
--#use batch: now, earliest, journal_for, caller_indexes, caller_history, traced, fetched

-- Whether the control record can stay as it is, and neither journal nor near cache has to be told.
local quiet = false
if control.history and (control.history == caller_history or caller_history == NO_HISTORY)
    and journal_for == 0 and traced == 0 and now >= earliest then
  local _, marks, journal_until, indexes, at
  _, control.epoch, marks, control.fence, _, control.last_write, journal_until, indexes, at =
    read(CONTROL_FIELDS, fetched[1])
  local after_history = #fetched[1] - at + 1 - Format.MEMBER
  if after_history == Format.MEMBER then
    local role, _, loaded_by = read(FLOOR_FIELDS, fetched[1], at + Format.MEMBER)
    if role == Role.FLOOR then
      control.floor, after_history = loaded_by - Format.FOR_GOOD, 0
    end
  end
  quiet = after_history == 0 and band(marks, Mark.USED) ~= 0 and journal_until <= now
    and indexes == caller_indexes
end

-- The flags and version of a record that has a value and no other field than the caller's schema and
-- those of `extra`, and whether it is live. Nothing for any other record.
local function plain_header(raw, extra)
  if not raw then
    return 0, 0, false
  end
  local fields, ends = extra, extra == Flag.LEASED and Format.HEADER + Format.LEASE or Format.HEADER
  if schema ~= 0 then
    fields, ends = fields + Flag.SCHEMA, ends + 4
  end
  if #raw > ends then
    local format, flags, epoch, version = read(RECORD_HEADER, raw)
    if format == Format.VERSION and (flags == fields or flags == fields + Flag.LOADED)
        and version > control.floor and version < 2 ^ 53
        and (schema == 0 or read('>I4', raw, ends - 3) == schema) then
      return flags - extra, version, epoch == control.epoch
    end
  end
end
