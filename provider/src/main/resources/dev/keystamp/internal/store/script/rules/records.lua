-- Reads records, and says which are live.
--#use base: call, read, sub, byte, band, CONTROL, NAME_AT, RECORD_HEADER, LEASE_FIELDS
--#use base: control, schema
--#use rules/bookkeeping: side

local function entry_key(name)
  return sub(CONTROL, 1, -2) .. ':' .. name
end

local function is_unique(index)
  local kind = byte(index)
  return kind == Format.UNIQUE or kind == Format.UNIQUE_IGNORING_CASE
end

local function parse_whole(key, raw)
  local format, flags, epoch, version, at = read(RECORD_HEADER, raw)
  local lease, source, its_schema, grace, fixed, indexes
  if band(flags, Flag.LEASED) ~= 0 then
    local kind, marks, holders, token, deadline
    kind, marks, holders, token, deadline, at = read(LEASE_FIELDS, raw, at)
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
    fixed, grace = grace >= 2 ^ 31, grace % 2 ^ 31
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
    key = key, raw = raw, flags = flags, epoch = epoch, version = version, lease = lease,
    source = source, body_at = body_at, schema = its_schema, grace = grace, indexes = indexes,
    fixed = fixed, valued = at <= #raw, live = false
  }
end

-- Whether the record has what a load found: a value, or that there is no such row.
local function was_loaded(record)
  return band(record.flags, Flag.LOADED + Flag.ABSENT) ~= 0
end

-- Bytes of another format, or cut short, give a record with no value and no epoch. An entry below
-- the floor is of no epoch either.
local function parse(key, raw)
  if raw then
    local whole, record = pcall(parse_whole, key, raw)
    if whole and record then
      if record.version <= control.floor and control.floor > 0 and (was_loaded(record)
          or record.valued and record.version <= control.written_floor) then
        record.epoch = -1
      end
      return record
    end
  end
  return { key = key, raw = raw, flags = 0, version = 0, live = false }
end

local function lists(record, index)
  local indexes = record.indexes
  for i = 1, indexes and #indexes or 0 do
    if indexes[i] == index then
      return true
    end
  end
  return false
end

-- Whether the record holds a value of this epoch and schema that all its index keys still list.
-- The caller may name an index key that it has just followed, which the record must then have, and
-- another epoch.
local function is_sound(record, followed, epoch)
  if not record.valued or record.epoch ~= (epoch or control.epoch)
      or (record.schema or 0) ~= schema then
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

local function is_live(record, followed, epoch)
  return is_sound(record, followed, epoch) and not (record.grace and life_left(record) == 0)
end
