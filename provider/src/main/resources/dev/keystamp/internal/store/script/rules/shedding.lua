-- Takes the entries that Redis has evicted out of their groups. Nothing tells of an eviction, so
-- each new member pays for a look at four old ones, which keeps a set within a third above its
-- true size.
--#use batch: now
--#use rules/bookkeeping: digits, side
--#use rules/sets: note_changed_set
--#use rules/records: entry_key

-- Looks at this many members from a rank on, and returns how many it has dropped.
local function shed(key, rank, number)
  local names, entries, gone = side('ZRANGE', key, digits(rank), digits(rank + number - 1)) or {}, {}, {}
  for i = 1, #names do
    entries[i] = entry_key(names[i])
  end
  if names[1] and side('EXISTS', unpack(entries)) ~= #names then
    for i = 1, #names do
      if side('EXISTS', entries[i]) == 0 then
        gone[#gone + 1] = names[i]
      end
    end
  end
  if gone[1] then
    side('ZREM', key, unpack(gone))
    note_changed_set(key, 0)
  end
  return #gone
end

local new_members = nil

local function note_new_member(key)
  new_members = new_members or {}
  new_members[key] = (new_members[key] or 0) + 1
end

local function shed_grown_sets()
  if not new_members then
    return
  end
  for key, added in pairs(new_members) do
    local size = side('ZCARD', key) or 0
    local number = math.min(4 * added, size)
    if size > added then
      shed(key, now % 1000003 * 7919 % (size - number + 1), number)
    end
  end
end
