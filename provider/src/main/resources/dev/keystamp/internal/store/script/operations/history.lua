-- The operations of HistoryOps.java.
--#use base: pack, sub, CONTROL, control
--#use batch: now
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/control: NOBODY
--#use rules/partition: clear, raise_floor, enrol
--#use rules/dispatch: on_partition

-- Starts an epoch, and notes its cause for a day, for those who ask why a key missed.
local function clear_restored()
  clear()
  if not slot_is_moving() then
    side('SET', CONTROL .. 'restored', pack('>I8', control.epoch), 'PX', digits(24 * 3600 * 1000))
  end
end

-- Near caches may have renewed their leases on the earlier server a moment ago, which this one does
-- not know. A nameless member makes writers wait until those have run out.
local function await_near_caches()
  for _, member in ipairs(control.members) do
    if member.lease or member.role == Role.NEAR then
      return enrol(Role.NEAR, NOBODY, Format.NEAR_LEASE_MILLIS)
    end
  end
end

function on_partition.adopt(histories, lost, clears, write_age)
  local expected, adopted = sub(histories, 1, 8), sub(histories, 9)
  if control.history ~= adopted then
    if control.history ~= expected then
      return Status.REFUSED
    end
    -- Loads in flight were timed by another server's clock.
    control.history, control.fence, control.changed = adopted, math.max(control.fence + 1, now), true
    if lost == 1 then
      await_near_caches()
    end
    if clears == 1 then
      clear_restored()
    end
  end
  if write_age >= 0 then
    raise_floor(now - write_age, true)
  end
  return Status.APPLIED
end

function on_partition.verify(_, written_at)
  if control.last_write < written_at and control.epoch < written_at then
    await_near_caches()
    clear_restored()
    return Status.CLEARED_INSTEAD
  end
  return Status.APPLIED
end
