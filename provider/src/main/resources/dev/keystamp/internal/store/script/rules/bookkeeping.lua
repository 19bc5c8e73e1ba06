-- Commands on the keys beside the entries, any of which may be lost at the price of a miss.
--#use base: call, try, CONTROL, clock

-- Redis formats a number slowly, and 7.2.0 to 7.2.4 write a round one as 1e+8.
local function digits(number)
  return string.format('%d', number)
end

-- Runs a command on a bookkeeping key. Such a key may be out of reach while a slot is moving, and
-- a full Redis may refuse to write it. It then counts as lost, and this returns nil. A key of the
-- wrong type is deleted, or it would stay in the way for good.
local function side(...)
  local answer = try(...)
  if type(answer) == 'table' and answer.err then
    if string.find(answer.err, 'non local key') or string.find(answer.err, 'during rehashing')
        or string.find(answer.err, 'OOM ') then
      return nil
    elseif string.find(answer.err, 'WRONGTYPE') then
      call('UNLINK', (select(2, ...)))
    end
    return call(...)
  end
  return answer
end

-- While a slot is moving, its new node must not make a key that the old one may still have: Redis
-- could then not move it. A command with a key that is nowhere fails on both nodes until the end.
local moving = nil
local function slot_is_moving()
  if moving == nil then
    moving = side('MGET', CONTROL, CONTROL .. 'nowhere') == nil
  end
  return moving
end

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
