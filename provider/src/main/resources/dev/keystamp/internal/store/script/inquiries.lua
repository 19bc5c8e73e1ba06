-- Posts a question to all managers, or stores an answer. Inquiries.java builds the call.
--
-- KEYS[1]: the sorted set of questions, each scored with the second at which it ends. Or the key of
--   one answer.
-- ARGV: 'ask' or 'answer', the message, and its life in milliseconds.

local key, message, life = KEYS[1], ARGV[2], ARGV[3]

-- People ask when Redis is full. It refuses only a script's first write, and this needs no memory.
redis.call('PERSIST', key)
if ARGV[1] == 'answer' then
  redis.call('SET', key, message, 'PX', life)
else
  local now = tonumber(redis.call('TIME')[1])
  redis.call('ZREMRANGEBYSCORE', key, '-inf', string.format('%d', now)) -- their askers have died
  redis.call('ZADD', key, string.format('%d', now + math.ceil(life / 1000)), message)
  redis.call('PEXPIRE', key, life)
end
return {}
