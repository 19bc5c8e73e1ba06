-- Operations on single keys. Op.java says what each one does.
--
-- Lua builds every function anew on each call, and for all the rules that costs more than a write
-- does. So they are built only once something needs them. Nothing does while a partition has no
-- members and no journal, and a plain write meets a record that is just a header and a value.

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

local i = 2
while i <= count + 1 do
  local last = i + read_fields(op) - 1
  local code, shows = op.code, band(op.options, Option.RECORD) ~= 0
  local plain = quiet and op.flags == 0 and schema == 0
    and (code <= Op.WRITE_IF_VERSION or code == Op.TOUCH and op.ttl > 0)
  for n = i, last do
    local key, body = KEYS[n], ARGV[n]
    local raw = written[key]
    if raw == nil then
      raw = fetched[n]
    end
    local kind, its_epoch, version = raw and 0 or Format.VERSION * 256, 0, 0
    if plain and raw and #raw > Format.HEADER then
      kind, its_epoch, version = read('>HI8I8', raw)
    end

    local status, stamp, shown
    if plain and kind - band(kind, Flag.LOADED) == Format.VERSION * 256 and version < 2 ^ 53 then
      local live = its_epoch == epoch
      status = Status.REFUSED
      if code == Op.TOUCH then
        status = Status.APPLIED
        if live and version == op.stamp then
          call('PEXPIRE', key, op.ttl)
        end
      elseif code == Op.WRITE or holds(code, live, version, op.stamp) then
        status, stamp = replace(key, raw, version, 0, body ~= '' and body, live and op.update_ttl or op.ttl)
      end
      if live then
        status, shown = status + Status.EXISTED, shows and raw
      end
    else
      if not apply then
        apply, finish = rules()
      end
      status, stamp, shown = apply(key, raw, body)
    end
    reply[3 * n - 2], reply[3 * n - 1], reply[3 * n] = status, stamp or 0, shown or false
  end
  i = last + 1
end

if finish then
  finish()
end
return reply
