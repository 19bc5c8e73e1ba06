-- The short paths of operations/locks, for a live entry whose lock nobody awaits.
--#use base: pack, read, sub, LEASE_FIELDS
--#use batch: now
--#use storing: store, next_stamp
--#use short/paths: short, commit_plainly
--#use short/plain: plain_header

function short.lock(key, raw, _, millis)
  local flags, version, live = plain_header(raw, 0)
  if live then
    local token = next_stamp(key, version)
    local lease = pack(LEASE_FIELDS, Lease.LOCK, 0, 0, token, now + millis * 1000)
    store(key, flags + Flag.LEASED, version, lease .. sub(raw, Format.HEADER + 1), Life.KEEP, true)
    return Status.APPLIED + Status.EXISTED, token
  end
end

local function plainly_locked(raw, token)
  local flags, version, live = plain_header(raw, Flag.LEASED)
  if live then
    local kind, marks, _, its_token = read(LEASE_FIELDS, raw, Format.HEADER + 1)
    if kind == Lease.LOCK and marks == 0 and its_token == token then
      return flags, version
    end
  end
end

function short.write_locked(key, raw, content, token, _, read_through)
  local flags, version = plainly_locked(raw, token)
  if flags and read_through == 0 then
    return commit_plainly(key, raw, version, true, content, false)
  end
end

function short.release(key, raw, _, token, life)
  local flags, version = plainly_locked(raw, token)
  if flags and life == Life.KEEP then
    store(key, flags, version, sub(raw, Format.HEADER + Format.LEASE + 1), Life.KEEP, true)
    return Status.APPLIED + Status.EXISTED, 0
  end
end
