-- The short paths of operations/writes.
--#use batch: replace
--#use conditions: condition_holds
--#use short/paths: short, plain_header

function short.write_if(key, raw, content, condition, expected)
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
