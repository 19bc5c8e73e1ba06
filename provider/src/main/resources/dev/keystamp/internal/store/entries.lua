-- Operations on single keys. Op.java says what each one does.
--
-- Lua builds every function anew on each call, and for all the rules that costs more than a write
-- does. So they are built only once something needs them. Nothing does while a partition has no
-- members and no journal, and a plain write or lock meets a record that is just a header and a
-- value.

--#include names
--#include batch

local function holds(code, live, version, stamp)
  if code == Op.WRITE_IF_ABSENT then
    return not live or version == stamp
  elseif code == Op.WRITE_IF_PRESENT then
    return live
  elseif code == Op.WRITE_IF_VERSION then
    return live and version == stamp
  end
  return true
end

local function rules()
  --#include records
  --#include control
  --#include commit
  --#include leases
  --#include operations
end

local apply, finish
local control, quiet = fetched[1], false
if control and #control == Format.CONTROL + #caller_indexes and journal_for == 0 then
  local format, marks, journal_until, _
  format, epoch, marks, _, _, _, journal_until = read('>BI8BI8I8I8I8', control)
  quiet = format == Format.VERSION and band(marks, Mark.USED) ~= 0 and journal_until <= now
    and sub(control, Format.CONTROL + 1) == caller_indexes
end
if not quiet then
  apply, finish = rules()
end

-- Returns nothing unless the record is plain, or has only the caller's lock, which nobody awaits.
local function apply_plainly(key, raw, body, code)
  local kind, its_epoch, version, value_at = Format.VERSION * 256, 0, 0, Format.HEADER + 1
  if raw then
    if #raw < value_at then
      return
    end
    kind, its_epoch, version = read('>HI8I8', raw)
  end
  local flags, live, status, stamp = kind - Format.VERSION * 256, its_epoch == epoch, Status.APPLIED, 0
  if code == Op.WRITE_LOCKED or code == Op.RELEASE then
    local own = pack('>BBHI8', Lease.LOCK, 0, 0, op.stamp)
    if sub(raw or '', value_at, value_at + #own - 1) ~= own or #raw < value_at + Format.LEASE then
      return
    end
    flags, value_at = flags - Flag.LEASED, value_at + Format.LEASE
  end
  if flags ~= 0 and flags ~= Flag.LOADED or version >= 2 ^ 53 or code > Op.WRITE_IF_VERSION and not live then
    return
  elseif code == Op.LOCK then
    stamp = next_stamp(key, version)
    local lease = pack('>BBHI8I8', Lease.LOCK, 0, 0, stamp, now + op.ttl * 1000)
    store(key, flags + Flag.LEASED, version, lease .. sub(raw, value_at), Life.KEEP, true)
  elseif code == Op.RELEASE then
    store(key, flags, version, sub(raw, value_at), Life.KEEP, true)
  elseif code == Op.TOUCH then
    if version == op.stamp then
      call('PEXPIRE', key, op.ttl)
    end
  elseif code == Op.WRITE or holds(code, live, version, op.stamp) then
    status, stamp = replace(key, raw, version, 0, body ~= '' and body, live and op.update_ttl or op.ttl)
  else
    status = Status.REFUSED
  end
  if live then
    return status + Status.EXISTED, stamp, op.options == Option.RECORD and raw
  end
  return status, stamp
end

local i = 2
while i <= count + 1 do
  local last = i + read_fields(op) - 1
  local code = op.code
  local plain = quiet and op.flags == 0 and schema == 0
    and (code <= Op.WRITE_IF_VERSION or code == Op.LOCK or code == Op.WRITE_LOCKED
      or code == Op.RELEASE and op.ttl == Life.KEEP or code == Op.TOUCH and op.ttl > 0)
  for n = i, last do
    local key, status, stamp, shown = KEYS[n], nil, nil, nil
    local raw = written[key]
    if raw == nil then
      raw = fetched[n]
    end
    if plain then
      status, stamp, shown = apply_plainly(key, raw, ARGV[n], code)
    end
    if not status then
      if not apply then
        apply, finish = rules()
      end
      status, stamp, shown = apply(key, raw, ARGV[n])
    end
    report(status, stamp, shown)
  end
  i = last + 1
end

if finish then
  finish()
end
return reply
