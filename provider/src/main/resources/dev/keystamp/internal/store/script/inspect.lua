-- Shows records to a tool, with the verdict of the rules that every read uses. It changes nothing.
--
-- KEYS: the control record, then entries' keys.
-- ARGV[1]: a schema, which is not used: each record is judged as a JVM with its schema would.
-- ARGV[2]: '1' to send whole records.
-- Reply: the clock and the control record, for the caller to check the epoch and the floor. Then for
--   each key its state, size, schema, life left, and its record or only the header. The reply ends
--   early once the script has read so many bytes that other clients would wait.
--#use base: call, try, sub, byte, band, CONTROL, NAME_AT, control, schema, clock
--#use rules/records: parse, is_live, life_left

local MOST_BYTES = 4 * 1024 * 1024

local function state_of(record)
  schema, control.epoch = record.schema or 0, record.epoch
  if not record.epoch then
    return 'MISSING'
  elseif is_live(record) then
    return 'LIVE'
  elseif band(record.flags, Flag.ABSENT) ~= 0 then
    return 'ABSENT'
  elseif record.valued then
    return 'EXPIRED'
  end
  return record.lease and 'LEASED' or 'REMOVED'
end

local reply, bytes = { clock(), call('MGET', CONTROL)[1] }, 0
for i = 2, #KEYS do
  local raw = try('GET', KEYS[i])
  raw = type(raw) == 'string' and raw or ''
  local record = parse(KEYS[i], raw)
  -- Only a record can tell the key of which its name is a digest.
  local whole = ARGV[2] == '1' or byte(KEYS[i], NAME_AT) == Format.DIGESTED
  local shown = whole and raw or sub(raw, 1, Format.HEADER)
  reply[i + 1] = { state_of(record), #raw, record.schema or 0, life_left(record), shown }
  bytes = bytes + #raw
  if bytes > MOST_BYTES then
    break
  end
end
return reply
