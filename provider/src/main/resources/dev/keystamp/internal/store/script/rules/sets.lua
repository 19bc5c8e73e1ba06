-- The sorted sets that list entries by the end of their lives: groups, and expiries that are due.
--#use base: clock
--#use rules/bookkeeping: digits, side

local changed_sets = nil -- with how many milliseconds each outlives its last member

local function note_changed_set(key, outlive)
  changed_sets = changed_sets or {}
  changed_sets[key] = outlive
end

-- Lists a name in a sorted set, scored with the millisecond at which its life ends. Tells whether
-- it is new there.
local function list_in(key, name, life, outlive)
  local ends = life == Life.ETERNAL and 'inf' or digits(math.floor(clock() / 1000) + life + 1)
  note_changed_set(key, outlive)
  return side('ZADD', key, ends, name) == 1
end

-- A sorted set sheds expired members faster than a script can add any, and dies with its last one.
local function tidy_sets()
  if not changed_sets then
    return
  end
  for key, outlive in pairs(changed_sets) do
    local before = digits(math.floor(clock() / 1000) - outlive)
    local expired = side('ZRANGEBYSCORE', key, '-inf', before, 'LIMIT', '0', '512')
    if expired and expired[1] then
      side('ZREM', key, unpack(expired))
    end
    local last = side('ZRANGE', key, '-1', '-1', 'WITHSCORES')
    if last and last[2] == 'inf' then
      side('PERSIST', key)
    elseif last and last[2] then
      side('PEXPIREAT', key, digits(last[2] + outlive))
    end
  end
end
