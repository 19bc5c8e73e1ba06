-- Leases on single keys. A lease lives in its key's record, so whatever replaces the record voids it.

-- A hold outlasts a clear. A lease for a load does not outlast the fence.
local function active_lease(record)
  local lease = record.lease
  if lease and lease.deadline > now and (lease.kind == Lease.HOLD
      or record.epoch == epoch and (lease.kind == Lease.LOCK or lease.token > fence)) then
    return lease
  end
end

local function has_token(record, token)
  return record.lease and record.lease.token == token and record.epoch == epoch
end

-- Changes only the lease. A value keeps its life; a record without one lives as long as the lease.
local function set_lease(record, lease, force)
  local current = record.epoch == epoch
  local source = current and record.source or nil
  local flags = (lease and Flag.LEASED or 0) + (source and Flag.SOURCED or 0)
  local fields = (lease and pack('>BBHI8I8', lease.kind, lease.marks, lease.count, lease.token,
    lease.deadline) or '') .. (source or '')
  if current and record.valued then
    flags = flags + band(record.flags, bit.bnot(Flag.LEASED + Flag.SOURCED))
    local body = fields .. sub(record.raw, record.body_at)
    return store(record.key, flags, record.version, body, Life.KEEP, force)
  elseif flags == 0 then
    return delete(record)
  end
  local ttl = lease and math.ceil((lease.deadline - now) / 1000) or 1
  if source then
    local left = call('PTTL', record.key)
    ttl = left == -1 and Life.ETERNAL or math.max(ttl, left)
  end
  local raw = store(record.key, flags, record.version, fields, ttl, force)
  if raw and record.valued then
    detach(record)
  end
  return raw
end

local function new_lease(record, kind, ttl)
  local last = math.max(record.version, fence, record.lease and record.lease.token or 0)
  local token = next_stamp(record.key, last)
  wake_waiters(record)
  return { kind = kind, marks = 0, count = 0, token = token, deadline = now + ttl * 1000 }
end

-- Takes a lock, a load's lease or a ticket. Locks exclude all; a lock voids the other two. A load
-- may share another's token: the token is older than both, and any write since has removed it.
local function acquire(record, kind)
  local lease = active_lease(record)
  if lease and lease.kind ~= Lease.TICKET and not (kind == Lease.LOCK and lease.kind == Lease.LOAD) then
    if kind ~= Lease.TICKET and lease.kind ~= Lease.HOLD and band(lease.marks, Mark.AWAITED) == 0 then
      lease.marks = lease.marks + Mark.AWAITED
      set_lease(record, lease, true)
    end
    return lease.kind == Lease.LOAD and Status.LOADING or Status.BUSY, lease.token
  end
  if lease and kind ~= Lease.LOCK then
    lease.kind, lease.deadline = kind, now + op.ttl * 1000
  else
    lease = new_lease(record, kind, op.ttl)
  end
  -- On a full Redis, what is meant to replace the entry must get as far as removing it.
  if not set_lease(record, lease, kind == Lease.LOCK or band(op.options, Option.RELOAD) ~= 0) then
    return Status.FULL
  end
  return Status.APPLIED, lease.token
end

-- Why a token is no longer there. Until its deadline nobody can have taken the lease over, so a
-- blind write, or Redis itself, has removed it.
local function lost_or_voided(deadline)
  return now >= deadline and Status.LOST or Status.REFUSED
end

-- A hold keeps a key empty while transactions change its row. Its token is the latest holder's, and
-- its count is 1 until a second one comes. From then on a sorted set scores each token with its own
-- deadline, so that a holder who died is forgotten in time however often others come and go.
local HOLDERS = 'h:'

-- Saves a hold. The journal counts its key as changing until its deadline.
local function set_hold(record, lease)
  set_lease(record, lease, true)
  if journal_until > now then
    journal(sub(record.key, NAME_AT), lease.deadline)
  end
end

local function hold(record, live)
  local lease, name = active_lease(record), sub(record.key, NAME_AT)
  if not lease or lease.kind ~= Lease.HOLD then
    commit(record, live, true)
    record = load(record.key, false)
    lease = new_lease(record, Lease.HOLD, op.ttl)
    lease.count = 1
    set_hold(record, lease)
    return Status.APPLIED, lease.token
  end

  local holders, joined = CONTROL .. HOLDERS .. name, new_lease(record, Lease.HOLD, op.ttl)
  local own_deadline = joined.deadline
  joined.marks, joined.count, joined.deadline = Mark.SHARED, 2, math.max(lease.deadline, own_deadline)
  set_hold(record, joined)
  if not slot_is_moving() or side('EXISTS', holders) == 1 then
    if lease.count == 1 then
      side('ZADD', holders, lease.deadline, pack('>I8', lease.token))
    elseif side('EXISTS', holders) == 0 then
      side('ZADD', holders, lease.deadline, '') -- stands in for those who were lost with the set
    end
    side('ZADD', holders, own_deadline, pack('>I8', joined.token))
    side('PEXPIRE', holders, math.ceil((joined.deadline - now) / 1000))
  end
  announce(Subject.KEY, name)
  return Status.APPLIED, joined.token
end
