-- Commands on the keys beside the entries, any of which may be lost at the price of a miss.
--#use base: call, try, CONTROL

-- Redis formats a number slowly, and 7.2.0 to 7.2.4 write a round one as 1e+8.
local function digits(number)
  return string.format('%d', number)
end

-- Runs a command on a bookkeeping key. Such a key may be out of reach while a slot is moving, and
-- a full Redis may refuse to write it. It then counts as lost, and this returns nil. A key of the
-- wrong type is deleted, or it would stay in the way for good.
local function side(...)
  local answer = try(...)
  if type(answer) == 'table' and answer.err then
    if string.find(answer.err, 'non local key') or string.find(answer.err, 'during rehashing')
        or string.find(answer.err, 'OOM ') then
      return nil
    elseif string.find(answer.err, 'WRONGTYPE') then
      call('UNLINK', (select(2, ...)))
    end
    return call(...)
  end
  return answer
end

-- While a slot is moving, its new node must not make a key that the old one may still have: Redis
-- could then not move it. A command with a key that is nowhere fails on both nodes until the end.
local moving = nil
local function slot_is_moving()
  if moving == nil then
    moving = side('MGET', CONTROL, CONTROL .. 'nowhere') == nil
  end
  return moving
end
