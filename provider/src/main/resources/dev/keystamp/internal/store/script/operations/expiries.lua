-- The operations of ExpiryOps.java.
--#use base: sub, band, CONTROL, NAME_AT, control
--#use batch: now
--#use storing: redis_is_full
--#use rules/bookkeeping: digits, side
--#use rules/sets: list_in
--#use rules/records: entry_key, life_left
--#use rules/lives: unwatch
--#use rules/events: watch, report_expiry
--#use rules/commit: current
--#use rules/leases: set_lease
--#use rules/dispatch: on_key, on_partition

function on_key.watch(record)
  local life = record.live and life_left(record) or Life.ETERNAL
  if life ~= Life.ETERNAL and not redis_is_full then
    record.flags = bit.bor(record.flags, Flag.WATCHED)
    watch(sub(record.key, NAME_AT), set_lease(record, record.lease, true), life)
  end
  return Status.APPLIED
end

function on_partition.reap()
  local step, millis = 64, digits(math.floor(now / 1000))
  local due = side('ZRANGEBYSCORE', CONTROL .. 'due', '-inf', millis, 'LIMIT', 0, step) or {}
  for _, name in ipairs(due) do
    local record = current(entry_key(name))
    local life = record.valued and record.epoch == control.epoch and life_left(record) or 0
    if life == 0 then
      report_expiry(name)
    elseif band(record.flags, Flag.WATCHED) == 0 then
      -- The entry was written again while nobody listened, so its expiry is no longer news.
      unwatch(name)
    else
      list_in(CONTROL .. 'due', name, life, Format.SHADOW_MILLIS)
    end
  end
  return #due == step and Status.MORE_DUE or Status.APPLIED
end
