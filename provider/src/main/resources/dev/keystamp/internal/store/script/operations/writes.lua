-- The operations of WriteOps.java.
--#use base: pack, read, control
--#use conditions: condition_holds
--#use rules/commit: commit_content, void
--#use rules/leases: active_lease, disturb_hold
--#use rules/dispatch: on_key

function on_key.write(record, content)
  if disturb_hold(record) then
    return Status.REFUSED
  end
  return commit_content(record, false, content)
end

function on_key.write_if(record, content, condition, expected)
  if disturb_hold(record) then
    return Status.REFUSED
  end
  local lease = active_lease(record)
  if lease and lease.kind == Lease.LOCK then
    return Status.BUSY
  elseif condition_holds(condition, record.live, record.version, expected) then
    return commit_content(record, false, content)
  elseif not record.live then
    -- The caller is told that there is no entry, and takes its change for done. So no load in
    -- flight, near copy of an evicted entry or other deploy's entry may outlast this call.
    void(record)
  end
  return Status.REFUSED
end

-- The source's version comes in halves, since Lua's numbers have only 53 bits.
function on_key.write_if_newer(record, content, high, low)
  if disturb_hold(record) then
    return Status.REFUSED
  elseif record.epoch == control.epoch and record.source then
    local its_high, its_low = read('>i4I4', record.source)
    if high < its_high or (high == its_high and low <= its_low) then
      return Status.REFUSED
    end
  end
  return commit_content(record, false, content, pack('>i4I4', high, low))
end
