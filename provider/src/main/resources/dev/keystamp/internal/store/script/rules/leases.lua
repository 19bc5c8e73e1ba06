-- Leases on single keys. A lease lives in its key's record, so whatever replaces the record voids it.
--#use base: call, pack, sub, band, NAME_AT, LEASE_FIELDS, control
--#use batch: now
--#use storing: store, next_stamp, replace
--#use rules/control: announce
--#use rules/journal: journal
--#use rules/fences: is_fenced
--#use rules/commit: wake_waiters, detach

-- A hold outlasts a clear. A lease for a load does not outlast the fence.
local function active_lease(record)
  local lease = record.lease
  if lease and lease.deadline > now and (lease.kind == Lease.HOLD or record.epoch == control.epoch
      and (lease.kind == Lease.LOCK or not is_fenced(lease.token))) then
    return lease
  end
end

local function has_token(record, token)
  return record.lease and record.lease.token == token and record.epoch == control.epoch
end

-- Changes only the lease. A value keeps its life; a record without one lives as long as the lease.
local function set_lease(record, lease, force)
  local of_this_epoch = record.epoch == control.epoch
  local source = of_this_epoch and record.source or nil
  local flags = (lease and Flag.LEASED or 0) + (source and Flag.SOURCED or 0)
  local fields = (lease and pack(LEASE_FIELDS, lease.kind, lease.marks, lease.count, lease.token,
    lease.deadline) or '') .. (source or '')
  if of_this_epoch and record.valued then
    flags = flags + band(record.flags, bit.bnot(Flag.LEASED + Flag.SOURCED))
    local body = fields .. sub(record.raw, record.body_at)
    return store(record.key, flags, record.version, body, Life.KEEP, force)
  elseif flags == 0 then
    replace(record.key, record.raw, record.version)
    return
  end
  local life = lease and math.ceil((lease.deadline - now) / 1000) or 1
  if source then
    local left = call('PTTL', record.key)
    life = left == -1 and Life.ETERNAL or math.max(life, left)
  end
  local raw = store(record.key, flags, record.version, fields, life, force)
  if raw and record.valued then
    detach(record)
  end
  return raw
end

local function new_lease(record, kind, millis)
  local last = math.max(record.version, record.lease and record.lease.token or 0)
  local may_load = kind ~= Lease.LOCK or not record.live
  local token = next_stamp(record.key, may_load and math.max(last, control.fence) or last)
  wake_waiters(record)
  return { kind = kind, marks = 0, count = 0, token = token, deadline = now + millis * 1000 }
end

-- Takes a lock, a load's lease or a fill token. Locks exclude all; a lock voids the other two. A
-- load may share another's token: the token is older than both, and any write since has removed it.
-- One that `insists` is granted on a full Redis, and lets no older load fill an empty key first.
local function acquire(record, kind, millis, insists)
  local lease = active_lease(record)
  if lease and lease.kind ~= Lease.FILL and not (kind == Lease.LOCK and lease.kind == Lease.LOAD) then
    if kind ~= Lease.FILL and lease.kind ~= Lease.HOLD and band(lease.marks, Mark.AWAITED) == 0 then
      lease.marks = lease.marks + Mark.AWAITED
      set_lease(record, lease, true)
    end
    return lease.kind == Lease.LOAD and Status.LOADING or Status.BUSY, lease.token
  end
  if lease and kind ~= Lease.LOCK and (record.live or not insists) then
    lease.kind, lease.deadline = kind, now + millis * 1000
  else
    lease = new_lease(record, kind, millis)
  end
  if not set_lease(record, lease, insists) then
    return Status.FULL
  end
  return Status.APPLIED, lease.token
end

local function end_lease(record)
  set_lease(record, nil, true)
  return wake_waiters(record)
end

-- Saves a hold. The journal counts its key as changing until its deadline.
local function set_hold(record, lease)
  set_lease(record, lease, true)
  journal(sub(record.key, NAME_AT), lease.deadline)
end

-- Tells whether the key is held, in which case a write stores nothing. Nor will the holder: this
-- write may be of a later row than the holder's.
local function disturb_hold(record)
  local lease = record.lease and active_lease(record)
  if lease and lease.kind == Lease.HOLD then
    lease.marks = Mark.SHARED
    set_hold(record, lease)
    announce(Subject.KEY, sub(record.key, NAME_AT))
    return true
  end
  return false
end
