-- Opens a script that writes, and holds the few steps that every write takes.
--
-- KEYS: the control record, one key an operation, then the index keys that they will write.
-- ARGV[1]: the caller's id, the time after which it has given up, for how long it wants the
--   journal kept (or 0), its schema, its database, the number of operations, and the names of its
--   indexes. Then the operations' fields, each set with the number of operations that share it.
-- ARGV[2] onwards: one body an operation.
-- Reply: the clock. Then a status an operation, followed by its stamp unless that is the clock, and
--   by a record if it shows one. Last, if the control record was read in full, the last sequence
--   number and the holders that must acknowledge it.

local plan = ARGV[1]
local caller, too_late, journal_for, database, count, caller_indexes, plan_at
caller, too_late, journal_for, schema, database, count, caller_indexes, plan_at =
  read('>c8I8I8I4I4HHc0', plan)
if clock() > too_late then
  return { now }
end

local fetched = call('MGET', unpack(KEYS, 1, count + 1))
local reply, size = { now, 0 }, 1
local written = {} -- records that this script has changed, false where deleted
local stamps = {} -- the last version or token that it gave to a key
local full = false

-- Returns false if Redis is full. Redis checks that only until a script's first write, so a forced
-- write goes after one that needs no memory, and `full` keeps later ones from slipping through.
local function set(force, ...)
  if full and not force then
    return false
  end
  local answer = try('SET', ...)
  if answer and answer.err then
    if string.find(answer.err, 'OOM') then
      full = true
      if not force then
        return false
      end
      call('PERSIST', KEYS[1])
    end
    call('SET', ...)
  end
  return true
end

if count > 1 then
  set(false, CONTROL, '', 'NX')
end

-- Redis formats a number slowly, and neighbouring writes mostly have the same life and version.
local last_ttl, ttl_text, last_flags, last_version, header

-- Writes a record and nothing else. Returns it, or nil if Redis is full.
local function store(key, flags, version, body, ttl, force)
  if version ~= last_version or flags ~= last_flags then
    last_flags, last_version = flags, version
    header = pack('>BBI8I8', Format.VERSION, flags, epoch, version)
  end
  local raw, stored = header .. body, nil
  if ttl == Life.ETERNAL then
    stored = set(force, key, raw)
  elseif ttl == Life.KEEP then
    stored = set(force, key, raw, 'KEEPTTL')
  else
    if ttl ~= last_ttl then
      last_ttl, ttl_text = ttl, string.format('%d', ttl)
    end
    stored = set(force, key, raw, 'PX', ttl_text)
  end
  if stored then
    written[key] = raw
    return raw
  end
end

-- A version or token: above all that the key has had and not below the clock, so that it needs no
-- counter that could be lost.
local function next_stamp(key, above)
  local stamp = (stamps[key] or 0) + 1
  stamp = stamp > above and stamp or above + 1
  stamp = stamp > now and stamp or now
  stamps[key] = stamp
  return stamp
end

-- Stores a body under a new version. Without a body, or if Redis is full, deletes what is there.
local function replace(key, old, old_version, flags, body, ttl)
  local version = next_stamp(key, old_version)
  local raw = body and store(key, flags, version, body, ttl)
  if old and not raw then
    call('DEL', key)
    written[key] = false
  end
  return body and not raw and Status.FULL or Status.APPLIED, version, raw
end

local function report(status, stamp, shown)
  local status_at = size + 1
  size, reply[status_at] = status_at, status
  if stamp ~= now then
    size, status = size + 1, status + Follows.STAMP
    reply[size], reply[status_at] = stamp or 0, status
  end
  if shown then
    size = size + 1
    reply[size], reply[status_at] = shown, status + Follows.RECORD
  end
end

local function read_fields(op)
  local repeats
  repeats, op.code, op.options, op.flags, op.ttl, op.update_ttl, op.stamp, op.second_stamp,
    op.source, plan_at = read('>HBBBi8i8I8I8c8', plan, plan_at)
  return repeats
end

local op = {
  code = 0, options = 0, flags = 0, ttl = 0, update_ttl = 0, stamp = 0, second_stamp = 0, source = ''
}
