-- Where an operation can do without the rules: nobody has to hear of a change, and the record is
-- just a header and a value. A short path returns nothing to leave an operation to the rules, and
-- otherwise does to the byte what they would.
--#use base: read, band, RECORD_HEADER, CONTROL_FIELDS, control, schema
--#use batch: now, journal_for, caller_indexes, fetched

local short = {}

local quiet = false
if fetched[1] and #fetched[1] == Format.CONTROL + #caller_indexes and journal_for == 0 then
  local whole, format, epoch, marks, _, _, _, journal_until, indexes =
    pcall(read, CONTROL_FIELDS, fetched[1])
  control.epoch = epoch
  quiet = whole and format == Format.VERSION and band(marks, Mark.USED) ~= 0
    and journal_until <= now and indexes == caller_indexes and schema == 0
end

local function short_paths_apply(content_flags)
  return quiet and content_flags == 0 and not control.changed
end

-- The flags and version of a record that has a value and no other field than those of `extra`, and
-- whether it is live. Nothing for any other record.
local function plain_header(raw, extra)
  if not raw then
    return 0, 0, false
  elseif #raw > Format.HEADER then
    local format, flags, epoch, version = read(RECORD_HEADER, raw)
    if format == Format.VERSION and (flags == extra or flags == extra + Flag.LOADED)
        and version < 2 ^ 53 then
      return flags - extra, version, epoch == control.epoch
    end
  end
end
