-- The few steps that every write takes.
--#use base: call, try, pack, CONTROL, RECORD_HEADER, control
--#use batch: now, count, written, done

local stamps = {} -- the last version or token that this script gave to a key
for n = 2, done do
  stamps[KEYS[n]] = now
end
local redis_is_full = false

-- Returns false if Redis is full. Redis checks that only until a script's first write, so a forced
-- write goes after one that needs no memory, and this flag keeps later ones from slipping through.
local function set(force, ...)
  if redis_is_full and not force then
    return false
  end
  local answer = try('SET', ...)
  if answer and answer.err then
    if string.find(answer.err, 'OOM') then
      redis_is_full = true
      if not force then
        return false
      end
      call('PERSIST', CONTROL)
    end
    call('SET', ...)
  end
  return true
end

-- A deletion would end Redis's check for the rest of the batch. So this asks first, with a write
-- that changes nothing: it meets a control record, or leaves an empty one that counts as lost.
if count > 1 then
  set(false, CONTROL, '', 'NX')
end

-- Neighbouring writes mostly have the same life and header.
local last_life, life_text, last_flags, last_epoch, last_version, last_header

-- Writes a record and nothing else. Returns it, or nil if Redis is full.
local function store(key, flags, version, body, life, force)
  if version ~= last_version or flags ~= last_flags or control.epoch ~= last_epoch then
    last_flags, last_epoch, last_version = flags, control.epoch, version
    last_header = pack(RECORD_HEADER, Format.VERSION, flags, last_epoch, version)
  end
  local raw, stored = last_header .. body, nil
  if life == Life.ETERNAL then
    stored = set(force, key, raw)
  elseif life == Life.KEEP then
    stored = set(force, key, raw, 'KEEPTTL')
  else
    if life ~= last_life then
      last_life, life_text = life, string.format('%d', life)
    end
    stored = set(force, key, raw, 'PX', life_text)
  end
  if stored then
    written[key] = raw
    return raw
  end
end

-- A version or token: above the floor and all that the key has had, and not below the clock, so that
-- it needs no counter that could be lost.
local function next_stamp(key, above)
  local stamp = (stamps[key] or 0) + 1
  stamp = stamp > above and stamp or above + 1
  stamp = stamp > control.floor and stamp or control.floor + 1
  stamp = stamp > now and stamp or now
  stamps[key] = stamp
  return stamp
end

-- Stores a body under a new version. Without a body, or if Redis is full, deletes what is there.
local function replace(key, old, old_version, flags, body, life)
  local version = next_stamp(key, old_version)
  local raw = body and store(key, flags, version, body, life)
  if old and not raw then
    call('DEL', key)
    written[key] = false
  end
  return body and not raw and Status.FULL or Status.APPLIED, version, raw
end
