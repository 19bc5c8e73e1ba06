-- The operations of IndexOps.java.
--#use base: sub, band, CONTROL, NAME_AT, control
--#use batch: now
--#use rules/bookkeeping: side
--#use rules/records: lists
--#use rules/control: announce
--#use rules/commit: unlink, remove_owner, commit
--#use rules/leases: disturb_hold
--#use rules/partition: clear
--#use rules/dispatch: on_key, on_partition

function on_key.remove_if_listed(record, content)
  local index = content.body
  if disturb_hold(record) then
    return Status.REFUSED
  elseif lists(record, index) then
    return commit(record, false)
  end
  unlink(index, sub(record.key, NAME_AT))
  return Status.REFUSED
end

function on_key.prune(record, content)
  local index = content.body
  if not lists(record, index) then
    unlink(index, sub(record.key, NAME_AT))
  end
  return Status.APPLIED
end

function on_partition.fence(index_name)
  if band(control.marks, Mark.USED) ~= 0
      and not string.find(',' .. control.indexes, ',' .. index_name, 1, true) then
    return Status.CLEARED_INSTEAD, clear()
  end
  control.fence, control.changed = math.max(now, control.fence), true
  return Status.APPLIED
end

function on_partition.disown(index, near_only)
  announce(Subject.INDEX, index)
  local owner = near_only == 0 and side('GET', CONTROL .. index)
  if owner then
    remove_owner(index, owner)
  end
  return Status.APPLIED
end
