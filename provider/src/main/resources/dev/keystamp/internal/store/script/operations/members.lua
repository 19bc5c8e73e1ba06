-- The operations of MemberOps.java.
--#use rules/control: announce
--#use rules/partition: enrol
--#use rules/dispatch: on_partition

function on_partition.join(id, role, millis)
  return enrol(role, id, millis) and Status.WAS_MEMBER or Status.APPLIED
end

function on_partition.nudge()
  announce(Subject.NOTHING, '')
  return Status.APPLIED
end
