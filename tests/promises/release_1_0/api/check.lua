-- Checks that look at values, and never at an error's wording.
local check = {}

-- Numbers must be near, and a table must have at least the wanted keys.
local function same(got, want)
  if type(want) == "number" and type(got) == "number" then return math.abs(got - want) < 1e-3 end
  if type(want) ~= "table" or got == want or type(got) ~= "table" and type(got) ~= "userdata" then
    return got == want
  end
  for key, value in pairs(want) do
    if not same(got[key], value) then return false, ("%s: %s, not %s"):format(key, got[key], value) end
  end
  return #want == 0 or #got == #want
end

function check.is(got, want)
  local ok, where = same(got, want)
  if not ok then error(where or ("%s, not %s"):format(got, want), 2) end
end

function check.fails(body, ...)
  if pcall(body, ...) then error("it did not fail", 2) end
end

return check
