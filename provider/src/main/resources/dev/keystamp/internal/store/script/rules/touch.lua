-- Applies the life that an expiry policy has named for an access.
--#use base: sub, NAME_AT
--#use rules/records: life_left
--#use rules/lives: set_life
--#use rules/control: announce
--#use rules/commit: commit

local function touch(record, life)
  if life == 0 then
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
