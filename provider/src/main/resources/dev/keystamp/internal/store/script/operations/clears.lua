-- The operations of ClearOps.java.
--#use base: band, CONTROL, control
--#use storing: replace
--#use rules/bookkeeping: side
--#use rules/records: is_live
--#use rules/commit: detach
--#use rules/leases: active_lease
--#use rules/partition: clear
--#use rules/dispatch: on_key, on_partition

function on_partition.clear(_, unless_heard)
  if unless_heard == 1 and band(control.others_roles, Role.LISTENER) ~= 0 then
    return Status.REFUSED
  end
  return Status.APPLIED, clear()
end

function on_key.sweep(record, _, counted_epoch)
  if record.raw and record.epoch ~= control.epoch and not active_lease(record) then
    local counted = is_live(record, nil, counted_epoch)
    replace(record.key, record.raw, record.version)
    detach(record)
    return counted and Status.COUNTED or Status.APPLIED
  end
  return Status.APPLIED
end

function on_partition.discard(name)
  side('UNLINK', CONTROL .. name)
  return Status.APPLIED
end

function on_partition.swept(_, epoch)
  if control.epoch == epoch then
    control.marks, control.changed = band(control.marks, bit.bnot(Mark.LITTERED)), true
  end
  return Status.APPLIED
end

function on_partition.drop()
  control.dropped, control.changed = true, true
  return Status.APPLIED
end
