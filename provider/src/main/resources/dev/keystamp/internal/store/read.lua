-- Reads that one MGET cannot answer: of entries with index keys or a grace, by a unique index key,
-- with a sliding life, or with the life that is left.
--
-- KEYS: the control record, then an entry or index key a read.
-- ARGV[1]: the schema, then 9 bytes a read: options, and the life to set or Life.KEEP.
-- Reply, for each read: the record or nil; its life left if asked for; its name if looked up.
-- It is empty if none of the keys exists.

--#include names

local found = call('MGET', unpack(KEYS))
for i = 2, #KEYS + 1 do
  if found[i] then
    break
  elseif i > #KEYS then
    return {} -- as all but one partition answer a look-up, and before any function is built
  end
end

local control, plan, reply, size = found[1], ARGV[1], {}, 0
if control and #control >= Format.CONTROL and byte(control) == Format.VERSION then
  epoch = read('>I8', control, 2)
end
local at
schema, at = read('>I4', plan)

-- As in entries.lua, the rules are built only once a read needs them.
local function rules()
  --#include records

  local function check(key, raw, followed, options, life)
    local record, left = parse(key, raw), 0
    if not is_live(record, followed) then
      return record.epoch == epoch and band(record.flags, Flag.ABSENT) ~= 0 and raw, left
    elseif life ~= Life.KEEP then
      if band(options, Read.ONLY_LONGER) ~= 0 then
        left = life_left(record)
      end
      if left ~= Life.ETERNAL and (left < life or life == Life.ETERNAL) then
        set_life(record, life)
        left = life
      end
    elseif band(options, Read.LIFE) ~= 0 then
      left = life_left(record)
    end
    return raw, left
  end

  return check, tidy_sets
end

-- A record of this epoch needs no further check if it has no fields, or only the index key that
-- led to it.
local function is_plainly_live(raw, followed)
  local value_at = followed and Format.HEADER + 5 + #followed or Format.HEADER + 1
  if #raw < value_at or schema ~= 0 then
    return false
  elseif not followed then
    local format, flags, its_epoch = read('>BBI8', raw)
    return format == Format.VERSION and its_epoch == epoch and (flags == 0 or flags == Flag.LOADED)
  else
    local format, flags, its_epoch, _, number, length = read('>BBI8I8HH', raw)
    return format == Format.VERSION and its_epoch == epoch and number == 1 and length == #followed
      and (flags == Flag.INDEXED or flags == Flag.INDEXED + Flag.LOADED)
      and sub(raw, Format.HEADER + 5, value_at - 1) == followed
  end
end

local check, tidy, entries
for i = 2, #KEYS do
  local options, life
  options, life, at = read('>Bi8', plan, at)
  local key, raw, name, followed, left = KEYS[i], found[i], false, nil, nil
  local looked_up = band(options, Read.LOOK_UP) ~= 0
  if looked_up and raw then
    entries = entries or sub(CONTROL, 1, -2) .. ':'
    name, followed, key = raw, sub(key, NAME_AT), entries .. raw
    raw = try('GET', key)
    raw = type(raw) == 'string' and raw -- out of reach or of another type, it counts as lost
  end
  if raw and not (life == Life.KEEP and is_plainly_live(raw, followed)) then
    if not check then
      check, tidy = rules()
    end
    raw, left = check(key, raw, followed, options, life)
  end

  size = size + 1
  reply[size] = raw and band(options, Read.NO_VALUE) ~= 0 and sub(raw, 1, Format.HEADER) or raw
  if band(options, Read.LIFE) ~= 0 then
    size = size + 1
    reply[size] = left or raw and call('PTTL', key) or 0 -- its -1 is Life.ETERNAL
  end
  if looked_up then
    size = size + 1
    reply[size] = name
  end
end

if tidy then
  tidy()
end
return reply
