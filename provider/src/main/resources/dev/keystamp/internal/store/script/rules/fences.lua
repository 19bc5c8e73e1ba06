-- What the journal knows of removed and held groups.
--#use base: pack, control
--#use batch: caller_indexes, now
--#use rules/bookkeeping: side
--#use rules/journal: JOURNAL, last_change

-- The removal of a group raises the fence, because that is all that 0.1.0 heeds. But for callers
-- with the remover's indexes the journal notes where the fence would stand otherwise, since they
-- can ask it about the groups of what they have loaded. If the note is lost, the fence counts.
local function fence_note()
  return '\252' .. pack('>I8', control.fence) .. caller_indexes
end

-- Whether a load that began at this time is void, whatever groups its result is in.
local function is_fenced(began)
  return began <= control.fence
    and began <= tonumber(side('ZSCORE', JOURNAL, fence_note()) or control.fence)
end

-- Until when the journal may have lost the hold of a group, or 0. What it has lost from before the
-- fence does not matter, since the fence's note went first.
local function groups_unknown_until()
  local complete_since = control.journal_until > now and last_change('') or 0
  return complete_since > control.fence and complete_since or 0
end

-- When a group was last removed, or until when it is held.
local function last_group_change(index)
  return math.max(groups_unknown_until(), side('ZSCORE', JOURNAL, '\255' .. index) or 0)
end
