-- Decides each operation on a key. A function that only one other needs is built inside it.

local function apply_write(record, live, is_load, body)
  local source = op.code == Op.WRITE_IF_NEWER and op.source or nil
  if body == '' and op.flags == 0 and not source then
    body = nil
  end
  local flags = is_load and body and body ~= '' and op.flags + Flag.LOADED or op.flags
  return commit(record, live, is_load, flags, body, live and op.update_ttl or op.ttl, source)
end

local function release(record)
  set_lease(record, nil, true)
  return wake_waiters(record)
end

-- The latest time at which the key can have changed, as far as a running journal can tell.
local function last_change(name)
  local scores = side('ZMSCORE', CONTROL .. 'journal', '', name)
  local listed = scores and scores[1] and math.max(-scores[1], tonumber(scores[2] or 0))
  return math.max(fence, listed or last_write)
end

local function fill(record, live, body)
  -- Whether the journal proves that nobody has changed the key since `time`.
  local function unchanged_since(name, time)
    return time > fence and journal_until > now and (time > last_write or time > last_change(name))
  end

  -- Whether an entry that was written since `time` owns one of the unique keys in `body`.
  local function clashes_since(record, body, time)
    if band(op.flags, Flag.INDEXED) ~= 0 then
      local header = pack('>BBI8I8', Format.VERSION, op.flags, 0, 0)
      for _, index in ipairs(parse(record.key, header .. body).indexes) do
        local owner = is_unique(index) and side('GET', CONTROL .. index)
        if owner and entry_key(owner) ~= record.key and load(entry_key(owner)).version >= time then
          return true
        end
      end
    end
    return false
  end

  local allowed = band(roles, Role.HOLD) == 0 and not clashes_since(record, body, op.stamp)
  if op.code == Op.FILL then
    if not has_token(record, op.stamp) then
      return Status.REFUSED
    elseif not allowed or op.stamp <= fence then
      return Status.REFUSED + release(record)
    end
  else
    local lease = active_lease(record)
    if not allowed or (lease and (lease.kind == Lease.LOCK or lease.kind == Lease.HOLD))
        or not unchanged_since(sub(record.key, NAME_AT), op.stamp) then
      return Status.REFUSED
    elseif live and band(op.options, Option.RELOAD) == 0 then
      return Status.PRESENT, record.version
    end
  end
  return apply_write(record, live, true, body)
end

-- A write to a held key stores nothing, unless it ends a hold that nobody else has touched.
local function write_held(record, lease, body)
  -- Takes a token out of the hold, and returns until when the others have it: 0 if nobody does.
  local function leave(token)
    if lease.count == 1 then
      return lease.token == token and 0 or lease.deadline
    end
    local holders = CONTROL .. HOLDERS .. sub(record.key, NAME_AT)
    if side('ZREM', holders, pack('>I8', token)) ~= 1 then
      return lease.deadline
    end
    side('ZREMRANGEBYSCORE', holders, '-inf', now)
    return tonumber(side('ZRANGE', holders, -1, -1, 'WITHSCORES')[2] or 0)
  end

  local deadline = op.code == Op.END_HOLD and leave(op.stamp) or lease.deadline
  if deadline > 0 then
    lease.marks, lease.deadline = Mark.SHARED, deadline
    set_hold(record, lease)
    announce(Subject.KEY, sub(record.key, NAME_AT))
  elseif lease.marks == 0 and lease.token > fence and band(roles, Role.HOLD) == 0 then
    return apply_write(record, false, false, body)
  else
    commit(record, false, false)
  end
  return Status.REFUSED
end

-- Removes all but the source's version of a deleted row.
local function void(record, live)
  local deleted_row = not record.valued and record.epoch == epoch and record.source
  commit(record, live, false, 0, deleted_row and '' or nil, Life.KEEP)
end

