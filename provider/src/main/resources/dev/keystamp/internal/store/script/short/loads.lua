-- The short paths of operations/loads, for a load that meets no other.
--#use base: sub, band, NAME_AT, control
--#use batch: now
--#use short/paths: short, notes, commit_plainly
--#use short/plain: plain_header
--#use short/leases: lease_plainly, undisturbed_lease

function short.begin_load(key, raw, _, kind, millis, _, reloads)
  if raw or control.last_write > now + 1000
      and not (notes and notes.last_change(sub(key, NAME_AT)) <= now + 1000) then
    return
  end
  local token = lease_plainly(key, kind, 0, millis, reloads == 1)
  if not token then
    return Status.FULL
  end
  return token <= control.last_write and Status.APPLIED + Status.DOUBTED or Status.APPLIED, token
end

function short.fill(key, raw, content, token)
  if undisturbed_lease(raw, token) then
    return commit_plainly(key, raw, 0, false, content, true)
  end
end

function short.fill_since(key, raw, content, began, overwrites)
  local flags, version, live = plain_header(raw, 0)
  if not (flags and notes and began > control.fence
      and notes.is_unchanged_since(sub(key, NAME_AT), began)) then
    return
  elseif not live or overwrites == 1 then
    return commit_plainly(key, raw, version, live, content, true)
  elseif band(content.flags, Flag.INDEXED) == 0 then
    return Status.PRESENT + Status.EXISTED, version
  end
end
