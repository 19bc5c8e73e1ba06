-- Tries what the other scripts need of a server, and returns a line for each thing that it lacks.
-- It uses no other part, since those take all of it for granted.
--
-- KEYS[1]: a key that does not exist, with a hash tag. ARGV[1]: the number of the database.

local lacks = {}

-- Returns the error that a command gives, if any.
local function error_of(...)
  local answer = redis.pcall(...)
  return type(answer) == 'table' and answer.err
end

local function need(what, ...)
  local refusal = error_of(...)
  -- While a slot is moving, its keys may be out of reach on any server.
  if refusal and not string.find(refusal, 'non local key')
      and not string.find(refusal, 'during rehashing') then
    lacks[#lacks + 1] = what .. ' (' .. refusal .. ')'
  end
end

if not pcall(function() return struct.pack('>I8', bit.band(unpack({ 1, 1 }))) end) then
  lacks[1] = 'Lua 5.1 with the libraries struct and bit'
end
need('TIME in scripts', 'TIME')
need('PUBLISH in scripts', 'PUBLISH', KEYS[1], '')
need('keys in scripts that share the hash tag of the declared ones', 'MGET', KEYS[1] .. 'undeclared')

-- If SELECT does nothing, JVMs with different databases share entries but not channels.
if ARGV[1] ~= '0' and not error_of('SET', KEYS[1], '', 'PX', '1000') then
  if not error_of('SELECT', '0') then
    if redis.call('MGET', KEYS[1])[1] then
      lacks[#lacks + 1] = 'database ' .. ARGV[1] .. ' (SELECT stays in database 0)'
    end
    redis.call('SELECT', ARGV[1])
  end
  redis.call('DEL', KEYS[1])
end
return lacks
