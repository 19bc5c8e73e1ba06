-- The short paths of rules/leases, for keys without a value.
--#use base: pack, read, RECORD_HEADER, LEASE_FIELDS, control
--#use batch: now
--#use storing: store, next_stamp

-- Leaves nothing but a new lease under the key. Returns its token, or nothing if Redis is full.
local function lease_plainly(key, kind, holders, millis, force)
  local token = next_stamp(key, control.fence)
  local lease = pack(LEASE_FIELDS, kind, 0, holders, token, now + millis * 1000)
  return store(key, Flag.LEASED, 0, lease, millis, force) and token
end

-- The kind, count and deadline of such a lease, if it has this token, has met nobody else, and no
-- fence has passed it.
local function undisturbed_lease(raw, token)
  if raw and #raw == Format.HEADER + Format.LEASE and token > control.fence then
    local format, flags, epoch, version = read(RECORD_HEADER, raw)
    local kind, marks, holders, its_token, deadline = read(LEASE_FIELDS, raw, Format.HEADER + 1)
    if format == Format.VERSION and flags == Flag.LEASED and epoch == control.epoch and version == 0
        and marks == 0 and its_token == token then
      return kind, holders, deadline
    end
  end
end
