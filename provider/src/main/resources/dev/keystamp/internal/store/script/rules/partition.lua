-- Changes to a whole partition.
--#use base: band, control
--#use batch: now
--#use rules/control: set_members, announce

-- Starts an epoch. Returns the one that ended if it had entries, otherwise 0.
local function clear()
  local ended = band(control.marks, Mark.USED) ~= 0 and control.epoch or 0
  control.epoch, control.fence = math.max(now, control.epoch + 1), math.max(now, control.fence)
  control.marks = ended ~= 0 and Mark.LITTERED or control.marks
  control.indexes, control.floor, control.written_floor, control.changed = '', 0, 0, true
  announce(Subject.ALL, '')
  return ended
end

-- Ends all that was loaded until now, and with `written_too` all that was written by `time`. Later
-- writes stay. Tells whether that had still to be done.
local function raise_floor(time, written_too)
  local written_by = written_too and time or 0
  if time < control.epoch and control.epoch <= now
      or time < control.floor and written_by <= control.written_floor then
    return false
  end
  control.written_floor = math.max(control.written_floor, written_by)
  control.floor = math.max(control.floor, time, now)
  control.fence, control.changed = math.max(control.fence, now), true
  if band(control.marks, Mark.USED) ~= 0 then
    control.marks = bit.bor(control.marks, Mark.LITTERED)
  end
  announce(Subject.ALL, '')
  return true
end

-- Replaces the member with this id and kind of role, or only removes it if `millis` is 0. Tells
-- whether there was one.
local function enrol(role, id, millis)
  local kept, was_member = {}, false
  for _, member in ipairs(control.members) do
    if member.id == id and band(member.role, Role.LISTENER) == band(role, Role.LISTENER) then
      was_member = true
    else
      kept[#kept + 1] = member
    end
  end
  if millis > 0 then
    kept[#kept + 1] = { role = role, id = id, deadline = now + millis * 1000 }
  end
  set_members(kept)
  control.changed = true
  return was_member
end
