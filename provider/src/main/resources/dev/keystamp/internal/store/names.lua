-- What every script starts with.
--
-- KEYS[1] is the partition's control record. All other keys of the partition share its hash tag,
-- and their names follow from its name. Times are microseconds of the server's clock; lives are
-- milliseconds. When a script is loaded, each #include is replaced by that file, and names such as
-- Flag.LEASED by Java's constants.

local call, try, pack, read = redis.call, redis.pcall, struct.pack, struct.unpack
local sub, byte, band = string.sub, string.byte, bit.band
local CONTROL = KEYS[1]
local NAME_AT = #CONTROL + 1
local epoch, schema, now

local function clock()
  if not now then
    local time = call('TIME')
    now = time[1] * 1000000 + time[2]
  end
  return now
end
