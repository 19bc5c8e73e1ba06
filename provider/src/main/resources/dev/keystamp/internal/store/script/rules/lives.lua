-- Keeps what belongs to an entry alive for as long as the entry.
--#use base: call, sub, band, CONTROL, NAME_AT
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/sets: list_in
--#use rules/records: is_unique

-- Makes an index key list the entry for as long as Redis keeps it. Tells whether a group has grown.
local function link(index, name, kept)
  if not is_unique(index) then
    return list_in(CONTROL .. index, name, kept, 0)
  elseif kept == Life.ETERNAL then
    side('SET', CONTROL .. index, name)
  else
    side('SET', CONTROL .. index, name, 'PX', digits(kept))
  end
end

-- Deletes the copy from which an entry's expiry would be reported.
local function unwatch(name)
  side('DEL', CONTROL .. 'x:' .. name)
  side('ZREM', CONTROL .. 'due', name)
end

-- Gives a live entry a new life.
local function set_life(record, life)
  local kept = life
  if life == Life.ETERNAL then
    call('PERSIST', record.key)
  else
    kept = life + (record.grace or 0)
    call('PEXPIRE', record.key, digits(kept))
  end
  local name = sub(record.key, NAME_AT)
  for _, index in ipairs(record.indexes or {}) do
    link(index, name, kept)
  end
  if band(record.flags, Flag.WATCHED) == 0 then
    return
  elseif life == Life.ETERNAL then
    unwatch(name)
  else
    side('PEXPIRE', CONTROL .. 'x:' .. name, digits(life + Format.SHADOW_MILLIS))
    if not slot_is_moving() or side('ZSCORE', CONTROL .. 'due', name) then
      list_in(CONTROL .. 'due', name, life, Format.SHADOW_MILLIS)
    end
  end
end
