-- What happened to other keys, and may speak against storing what a load has read.
--#use base: pack, band, CONTROL, RECORD_HEADER, control
--#use rules/bookkeeping: side
--#use rules/records: entry_key, is_unique, parse
--#use rules/fences: is_fenced, last_group_change
--#use rules/commit: current

local function may_fill(record, content, began)
  if band(control.roles, Role.HOLD) ~= 0 or is_fenced(began) then
    return false
  elseif band(content.flags, Flag.ABSENT) ~= 0 then
    return began > control.fence -- the row may have come since, in any group
  elseif band(content.flags, Flag.INDEXED) == 0 then
    return true
  end
  local header = pack(RECORD_HEADER, Format.VERSION, content.flags, 0, 0)
  for _, index in ipairs(parse(record.key, header .. content.body).indexes) do
    if began <= control.last_write and began <= last_group_change(index) then
      return false
    end
    -- An entry that was written since the load began keeps its unique keys.
    local owner = is_unique(index) and side('GET', CONTROL .. index)
    if owner and entry_key(owner) ~= record.key and current(entry_key(owner)).version >= began then
      return false
    end
  end
  return true
end
