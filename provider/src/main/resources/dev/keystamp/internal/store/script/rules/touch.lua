-- Applies the life that an expiry policy has named for an access. A life that a caller has named
-- for the entry is not changed, though it can be ended.
--#use base: sub, NAME_AT
--#use rules/records: life_left
--#use rules/lives: set_life
--#use rules/control: announce
--#use rules/commit: commit

local function touch(record, life)
  if record.fixed and life ~= 0 then
    return Status.APPLIED
  elseif life == 0 then
    record.live = false -- it expires, which is no removal for listeners
    return commit(record, true)
  end
  local left = life_left(record)
  if life ~= Life.ETERNAL and (left == Life.ETERNAL or life < left) then
    announce(Subject.KEY, sub(record.key, NAME_AT))
  end
  set_life(record, life)
  return Status.APPLIED
end
