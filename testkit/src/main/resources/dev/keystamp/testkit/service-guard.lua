-- The body of a function that returns a stand-in for `redis`. ServiceRules joins these lines into
-- one, so a comment must start in the first column.
--
-- real: the server's own `redis`.
-- denied, all_keys, no_keys: sets of commands that are refused, that take only keys, and that take
--   none. Any other command has one key, in front.
-- max_key: the longest key, or false.
-- greedy: whether all keys must have the greedy hash tag of the first declared one.
-- declared_only: whether all keys must be declared.
-- uncounted: whether PUBLISH answers 0.

local function tag_of(key)
  return string.match(key, '^.*{(.*)}') or key
end

local home = greedy and KEYS[1] and tag_of(KEYS[1])
local declared = {}
for _, key in ipairs(KEYS) do
  declared[key] = true
end

local function refusal(name, ...)
  local command = string.upper(name)
  if denied[command] then
    return 'ERR This Redis command is not allowed from script'
  end
  local keys = no_keys[command] and {} or all_keys[command] and { ... } or { (...) }
  for _, key in ipairs(keys) do
    if not declared[key] then
      if declared_only then
        return 'ERR script tried accessing undeclared key'
      elseif max_key and #key > max_key then
        return 'ERR Request has a key of more than ' .. max_key .. ' bytes'
      elseif home and tag_of(key) ~= home then
        return 'CROSSSLOT Script touched a key of another slot'
      end
    end
  end
end

return setmetatable({
  call = function(...)
    local why = refusal(...)
    if why then
      error(why, 0)
    end
    local answer = real.call(...)
    return uncounted and string.upper((...)) == 'PUBLISH' and 0 or answer
  end,
  pcall = function(...)
    local why = refusal(...)
    return why and { err = why } or real.pcall(...)
  end
}, { __index = real })
