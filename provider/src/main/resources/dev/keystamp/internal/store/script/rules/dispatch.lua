-- Calls the function that an operation names.
--
-- A function in `on_key` takes the key's record, the content, and its operands. It returns a status,
-- a stamp and, to overrule the operation, whether to show the record. One in `on_partition` takes
-- the body and its operands, and returns a status and a stamp. An operand that is true is 1.
--#use base: sub, band, NAME_AT, control
--#use rules/sets: tidy_sets
--#use rules/records: parse, is_live
--#use rules/shedding: shed_grown_sets
--#use rules/events: report_expiry

local on_key, on_partition = {}, {}

local function apply(name, key, raw, content, shows, ...)
  if on_partition[name] then
    return on_partition[name](content.body, ...)
  end
  local record = parse(key, raw)
  local live = is_live(record)
  record.live = live
  if not live and band(control.roles, Role.EXPIRY) ~= 0
      and not (record.valued and not record.grace) then
    report_expiry(sub(key, NAME_AT))
  end
  local status, stamp, shown = on_key[name](record, content, ...)
  if shown == nil then
    shown = live and shows
  end
  return live and status + Status.EXISTED or status, stamp, shown and raw
end

local function tidy()
  shed_grown_sets()
  tidy_sets()
end
