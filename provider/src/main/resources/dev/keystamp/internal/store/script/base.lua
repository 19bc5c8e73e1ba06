-- What every script starts with. Scripts.java says how the parts are put together.
--
-- KEYS[1] is the partition's control record. All other keys of the partition share its hash tag,
-- and their names follow from its name. Times are microseconds of the server's clock; lives are
-- milliseconds.

local call, try, pack, read = redis.call, redis.pcall, struct.pack, struct.unpack
local sub, byte, band = string.sub, string.byte, bit.band
local CONTROL = KEYS[1]
local NAME_AT = #CONTROL + 1

-- The stored format, as docs/internals/stored-format.md gives it.
local RECORD_HEADER = '>BBI8I8' -- format, flags, epoch, version
local LEASE_FIELDS = '>BBHI8I8' -- kind, marks, count, token, deadline
-- Format, epoch, marks, fence, sequence, last write, journal until, indexes.
local CONTROL_FIELDS = '>BI8BI8I8I8I8Hc0'
local MEMBER_FIELDS = '>Bc8I8' -- role, id, deadline
local FLOOR_FIELDS = '>BI8I8' -- role, written by, and loaded by, counted from Format.FOR_GOOD
local NO_HISTORY = '\0\0\0\0\0\0\0\0'

-- The partition's state, as far as short paths need it: rules/control fills in the rest. Every
-- entry's version counts above the floor.
local control = { epoch = false, history = false, floor = 0, fence = 0, last_write = 0, roles = 0 }

-- The hash of the caller's schema, which every plan starts with. Other schemas' entries are dead.
local schema = read('>I4', ARGV[1])

local time
local function clock()
  if not time then
    local parts = call('TIME')
    time = parts[1] * 1000000 + parts[2]
  end
  return time
end
