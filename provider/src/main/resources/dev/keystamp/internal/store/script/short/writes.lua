-- The short paths of operations/writes.
--#use base: try, read, sub, byte, CONTROL, NAME_AT
--#use batch: replace
--#use conditions: condition_holds
--#use short/paths: short, plain_header

-- A value whose index keys are all unique, and either all its own already or all free.
local function write_indexed(key, raw, content)
  local flags, version, live = plain_header(raw, Flag.INDEXED)
  local body, life = content.body, raw and content.update_life or content.life
  if not flags or raw and not live or life == Life.KEEP then
    return
  end
  local name, links, number, at = sub(key, NAME_AT), {}, read('>H', body)
  for i = 1, number do
    local index
    index, at = read('>Hc0', body, at)
    local kind = byte(index)
    links[i] = CONTROL .. index
    if kind ~= Format.UNIQUE and kind ~= Format.UNIQUE_IGNORING_CASE
        or try('GET', links[i]) ~= (live and name) then
      return
    end
  end
  if live and (#raw < Format.HEADER + at
      or sub(raw, Format.HEADER + 1, Format.HEADER + at - 1) ~= sub(body, 1, at - 1)) then
    return
  end
  local status, stamp, stored = replace(key, raw, version, Flag.INDEXED, body, life)
  for i = 1, number do
    if not stored then
      try('DEL', links[i])
    elseif life == Life.ETERNAL then
      try('SET', links[i], name)
    else
      try('SET', links[i], name, 'PX', string.format('%d', life))
    end
  end
  return status + (live and Status.EXISTED or stored and Status.CLAIMS or 0), stamp
end

function short.write_if(key, raw, content, condition, expected)
  if content.flags ~= 0 then
    if content.flags == Flag.INDEXED and condition == 0 then
      return write_indexed(key, raw, content)
    end
    return
  end
  local flags, version, live = plain_header(raw, 0)
  if not flags then
    return
  end
  local status, stamp, body = Status.REFUSED, 0, content.body
  if condition == 0 or condition_holds(condition, live, version, expected) then
    status, stamp =
      replace(key, raw, version, 0, body ~= '' and body, live and content.update_life or content.life)
  elseif not live then
    replace(key, raw, version)
  end
  return live and status + Status.EXISTED or status, stamp
end

-- Its operands are 0, which is no condition.
short.write = short.write_if
