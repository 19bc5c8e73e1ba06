-- Reads that one MGET cannot answer: of entries with index keys or a grace, by a unique index key,
-- with a sliding life, or with the life that is left. CheckedReads.java builds the call.
--
-- KEYS: the control record, then an entry or index key a read, then other keys that they may touch.
-- ARGV[1]: the schema, then for each read its options, and the life to set or Life.KEEP.
-- Reply: the control record, for the caller to check the history and the floor. Then for each read:
--   the record or nil; its life left if asked for; its name if looked up. It is empty if none of
--   the keys exists.
--#use base: call, try, read, sub, byte, band, CONTROL, NAME_AT, control
--#use short/records: is_plainly_live

local last = 1 + (#ARGV[1] - 4) / 9
local found = call('MGET', unpack(KEYS, 1, last))
for i = 2, last + 1 do
  if found[i] then
    break
  elseif i > last then
    return {} -- as all but one partition answer a look-up
  end
end

if found[1] and #found[1] >= Format.CONTROL and byte(found[1]) == Format.VERSION then
  control.epoch = read('>I8', found[1], 2)
end

local function rules()
  --#use rules/sets: tidy_sets
  --#use rules/records: parse, is_live, life_left
  --#use rules/lives: set_life

  local function check(key, raw, followed, options, life)
    local record, left = parse(key, raw), 0
    if not is_live(record, followed) then
      return record.epoch == control.epoch and band(record.flags, Flag.ABSENT) ~= 0 and raw, left
    elseif life ~= Life.KEEP and not record.fixed then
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

local reply, size, at, check_in_full, tidy, entries = { found[1] }, 1, 5, nil, nil, nil
for i = 2, last do
  local options, life
  options, life, at = read('>Bi8', ARGV[1], at)
  local key, raw, name, followed, left = KEYS[i], found[i], false, nil, nil
  local looked_up = band(options, Read.LOOK_UP) ~= 0
  if looked_up and raw then
    entries = entries or sub(CONTROL, 1, -2) .. ':'
    name, followed, key = raw, sub(key, NAME_AT), entries .. raw
    raw = try('GET', key)
    raw = type(raw) == 'string' and raw -- out of reach or of another type, it counts as lost
  end
  if raw and not (life == Life.KEEP and is_plainly_live(raw, followed)) then
    if not check_in_full then
      check_in_full, tidy = rules()
    end
    raw, left = check_in_full(key, raw, followed, options, life)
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
