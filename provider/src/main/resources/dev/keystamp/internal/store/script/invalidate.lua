-- Invalidates one key of one cache for a client that is no JVM. This is version 1 of the call.
--
-- KEYS: what the last answer named or, to begin with, the first partition's control record.
-- ARGV: the key's type (string, long, int, uuid or stored), and its text.
-- Reply: a list of keys, with which to call again. Or, when it is done, the milliseconds until no
--   near cache serves the old value.
--
-- It only finds the entry. ExportedScript.java appends the call, and passes in what JVMs run:
--   controls: the names of all control records.
--   sides: the bookkeeping keys that this server wants declared, with * for the entry's name.
--   plan: the plan of one removal.
--   brace: what stands for a closing brace in an entry's name.
--   inspect, write: the scripts of those names, as functions of their KEYS and ARGV.

local function invalidate(controls, sides, plan, brace, inspect, write)
  local function is_whole(text, limit)
    local sign, number = string.match(text, '^(-?)([1-9]%d*)$')
    return text == '0' or number and (#number < #limit or #number == #limit
      and (number < limit or number == limit and sign == '-'))
  end

  -- As KeyCodec writes keys of these types. Returns nil if the text does not suit the type.
  local function encode(kind, text)
    if kind == 'long' then
      return is_whole(text, '9223372036854775808') and text
    elseif kind == 'int' then
      return is_whole(text, '2147483648') and text .. 'i'
    elseif kind == 'uuid' then
      local shape = string.gsub(text, '%x', 'f')
      return shape == 'ffffffff-ffff-ffff-ffff-ffffffffffff' and '@' .. string.lower(text)
    elseif kind == 'string' and (text == '' or string.find(text, '^[%d+\039@#-]')) then
      local escapes = { ['\039'] = '%0027', ['%'] = '%0025' }
      return '\039' .. string.gsub(text, '[\039%%]', escapes) .. '\039'
    end
    return (kind == 'string' or kind == 'stored') and text ~= '' and text
  end

  -- As Layout.partitionOf. Lua's numbers have 53 bits, so it multiplies in 16-bit steps.
  local function partition_of(name)
    local crc = -1
    for i = 1, #name do
      crc = bit.bxor(crc, string.byte(name, i))
      for _ = 1, 8 do
        crc = bit.bxor(bit.rshift(crc, 1), bit.band(0xEDB88320, -bit.band(crc, 1)))
      end
    end
    crc = bit.bnot(crc) % 2 ^ 32
    local third = crc * 0x79B9 + math.floor((crc * 0x7F4A + math.floor(crc * 0x7C15 / 65536)) / 65536)
    local fourth = crc * 0x9E37 + math.floor(third / 65536)
    return math.floor((fourth % 65536 * 65536 + third % 65536) / 2) % #controls
  end

  -- The number of partitions that a control record names, if it names one.
  local function partitions_in(stored)
    if stored and #stored >= Format.CONTROL + Format.MEMBER then
      local at = Format.CONTROL + 1 + struct.unpack('>H', stored, Format.CONTROL - 1)
      return string.byte(stored, at) == Role.HISTORY
        and struct.unpack('>I8', stored, at + 9) - Format.FOR_GOOD
    end
  end

  local name = #ARGV == 2 and encode(ARGV[1], ARGV[2])
  if not name then
    return redis.error_reply('ERR Give a type (string, long, int, uuid or stored) and a key of it')
  elseif #controls[1] + #name > 4000 then
    return redis.error_reply('ERR This key is too long for the script. Use keystamp evict')
  end
  local count = KEYS[1] and partitions_in(redis.call('MGET', KEYS[1])[1])
  if count and count ~= #controls then
    return redis.error_reply('ERR The cache is now laid out otherwise. Export the script again')
  end

  local home = controls[partition_of(name) + 1]
  local spelt = string.gsub(name, '}', { ['}'] = brace })
  local keys = { home, string.sub(home, 1, -2) .. ':' .. spelt }

  -- A cluster must be told of the entry, in case its slot is moving. A name in which braces are
  -- spelt otherwise is no text, and a client would spoil it. Those servers hide their moves.
  local declared = { home }
  if spelt == name then
    declared[2] = keys[2]
    for i, side in ipairs(sides) do
      declared[2 + i] = home .. string.gsub(side, '%*', { ['*'] = name })
    end
  end
  if KEYS[1] ~= declared[1] or KEYS[2] ~= declared[2] then
    return declared
  end
  -- Listeners hear only of an entry that was live, which it is only under its own schema.
  local its_schema = inspect(keys, { plan, '0' })[3][3]
  local answer = write(keys, { struct.pack('>I4', its_schema) .. string.sub(plan, 5), '' })
  local holders = answer[#answer]
  return type(holders) == 'string' and holders ~= '' and Format.NEAR_LEASE_MILLIS or 0
end
