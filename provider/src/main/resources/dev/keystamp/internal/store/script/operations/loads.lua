-- The operations of LoadOps.java.
--#use base: sub, band, NAME_AT, control
--#use batch: now
--#use rules/records: is_sound
--#use rules/journal: last_change, is_unchanged_since
--#use rules/commit: commit_content
--#use rules/fills: may_fill
--#use rules/leases: active_lease, has_token, acquire, end_lease
--#use rules/dispatch: on_key

function on_key.begin_load(record, _, kind, millis, ignored_version, reloads, heeds_absence)
  if record.live and record.version ~= ignored_version and reloads == 0 then
    return Status.PRESENT
  elseif record.epoch == control.epoch and band(record.flags, Flag.ABSENT) ~= 0
      and heeds_absence == 1 then
    return Status.PRESENT, nil, true
  end
  -- The journal knows of a hold even if Redis has evicted its record.
  local lease = active_lease(record)
  if lease and lease.kind == Lease.HOLD
      or control.last_write > now + 1000 and last_change(sub(record.key, NAME_AT)) > now + 1000 then
    return Status.HELD
  end
  -- On a full Redis, what is meant to replace the entry must get as far as removing it.
  local status, token = acquire(record, kind, millis, reloads == 1)
  if token and (token <= control.fence or token <= control.last_write
      or band(control.roles, Role.HOLD) ~= 0) then
    status = status + Status.DOUBTED
  end
  return status, token, record.live or record.grace and is_sound(record) or false
end

function on_key.fill(record, content, token)
  if not has_token(record, token) then
    return Status.REFUSED
  elseif not may_fill(record, content, token) then
    return Status.REFUSED + end_lease(record)
  end
  return commit_content(record, true, content)
end

function on_key.fill_since(record, content, began, overwrites)
  local lease = active_lease(record)
  if not is_unchanged_since(sub(record.key, NAME_AT), began)
      or (lease and (lease.kind == Lease.LOCK or lease.kind == Lease.HOLD))
      or not may_fill(record, content, began) then
    return Status.REFUSED
  elseif record.live and overwrites == 0 then
    return Status.PRESENT, record.version
  end
  return commit_content(record, true, content)
end
