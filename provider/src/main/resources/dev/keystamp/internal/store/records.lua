-- Reads records, and keeps their index keys in step.

local grown = nil -- sorted sets that gained or lost members, with how long each outlives its last

-- Runs a command on a bookkeeping key. Such a key may be out of reach while a slot is moving, and
-- a full Redis may refuse to write it. It then counts as lost, which costs a miss, and this returns
-- nil. A key of the wrong type is deleted, or it would stay in the way for good.
local function side(...)
  local reply = try(...)
  if type(reply) == 'table' and reply.err then
    if string.find(reply.err, 'non local key') or string.find(reply.err, 'during rehashing')
        or string.find(reply.err, 'OOM ') then
      return nil
    elseif string.find(reply.err, 'WRONGTYPE') then
      call('UNLINK', (select(2, ...)))
    end
    return call(...)
  end
  return reply
end

-- While a slot is moving, its new node must not make a key that the old one may still have: Redis
-- could then not move it. A command with a key that is nowhere fails on both nodes until the end.
local moving = nil
local function slot_is_moving()
  if moving == nil then
    moving = side('MGET', CONTROL, CONTROL .. 'nowhere') == nil
  end
  return moving
end

local function entry_key(name)
  return sub(CONTROL, 1, -2) .. ':' .. name
end

local function is_unique(index)
  local kind = byte(index)
  return kind == 117 or kind == 85 -- 'u', or 'U' where case is ignored
end

local function parse_whole(key, raw)
  local format, flags, its_epoch, version, at = read('>BBI8I8', raw)
  local lease, source, its_schema, grace, indexes
  if band(flags, Flag.LEASED) ~= 0 then
    local kind, marks, holders, token, deadline
    kind, marks, holders, token, deadline, at = read('>BBHI8I8', raw, at)
    lease = { kind = kind, marks = marks, count = holders, token = token, deadline = deadline }
  end
  if band(flags, Flag.SOURCED) ~= 0 then
    source, at = read('c8', raw, at)
  end
  local body_at = at
  if band(flags, Flag.SCHEMA) ~= 0 then
    its_schema, at = read('>I4', raw, at)
  end
  if band(flags, Flag.GRACED) ~= 0 then
    grace, at = read('>I4', raw, at)
  end
  if band(flags, Flag.INDEXED) ~= 0 then
    local number, first
    number, first, at = read('>HHc0', raw, at)
    indexes = { first }
    for i = 2, number do
      indexes[i], at = read('>Hc0', raw, at)
    end
  end
  return format == Format.VERSION and version < 2 ^ 53 and { -- Lua cannot count above that
    key = key, raw = raw, flags = flags, epoch = its_epoch, version = version, lease = lease,
    source = source, body_at = body_at, schema = its_schema, grace = grace, indexes = indexes,
    valued = at <= #raw
  }
end

-- Bytes of another format, or cut short, give a record with no value and no epoch.
local function parse(key, raw)
  if raw then
    local whole, record = pcall(parse_whole, key, raw)
    if whole and record then
      return record
    end
  end
  return { key = key, raw = raw, flags = 0, version = 0 }
end

-- Whether the record holds a value of this epoch and schema that all its index keys still list.
-- The caller may name an index key that it has just followed, which the record must then have, and
-- another epoch.
local function is_sound(record, followed, of_epoch)
  if not record.valued or record.epoch ~= (of_epoch or epoch) or (record.schema or 0) ~= schema then
    return false
  end
  local indexes, listed = record.indexes, not followed
  if indexes then
    local name = sub(record.key, NAME_AT)
    for i = 1, #indexes do
      local index = indexes[i]
      if index == followed then
        listed = true
      elseif is_unique(index) then
        if side('GET', CONTROL .. index) ~= name then
          return false
        end
      elseif not side('ZSCORE', CONTROL .. index, name) then
        return false
      end
    end
  end
  return listed
end

-- What is left of the entry's life. The grace, in which it may cover a failed load, is not life.
local function life_left(record)
  local left = call('PTTL', record.key)
  if left == -1 then
    return Life.ETERNAL
  end
  return math.max(left - (record.grace or 0), 0)
end

local function is_live(record, followed, of_epoch)
  return is_sound(record, followed, of_epoch) and not (record.grace and life_left(record) == 0)
end

local function list_in(set, name, ttl, outlive)
  side('ZADD', set, ttl == Life.ETERNAL and 'inf' or math.floor(clock() / 1000) + ttl + 1, name)
  grown = grown or {}
  grown[set] = outlive
end

-- Makes an index key list the entry for as long as it lives. Returns a unique key's former owner.
local function link(index, name, ttl)
  if not is_unique(index) then
    list_in(CONTROL .. index, name, ttl, 0)
  elseif ttl == Life.ETERNAL then
    return side('SET', CONTROL .. index, name, 'GET')
  else
    return side('SET', CONTROL .. index, name, 'PX', ttl, 'GET')
  end
end

-- Gives a live entry, and all that belongs to it, a new life.
local function set_life(record, life)
  local ttl = life
  if life == Life.ETERNAL then
    call('PERSIST', record.key)
  else
    ttl = life + (record.grace or 0)
    call('PEXPIRE', record.key, ttl)
  end
  local name = sub(record.key, NAME_AT)
  for _, index in ipairs(record.indexes or {}) do
    link(index, name, ttl)
  end
  if band(record.flags, Flag.WATCHED) ~= 0 then
    if life == Life.ETERNAL then
      side('DEL', CONTROL .. 'x:' .. name)
      side('ZREM', CONTROL .. 'due', name)
    else
      side('PEXPIRE', CONTROL .. 'x:' .. name, life + Format.SHADOW_MILLIS)
      if not slot_is_moving() or side('ZSCORE', CONTROL .. 'due', name) then
        list_in(CONTROL .. 'due', name, life, Format.SHADOW_MILLIS)
      end
    end
  end
end

-- A sorted set sheds expired members faster than a script can add any, and dies with its last one.
local function tidy_sets()
  if not grown then
    return
  end
  for set, outlive in pairs(grown) do
    local before = math.floor(clock() / 1000) - outlive
    local expired = side('ZRANGEBYSCORE', set, '-inf', before, 'LIMIT', 0, 512)
    if expired and expired[1] then
      side('ZREM', set, unpack(expired))
    end
    local last = side('ZRANGE', set, -1, -1, 'WITHSCORES')
    if last and last[2] == 'inf' then
      side('PERSIST', set)
    elseif last and last[2] then
      side('PEXPIREAT', set, last[2] + outlive)
    end
  end
end
