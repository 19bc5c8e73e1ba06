-- The operations of RepairOps.java.
--#use base: read, sub, band, NAME_AT, control
--#use batch: now
--#use rules/records: lists, was_loaded
--#use rules/control: NOBODY
--#use rules/events: tell_listeners
--#use rules/commit: current, commit, void
--#use rules/leases: active_lease, set_lease, disturb_hold
--#use rules/partition: raise_floor
--#use rules/dispatch: on_key, on_partition

-- No call of the repairing JVM reports the removal, so the event is nobody's, and reaches its
-- listeners too.
local function report_removal(record)
  if record.live and band(control.roles, Role.LISTENER) ~= 0 then
    tell_listeners(NOBODY, Event.REMOVED, sub(record.key, NAME_AT), '', record.raw)
  end
  record.live = false
end

local function repair(record, time)
  -- A version that is still to come was given before the clock was set back.
  local older = time > 0 and (record.version <= time or record.version > now + 1000)
  local stands = record.valued and record.epoch == control.epoch and not was_loaded(record)
    and not older
  if stands or disturb_hold(record) then
    return Status.REFUSED
  end
  local lease = active_lease(record)
  report_removal(record)
  void(record)
  -- A lock that was taken after the failed call is the first half of a later write.
  if lease and lease.kind == Lease.LOCK and lease.token > time then
    set_lease(current(record.key), lease, true)
  end
  return Status.APPLIED
end

function on_key.repair(record, _, time, high, low)
  if record.epoch == control.epoch and record.source then
    local its_high, its_low = read('>i4I4', record.source)
    if its_high > high or (its_high == high and its_low > low) then
      return Status.REFUSED
    end
  end
  return repair(record, time)
end

function on_key.repair_listed(record, content, time)
  return lists(record, content.body) and repair(record, time) or Status.REFUSED
end

function on_key.drop_loaded(record)
  if record.epoch ~= control.epoch or not was_loaded(record) then
    return Status.REFUSED
  end
  local lease = active_lease(record)
  report_removal(record)
  commit(record, true)
  if lease then
    set_lease(current(record.key), lease, true)
  end
  return Status.APPLIED
end

function on_partition.repair_all(_, time, written_too)
  return raise_floor(time, written_too == 1) and Status.APPLIED or Status.REFUSED
end