local function write(record, live, body)
  local code, lease = op.code, record.lease and active_lease(record)
  if lease and lease.kind == Lease.HOLD then
    return write_held(record, lease, body)
  elseif code == Op.WRITE then
    return apply_write(record, live, false, body)
  elseif code == Op.END_HOLD then
    commit(record, live, false)
    return Status.REFUSED
  elseif code == Op.WRITE_LOCKED then
    if not has_token(record, op.stamp) then
      -- A later write or lock stands. But whatever was loaded since the lease went may be older than
      -- this change, and an eviction has told neither near caches nor the journal.
      local status, locked = lost_or_voided(op.second_stamp), lease and lease.kind == Lease.LOCK
      local loaded = band(record.flags, Flag.LOADED) ~= 0
      if locked and loaded and status == Status.REFUSED or not locked and (loaded or not record.valued) then
        void(record, live)
      else
        announce(Subject.KEY, sub(record.key, NAME_AT))
        if journal_until > now then
          journal(sub(record.key, NAME_AT), now)
        end
      end
      return status
    end
  elseif code == Op.WRITE_IF_NEWER then
    if record.epoch == epoch and record.source then
      local high, low, its_high, its_low = read('>i4I4i4I4', op.source .. record.source)
      if high < its_high or (high == its_high and low <= its_low) then
        return Status.REFUSED
      end
    end
  elseif code == Op.REMOVE_IF_LISTED then
    if lists(record, body) then
      return commit(record, live, false)
    end
    unlink(body, sub(record.key, NAME_AT))
    return Status.REFUSED
  elseif lease and lease.kind == Lease.LOCK then
    return Status.BUSY
  end
  if holds(code, live, record.version, op.stamp) then
    return apply_write(record, live, false, body)
  end
  -- The caller was told that there is no entry, so no load, near cache or other deploy may keep one.
  if not live then
    void(record, false)
  end
  return Status.REFUSED
end

local function maintain(record, live, body)
  local function touch(record, life)
    local left = life_left(record)
    if life == 0 then
      return commit(record, false, true)
    elseif life ~= Life.ETERNAL and (left == Life.ETERNAL or life < left) then
      announce(Subject.KEY, sub(record.key, NAME_AT))
    end
    set_life(record, life)
    return Status.APPLIED
  end

  local code = op.code
  if code == Op.RELEASE then
    if not has_token(record, op.stamp) then
      return Status.REFUSED
    end
    local status = (op.stamp > fence and Status.APPLIED or Status.REFUSED) + release(record)
    if live and op.ttl ~= Life.KEEP then
      touch(load(record.key), op.ttl)
    end
    return status
  elseif code == Op.RENEW then
    if not has_token(record, op.stamp) then
      return lost_or_voided(op.second_stamp)
    end
    record.lease.deadline = now + op.ttl * 1000
    set_lease(record, record.lease, true)
  elseif code == Op.TOUCH then
    if live and record.version == op.stamp then
      return touch(record, op.ttl)
    end
  elseif code == Op.PRUNE then
    if not lists(record, body) then
      unlink(body, sub(record.key, NAME_AT))
    end
  elseif code == Op.WATCH then
    local life = live and life_left(record) or Life.ETERNAL
    if life ~= Life.ETERNAL and not full then
      record.flags = bit.bor(record.flags, Flag.WATCHED)
      watch(sub(record.key, NAME_AT), set_lease(record, record.lease, true), life)
    end
  elseif code == Op.LAST_CHANGE then
    local held = active_lease(record) or band(roles, Role.HOLD) ~= 0
    return held and Status.BUSY or Status.APPLIED, last_change(sub(record.key, NAME_AT))
  elseif code == Op.SWEEP then
    if record.raw and record.epoch ~= epoch and not active_lease(record) then
      local counted = is_live(record, nil, op.stamp)
      delete(record)
      detach(record)
      return counted and Status.PRESENT or Status.APPLIED
    end
  end
  return Status.APPLIED
end

local function apply(key, raw, body)
  local record, code = parse(key, raw), op.code
  local live = is_live(record)
  if not live and band(roles, Role.EXPIRY) ~= 0 and not (record.valued and not record.grace) then
    report_expiry(sub(key, NAME_AT))
  end

  local status, stamp
  local shown = live and band(op.options, Option.RECORD) ~= 0
  if code <= Op.END_HOLD then
    status, stamp = write(record, live, body)
  elseif code <= Op.FILL_SINCE then
    status, stamp = fill(record, live, body)
  elseif code == Op.LOCK then
    status, stamp = acquire(record, Lease.LOCK)
    shown = shown and status == Status.APPLIED
  elseif code == Op.LOAD or code == Op.TICKET then
    if live and record.version ~= op.stamp and band(op.options, Option.RELOAD) == 0 then
      status = Status.PRESENT
    elseif record.epoch == epoch and band(record.flags, Flag.ABSENT) ~= 0
        and band(op.options, Option.HEED_ABSENT) ~= 0 then
      status, shown = Status.PRESENT, true
    else
      status, stamp = acquire(record, code == Op.LOAD and Lease.LOAD or Lease.TICKET)
      shown = shown or (not live and record.grace and is_sound(record))
    end
  elseif code == Op.HOLD then
    status, stamp = hold(record, live)
  else
    status, stamp = maintain(record, live, body)
  end
  return live and status + Status.EXISTED or status, stamp, shown and record.raw
end

return apply, finish
