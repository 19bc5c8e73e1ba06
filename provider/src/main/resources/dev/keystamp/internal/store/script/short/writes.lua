-- The short paths of operations/writes.
--#use base: try, read, sub, byte, CONTROL, NAME_AT, control, schema
--#use batch: now
--#use storing: life_text, replace
--#use conditions: condition_holds
--#use short/paths: short, notes, commit_plainly
--#use short/plain: plain_header

-- A value whose index keys are all unique, and either all its own already or all free.
local function write_indexed(key, raw, content)
  local flags, version, live = plain_header(raw, Flag.INDEXED)
  local body, life = content.body, raw and content.update_life or content.life
  if not flags or raw and not live or life == Life.KEEP or schema ~= 0 or control.roles ~= 0 then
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
    elseif live then
      try('PEXPIRE', links[i], life_text)
    else
      try('SET', links[i], name, 'PX', life_text)
    end
  end
  if notes then
    notes.change(key, now)
  end
  return status + (live and Status.EXISTED or stored and Status.CLAIMS or 0), stamp
end

function short.write_if(key, raw, content, condition, expected)
  if content.flags == Flag.INDEXED and condition == 0 then
    return write_indexed(key, raw, content)
  end
  local flags, version, live = plain_header(raw, 0)
  if not flags then
    return
  elseif condition == 0 or condition_holds(condition, live, version, expected) then
    return commit_plainly(key, raw, version, live, content, false)
  elseif live then
    return Status.REFUSED + Status.EXISTED, 0
  end
  commit_plainly(key, raw, version, false, { body = '', flags = 0 }, false)
  return Status.REFUSED, 0
end

-- Its operands are 0, which is no condition.
short.write = short.write_if
