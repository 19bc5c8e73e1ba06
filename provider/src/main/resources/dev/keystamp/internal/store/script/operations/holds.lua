-- The operations of HoldOps.java.
--
-- A hold keeps a key empty while transactions change its row. Its token is the latest holder's, and
-- its count is 1 until a second one comes. From then on a sorted set scores each token with its own
-- deadline, so that a holder who died is forgotten in time however often others come and go.
--#use base: pack, sub, band, CONTROL, NAME_AT, control
--#use batch: now
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/control: announce
--#use rules/journal: keep_journal, last_change, is_unchanged_since
--#use rules/commit: current, commit, commit_content
--#use rules/leases: active_lease, new_lease, set_hold, disturb_hold
--#use rules/fills: may_fill
--#use rules/partition: clear, enrol
--#use rules/dispatch: on_key, on_partition

local function active_hold(record)
  local lease = active_lease(record)
  return lease and lease.kind == Lease.HOLD and lease
end

local function holders_of(record)
  return CONTROL .. 'h:' .. sub(record.key, NAME_AT)
end

function on_key.hold(record, _, millis)
  keep_journal(2000 * millis)
  local lease = active_hold(record)
  if not lease then
    commit(record, true)
    record = current(record.key)
    lease = new_lease(record, Lease.HOLD, millis)
    lease.count = 1
    set_hold(record, lease)
    return Status.APPLIED, lease.token
  end

  local holders, joined = holders_of(record), new_lease(record, Lease.HOLD, millis)
  local own_deadline = joined.deadline
  joined.marks, joined.count, joined.deadline = Mark.SHARED, 2, math.max(lease.deadline, own_deadline)
  set_hold(record, joined)
  if not slot_is_moving() or side('EXISTS', holders) == 1 then
    if lease.count == 1 then
      side('ZADD', holders, digits(lease.deadline), pack('>I8', lease.token))
    elseif side('EXISTS', holders) == 0 then
      side('ZADD', holders, digits(lease.deadline), '') -- for those who were lost with the set
    end
    side('ZADD', holders, digits(own_deadline), pack('>I8', joined.token))
    side('PEXPIRE', holders, digits(math.ceil((joined.deadline - now) / 1000)))
  end
  announce(Subject.KEY, sub(record.key, NAME_AT))
  return Status.APPLIED, joined.token
end

-- Takes a token out of a hold, and returns until when the others have it: 0 if nobody does.
local function leave_hold(record, lease, token)
  if lease.count == 1 then
    return lease.token == token and 0 or lease.deadline
  end
  local holders = holders_of(record)
  if side('ZREM', holders, pack('>I8', token)) ~= 1 then
    return lease.deadline
  end
  side('ZREMRANGEBYSCORE', holders, '-inf', digits(now))
  return tonumber(side('ZRANGE', holders, '-1', '-1', 'WITHSCORES')[2] or 0)
end

function on_key.end_hold(record, content, token)
  local lease = active_hold(record)
  local held_until = lease and leave_hold(record, lease, token) or 0
  if held_until > 0 then
    lease.deadline = held_until
    disturb_hold(record)
  elseif lease and lease.marks == 0 and may_fill(record, content, lease.token) then
    return commit_content(record, false, content)
  else
    commit(record, false)
  end
  return Status.REFUSED
end

function on_key.put_since(record, content, began)
  if disturb_hold(record) then
    return Status.REFUSED
  elseif is_unchanged_since(sub(record.key, NAME_AT), began)
      and may_fill(record, content, began) then
    return commit_content(record, false, content)
  end
  commit(record, false)
  return Status.REFUSED
end

function on_key.last_change(record)
  local held = active_lease(record) or band(control.roles, Role.HOLD) ~= 0
  return held and Status.BUSY or Status.APPLIED,
    math.max(control.fence, last_change(sub(record.key, NAME_AT)))
end

function on_partition.hold_all(token, millis)
  enrol(Role.HOLD, token, millis)
  return Status.APPLIED, clear()
end
