-- Tells listeners of changes and expiries.
--#use base: call, pack, byte, band, CONTROL, control
--#use rules/bookkeeping: digits, side, slot_is_moving
--#use rules/sets: list_in
--#use rules/control: NOBODY, channel
--#use rules/records: parse
--#use rules/lives: unwatch

local function tell_listeners(writer, event, name, raw, old)
  -- Only a record can tell listeners the key of which its name is a digest.
  old = (band(control.roles, Role.OLD_VALUES) ~= 0 or byte(name) == Format.DIGESTED) and old or ''
  call('PUBLISH', channel(Channel.EVENTS),
    writer .. pack('>BI4I4', event, #name, #raw) .. name .. raw .. old)
end

-- Keeps a copy that outlives the entry, so that its expiry can be reported with its value.
local function watch(name, raw, life)
  if not slot_is_moving() then
    side('SET', CONTROL .. 'x:' .. name, raw, 'PX', digits(life + Format.SHADOW_MILLIS))
    list_in(CONTROL .. 'due', name, life, Format.SHADOW_MILLIS)
  end
end

-- Ends the watch on an entry that is no longer live, and reports it unless it was cleared.
local function report_expiry(name)
  if side('ZSCORE', CONTROL .. 'due', name) then
    local copy = parse(name, side('GET', CONTROL .. 'x:' .. name))
    unwatch(name)
    if copy.epoch == control.epoch then
      tell_listeners(NOBODY, Event.EXPIRED, name, '', copy.raw)
    end
  end
end
