-- The short path of operations/touches.
--#use base: call, control
--#use short/paths: short
--#use short/plain: plain_header

function short.touch(key, raw, _, expected, life)
  local _, version, live = plain_header(raw, 0)
  if live and life > 0 and control.roles == 0 then
    if version == expected then
      call('PEXPIRE', key, string.format('%d', life))
    end
    return Status.APPLIED + Status.EXISTED, 0
  end
end
