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

--#include records

local control, plan, reply, size = found[1], ARGV[1], {}, 0
if control and #control >= Format.CONTROL and byte(control) == Format.VERSION then
  epoch = read('>I8', control, 2)
end
local at
schema, at = read('>I4', plan)

for i = 2, #KEYS do
  local options, life
  options, life, at = read('>Bi8', plan, at)
  local key, raw, name, followed = KEYS[i], found[i], false, nil
  local looked_up = band(options, Read.LOOK_UP) ~= 0
  if looked_up and raw then
    name, followed = raw, sub(key, NAME_AT)
    key = entry_key(name)
    raw = side('GET', key)
  end

  local result, left = false, 0
  local record = raw and parse(key, raw)
  if record and is_live(record, followed) then
    result = band(options, Read.NO_VALUE) ~= 0 and sub(raw, 1, Format.HEADER) or raw
    if life ~= Life.KEEP then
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
  elseif record and record.epoch == epoch and band(record.flags, Flag.ABSENT) ~= 0 then
    result = raw
  end

  size = size + 1
  reply[size] = result
  if band(options, Read.LIFE) ~= 0 then
    size = size + 1
    reply[size] = left
  end
  if looked_up then
    size = size + 1
    reply[size] = name
  end
end

if grown then
  tidy_sets()
end
return reply
