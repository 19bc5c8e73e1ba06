-- The conditions of a write that Redis can check.

local function condition_holds(condition, live, version, expected)
  if condition == Condition.ABSENT then
    return not live or version == expected
  elseif condition == Condition.PRESENT then
    return live
  elseif condition == Condition.VERSION then
    return live and version == expected
  end
  return true
end
