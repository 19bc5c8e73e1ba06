-- Where an operation can do without most rules: no listener has to hear of a change, and the record
-- is just a header and a value, or just a lease. A short path returns nothing to leave an operation
-- to the rules, and otherwise does to the byte what they would.
--#use base: band
--#use batch: now
--#use storing: replace

local short = {}

-- What tells the journal and near caches of a change, unless the partition is quiet.
local notes = false

-- The short path of rules/commit, for no content or a value without index keys.
local function commit_plainly(key, raw, version, live, content, is_load)
  local body, flags = content.body, content.flags
  if flags ~= 0 and (body == '' or band(flags, Flag.INDEXED) ~= 0) then
    return
  end
  local status, stamp = replace(key, raw, version, is_load and bit.bor(flags, Flag.LOADED) or flags,
    body ~= '' and body, live and content.update_life or content.life)
  if notes then
    notes.change(key, not is_load and now)
  end
  return live and status + Status.EXISTED or status, stamp
end
