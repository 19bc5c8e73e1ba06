-- The short path of rules/records' is_live.
--#use base: read, sub, RECORD_HEADER, control, schema

-- A record of this epoch needs no further check if it has no fields, or only the index key that
-- led to it.
local function is_plainly_live(raw, followed)
  local value_at = followed and Format.HEADER + 5 + #followed or Format.HEADER + 1
  if #raw < value_at or schema ~= 0 then
    return false
  end
  local format, flags, epoch, version = read(RECORD_HEADER, raw)
  if format ~= Format.VERSION or epoch ~= control.epoch or version >= 2 ^ 53 then
    return false
  elseif not followed then
    return flags == 0 or flags == Flag.LOADED
  end
  local number, length = read('>HH', raw, Format.HEADER + 1)
  return (flags == Flag.INDEXED or flags == Flag.INDEXED + Flag.LOADED) and number == 1
    and length == #followed and sub(raw, Format.HEADER + 5, value_at - 1) == followed
end
