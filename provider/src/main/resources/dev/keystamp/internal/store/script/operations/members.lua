-- The operations of MemberOps.java.
--#use base: read, control
--#use batch: now
--#use rules/control: set_members, announce
--#use rules/partition: enrol
--#use rules/dispatch: on_partition

function on_partition.join(id, role, millis)
  return enrol(role, id, millis) and Status.WAS_MEMBER or Status.APPLIED
end

function on_partition.join_leased(ids, millis)
  local id, lease, former_lease = read('c8c8c8', ids)
  local kept, status = {}, Status.APPLIED
  for _, member in ipairs(control.members) do
    if member.id == id and member.lease == lease then
      status = Status.WAS_MEMBER
    elseif member.id ~= id or member.lease ~= former_lease then
      kept[#kept + 1] = member
    end
  end
  if millis > 0 then
    kept[#kept + 1] = { role = Role.NEAR_EVENTUAL, id = id, deadline = now + millis * 1000, lease = lease }
  end
  set_members(kept)
  control.changed = true
  return status
end

function on_partition.ensure()
  return Status.APPLIED
end

function on_partition.nudge()
  announce(Subject.NOTHING, '')
  return Status.APPLIED
end
