-- The functions of FeedRecords.java.
--
-- KEYS: the leader's lease, the proof, the cover, the set of wishes, and one wish.
-- ARGV: the function, that wish's name, and the function's operands.
--
-- A function that writes begins with a command that needs no memory. After that, a full Redis lets
-- the script go on, so that it does not stop every followed cache.
local LEAD, PROOF, COVER, WISHES, WISH = unpack(KEYS)
local call, name = redis.call, ARGV[2]
local time = call('TIME')
local now = string.format('%s%06d', time[1], time[2])
local millis = time[1] * 1000 + math.floor(time[2] / 1000)
local on = {}

function on.state(known)
  local proof = call('GET', PROOF) or ''
  local has = known and string.match(proof, '^%S*') == known
  return { now, proof, not has and call('GET', COVER) or '' }
end

function on.watch(text, known, life)
  call('ZREMRANGEBYSCORE', WISHES, '-inf', millis)
  if call('PEXPIRE', WISH, life) == 0 then
    if text == '' then
      return {}
    end
    call('SET', WISH, text, 'PX', life)
  end
  call('ZADD', WISHES, millis + life, name)
  call('PEXPIRE', WISHES, life)
  return on.state(known)
end

function on.wishes()
  local names = call('ZRANGEBYSCORE', WISHES, millis, '+inf')
  table.insert(names, 1, now)
  return names
end

function on.wish()
  return { call('GET', WISH) or '' }
end

function on.lead(token, lease)
  if (call('GET', LEAD) or token) ~= token then
    return {}
  end
  call('DEL', LEAD)
  call('SET', LEAD, token, 'PX', lease)
  return { token }
end

function on.resign(token)
  if call('GET', LEAD) == token then
    call('DEL', LEAD)
  end
  return {}
end

-- A lease that has run out and that nobody has taken still counts: a successor's first proof would
-- have replaced the former one.
function on.publish(token, former, proof, cover, life)
  local found = call('GET', PROOF) or ''
  if (call('GET', LEAD) or token) ~= token or (found ~= former and found ~= proof) then
    return {}
  elseif call('PEXPIRE', COVER, life) == 0 and cover == '' then
    return {}
  elseif cover ~= '' then
    call('SET', COVER, cover, 'PX', life)
  end
  call('SET', PROOF, proof, 'PX', life)
  return { token }
end

return on[ARGV[1]](unpack(ARGV, 3))
