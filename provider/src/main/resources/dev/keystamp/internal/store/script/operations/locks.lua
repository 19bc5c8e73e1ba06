-- The operations of LockOps.java.
--#use base: sub, band, NAME_AT, control
--#use batch: now
--#use rules/control: announce
--#use rules/journal: journal
--#use rules/commit: current, commit_content, void
--#use rules/leases: active_lease, has_token, set_lease, acquire, end_lease, disturb_hold
--#use rules/fills: may_fill
--#use rules/touch: touch
--#use rules/dispatch: on_key

-- Why a token is no longer there. Until its deadline nobody can have taken the lease over, so a
-- blind write, or Redis itself, has removed it.
local function lost_or_voided(deadline)
  return now >= deadline and Status.LOST or Status.REFUSED
end

-- It is granted on a full Redis too, since what follows must get as far as removing the entry.
function on_key.lock(record, _, millis)
  local status, token = acquire(record, Lease.LOCK, millis, true)
  return status, token, record.live and status == Status.APPLIED
end

function on_key.write_locked(record, content, token, deadline, read_through)
  if disturb_hold(record) then
    return Status.REFUSED
  elseif has_token(record, token) then
    -- What a processor made of a loaded row need not be in that row's groups, so any fence counts.
    if read_through == 1 and (token <= control.fence or not may_fill(record, content, token)) then
      void(record)
      return Status.REFUSED
    end
    return commit_content(record, false, content)
  end
  -- The lock has gone. A later write or lock stands, but a later load does not:
  -- 1. Redis evicts the locked record.
  -- 2. A reader misses, and loads the old row.
  -- 3. The lock's holder changes the row through its writer, and comes here.
  -- An eviction has also told neither near caches nor the journal.
  local status, lease = lost_or_voided(deadline), active_lease(record)
  local locked = lease and lease.kind == Lease.LOCK
  local loaded = band(record.flags, Flag.LOADED) ~= 0
  if locked and loaded and status == Status.REFUSED or not locked and (loaded or not record.valued) then
    void(record)
  else
    announce(Subject.KEY, sub(record.key, NAME_AT))
    journal(sub(record.key, NAME_AT), now)
  end
  return status
end

function on_key.renew(record, _, token, deadline, millis)
  if not has_token(record, token) then
    return lost_or_voided(deadline)
  end
  record.lease.deadline = now + millis * 1000
  set_lease(record, record.lease, true)
  return Status.APPLIED
end

function on_key.release(record, _, token, life)
  if not has_token(record, token) then
    return Status.REFUSED
  end
  local fenced = record.lease.kind ~= Lease.LOCK and token <= control.fence
  local status = (fenced and Status.REFUSED or Status.APPLIED) + end_lease(record)
  if record.live and life ~= Life.KEEP then
    touch(current(record.key), life)
  end
  return status
end
