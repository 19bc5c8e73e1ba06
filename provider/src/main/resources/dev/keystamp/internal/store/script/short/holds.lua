-- The short paths of operations/holds, for a key with one holder.
--#use batch: now
--#use storing: next_stamp
--#use short/paths: short, notes, commit_plainly
--#use short/plain: plain_header
--#use short/leases: lease_plainly, undisturbed_lease

function short.hold(key, raw, _, millis)
  local flags, version, live = plain_header(raw, 0)
  if flags and notes then
    notes.keep_journal(2000 * millis)
    next_stamp(key, version) -- of the removal
    local token = lease_plainly(key, Lease.HOLD, 1, millis, true)
    notes.change(key, now + millis * 1000)
    return live and Status.APPLIED + Status.EXISTED or Status.APPLIED, token
  end
end

function short.end_hold(key, raw, content, token)
  local kind, holders, deadline = undisturbed_lease(raw, token)
  if kind == Lease.HOLD and holders == 1 and deadline > now then
    return commit_plainly(key, raw, 0, false, content, false)
  end
end
