-- The one routine that changes an entry, with all that follows from a change.
--#use base: call, sub, band, CONTROL, NAME_AT, control
--#use batch: caller_id, caller_indexes, now, written
--#use storing: replace
--#use rules/bookkeeping: side
--#use rules/sets: note_changed_set
--#use rules/records: entry_key, is_unique, parse, lists, is_live
--#use rules/lives: link, unwatch
--#use rules/shedding: note_new_member
--#use rules/control: NOBODY, channel, announce
--#use rules/journal: journal
--#use rules/events: tell_listeners, watch

-- A key's record as it is by now in this script.
local function current(key)
  local raw = written[key]
  if raw == nil then
    raw = side('GET', key)
  end
  return parse(key, raw)
end

local function wake_waiters(record)
  if record.lease and band(record.lease.marks, Mark.AWAITED) ~= 0 then
    call('PUBLISH', channel(Channel.WAKE), sub(record.key, NAME_AT))
    return Status.AWAITED
  end
  return 0
end

local function unlink(index, name)
  if not is_unique(index) then
    side('ZREM', CONTROL .. index, name)
    note_changed_set(CONTROL .. index, 0)
  elseif side('GET', CONTROL .. index) == name then
    side('DEL', CONTROL .. index)
  end
end

-- Takes a record out of the index keys that are not in the set `kept`, and ends its watch.
local function detach(record, kept)
  local name, indexes = sub(record.key, NAME_AT), record.indexes
  for i = 1, indexes and #indexes or 0 do
    if not (kept and kept[indexes[i]]) then
      unlink(indexes[i], name)
    end
  end
  if band(record.flags, Flag.WATCHED) ~= 0 then
    unwatch(name)
  end
end

local commit

-- Removes an entry that has an index key, and tells whether it was live. The writer knows nothing
-- of that entry, so the event is nobody's, and reaches the writer's listeners too.
local function remove_listed(index, name)
  local record = current(entry_key(name))
  if not lists(record, index) then
    return false
  end
  local was_live = is_live(record, index)
  if was_live and band(control.roles, Role.LISTENER) ~= 0 then
    tell_listeners(NOBODY, Event.REMOVED, name, '', record.raw)
  end
  commit(record, true)
  return was_live
end

-- Links a successor's index keys, and tells whether it has gained a unique one.
local function attach(record, successor, name, life)
  local claims, kept = false, {}
  for _, index in ipairs(successor.indexes) do
    kept[index] = true
  end
  local had = record.live and record.indexes and {}
  for _, index in ipairs(had and record.indexes or {}) do
    had[index] = true
  end
  detach(record, kept)
  for _, index in ipairs(successor.indexes) do
    if is_unique(index) and not (had and had[index]) then
      claims = true
      announce(Subject.INDEX, index)
      local owner = side('GET', CONTROL .. index)
      if owner and owner ~= name then
        remove_listed(index, owner)
      end
    end
    if link(index, name, life) then
      note_new_member(CONTROL .. index)
    end
  end
  return claims
end

-- The control record lists the indexes that every entry of this epoch was written with.
local function note_indexes()
  local common, used = caller_indexes, band(control.marks, Mark.USED) ~= 0
  if used then
    common = string.gsub(control.indexes, '[^,]+,', function(name)
      return string.find(',' .. caller_indexes, ',' .. name, 1, true) and name or ''
    end)
  end
  if common ~= control.indexes or not used then
    control.indexes, control.marks, control.changed = common, bit.bor(control.marks, Mark.USED), true
  end
end

-- Replaces `record` by `body`, or removes it if there is none; either voids its lease. A load is no
-- change of the source, so it is not journalled. Returns a status and the version.
function commit(record, is_load, flags, body, life, source)
  local key, roles = record.key, control.roles
  local valued = body and body ~= ''
  local watched = valued and band(roles, Role.EXPIRY) ~= 0
  local indexed = valued and band(flags, Flag.INDEXED) ~= 0

  if body then
    if life == Life.KEEP and (watched or indexed) then
      life = call('PTTL', key)
      life = life == -1 and Life.ETERNAL or math.max(life, 1)
    end
    watched = watched and life ~= Life.ETERNAL
    source = source or (record.epoch == control.epoch and record.source or nil)
    if source then
      flags, body = flags + Flag.SOURCED, source .. body
    end
    flags = watched and flags + Flag.WATCHED or flags
  end
  local status, version, raw = replace(key, record.raw, record.version, flags, body, life)
  if not raw then
    valued, watched, indexed = false, false, false
  end
  if valued and (control.indexes ~= caller_indexes or band(control.marks, Mark.USED) == 0) then
    note_indexes()
  end

  local name = sub(key, NAME_AT)
  local successor = (indexed or watched) and parse(key, raw)
  if not indexed then
    detach(record)
  elseif attach(record, successor, name, life) then
    status = status + Status.CLAIMS
  end
  if watched then
    watch(name, raw, math.max(life - (successor.grace or 0), 1))
  end
  if not is_load then
    journal(name, now)
  end
  if roles ~= 0 then
    announce(Subject.KEY, name)
    if band(control.others_roles, Role.LISTENER) ~= 0 and (valued or record.live) then
      local event = not valued and Event.REMOVED or record.live and Event.UPDATED or Event.CREATED
      tell_listeners(caller_id, event, name, valued and raw or '', record.live and record.raw)
    elseif band(roles, Role.LISTENER) ~= 0 and (valued or record.live) then
      tell_listeners(caller_id, Event.ECHO, name, '')
    end
  end
  return status + wake_waiters(record), version
end

-- Commits what an operation has brought: a value, a marker, or nothing.
local function commit_content(record, is_load, content, source)
  local body, flags = content.body, content.flags
  if body == '' and flags == 0 and not source then
    body = nil
  elseif is_load and body ~= '' then
    flags = bit.bor(flags, Flag.LOADED)
  end
  local life = record.live and content.update_life or content.life
  return commit(record, is_load, flags, body, life, source)
end

-- Removes all but the source's version of a deleted row.
local function void(record)
  local deleted_row = not record.valued and record.epoch == control.epoch and record.source
  commit(record, false, 0, deleted_row and '' or nil, Life.KEEP)
end
