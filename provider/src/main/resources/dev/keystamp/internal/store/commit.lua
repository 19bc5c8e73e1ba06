-- The one routine that changes an entry, with all that follows from a change.

local function load(key, prefetched)
  local raw = written[key]
  if raw == nil then
    raw = prefetched
  end
  if raw == nil then
    raw = side('GET', key)
  end
  return parse(key, raw)
end

local function delete(record)
  replace(record.key, record.raw, record.version)
end

local function wake_waiters(record)
  if record.lease and band(record.lease.marks, Mark.AWAITED) ~= 0 then
    call('PUBLISH', channel('wake'), sub(record.key, NAME_AT))
    return Status.AWAITED
  end
  return 0
end

local function lists(record, index)
  for _, its in ipairs(record and record.indexes or {}) do
    if its == index then
      return true
    end
  end
  return false
end

local function unlink(index, name)
  if not is_unique(index) then
    side('ZREM', CONTROL .. index, name)
    grown = grown or {}
    grown[CONTROL .. index] = 0
  elseif side('GET', CONTROL .. index) == name then
    side('DEL', CONTROL .. index)
  end
end

-- Takes a record out of the index keys that its successor, if any, does not have, and ends its watch.
local function detach(record, successor)
  local name = sub(record.key, NAME_AT)
  if record.indexes then
    local kept = {}
    for _, index in ipairs(successor and successor.indexes or {}) do
      kept[index] = true
    end
    for _, index in ipairs(record.indexes) do
      if not kept[index] then
        unlink(index, name)
      end
    end
  end
  if band(record.flags, Flag.WATCHED) ~= 0 then
    side('DEL', CONTROL .. 'x:' .. name)
    side('ZREM', CONTROL .. 'due', name)
  end
end

local NOBODY = '\0\0\0\0\0\0\0\0'

local function tell_listeners(from, event, name, raw, old)
  old = band(roles, Role.OLD_VALUES) ~= 0 and old or ''
  call('PUBLISH', channel('events'), from .. pack('>BI4I4', event, #name, #raw) .. name .. raw .. old)
end

-- Reports an entry that goes because another took its unique key. The writer knows nothing of it,
-- so the event is nobody's, and reaches the writer's listeners too.
local function report_loser(record, index)
  if band(roles, Role.LISTENER) ~= 0 and is_live(record, index) then
    tell_listeners(NOBODY, Event.REMOVED, sub(record.key, NAME_AT), '', record.raw)
  end
end

-- Keeps a copy that outlives the entry, so that its expiry can be reported with its value.
local function watch(name, raw, life)
  if not slot_is_moving() then
    side('SET', CONTROL .. 'x:' .. name, raw, 'PX', life + Format.SHADOW_MILLIS)
    list_in(CONTROL .. 'due', name, life, Format.SHADOW_MILLIS)
  end
end

-- Ends the watch on an entry that is no longer live, and reports it unless it was cleared.
local function report_expiry(name)
  if side('ZREM', CONTROL .. 'due', name) == 1 then
    local shadow = CONTROL .. 'x:' .. name
    local copy = parse(shadow, side('GET', shadow))
    side('DEL', shadow)
    if copy.epoch == epoch then
      tell_listeners(NOBODY, Event.EXPIRED, name, '', copy.raw)
    end
  end
end

-- The journal scores recently changed keys with the time of the change. Its nameless member holds,
-- negated, the time since which it is complete.
local function journal(name, time)
  local key = CONTROL .. 'journal'
  local created = side('ZADD', key, 'NX', -last_write, '')
  if created == nil or (created == 1 and slot_is_moving()) then
    side('DEL', key)
    fence = math.max(fence, now)
  elseif side('ZADD', key, time, name) == 1 and side('ZCARD', key) > Format.JOURNAL_KEYS then
    local oldest = side('ZRANGE', key, 1, 1, 'WITHSCORES')
    side('ZREM', key, oldest[1])
    side('ZADD', key, 'LT', -oldest[2], '')
  end
  last_write, changed = math.max(last_write, time), true
  side('PEXPIRE', key, math.ceil((last_write - now) / 1000) + 60000)
end

-- Replaces `record` by `body`, or removes it if there is nothing to keep; either voids its lease.
-- A load is no change of the source, so it is not journalled. Returns a status and the version.
local function commit(record, live, is_load, flags, body, ttl, source)
  local key = record.key
  local valued = body and body ~= ''
  local watched = valued and band(roles, Role.EXPIRY) ~= 0
  local indexed = valued and band(flags, Flag.INDEXED) ~= 0

  if body then
    if ttl == Life.KEEP and (watched or indexed) then
      ttl = call('PTTL', key)
      ttl = ttl == -1 and Life.ETERNAL or math.max(ttl, 1)
    end
    watched = watched and ttl ~= Life.ETERNAL
    source = source or (record.epoch == epoch and record.source or nil)
    if source then
      flags, body = flags + Flag.SOURCED, source .. body
    end
    flags = watched and flags + Flag.WATCHED or flags
  end
  local status, version, raw = replace(key, record.raw, record.version, flags, body, ttl)
  if not raw then
    valued, watched, indexed = false, false, false
  end
  if valued and (common_indexes ~= caller_indexes or band(marks, Mark.USED) == 0) then
    -- The control record lists the indexes that every entry of this epoch was written with.
    local common = caller_indexes
    if band(marks, Mark.USED) ~= 0 then
      common = string.gsub(common_indexes, '[^,]+,', function(name)
        return string.find(',' .. caller_indexes, ',' .. name, 1, true) and name or ''
      end)
    end
    if common ~= common_indexes or band(marks, Mark.USED) == 0 then
      common_indexes, marks, changed = common, bit.bor(marks, Mark.USED), true
    end
  end

  if record.flags == 0 and not indexed and roles == 0 and journal_until <= now then
    return status, version
  end

  local name = sub(key, NAME_AT)
  local successor = (indexed or watched) and parse(key, raw) or nil
  detach(record, successor)
  if indexed then
    local claims = false
    for _, index in ipairs(successor.indexes) do
      local owner = link(index, name, ttl)
      if is_unique(index) and not (owner == name and live) then
        claims = true
        announce(Subject.INDEX, index)
        local loser = owner and owner ~= name and load(entry_key(owner))
        if loser and lists(loser, index) then
          report_loser(loser, index)
          commit(loser, false, true)
        end
      end
    end
    status = claims and status + Status.CLAIMS or status
  end
  if watched then
    watch(name, raw, math.max(ttl - (successor.grace or 0), 1))
  end
  if not is_load and journal_until > now then
    journal(name, now)
  end
  announce(Subject.KEY, name)
  if band(others_roles, Role.LISTENER) ~= 0 and (valued or live) then
    local event = not valued and Event.REMOVED or live and Event.UPDATED or Event.CREATED
    tell_listeners(caller, event, name, valued and raw or '', live and record.raw)
  elseif band(roles, Role.LISTENER) ~= 0 and (valued or live) then
    tell_listeners(caller, Event.ECHO, name, '')
  end
  return status + wake_waiters(record), version
end
