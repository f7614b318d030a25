-- What the scenes that check themselves share.
local checks = {}

function checks.equal(got, want)
  if got ~= want then error(("expected %s, got %s"):format(tostring(want), tostring(got)), 2) end
end

function checks.near(got, want, tolerance)
  if math.abs(got - want) <= (tolerance or 1e-6) then return end
  error(("expected %s, got %s"):format(want, got), 2)
end

-- The error must hold each of the words, and start with a file and line of the script.
function checks.fails(body, ...)
  local ok, problem = pcall(body)
  if ok then error("it did not fail", 2) end
  if not problem:find "^[^:]*%.lua:%d+: " then error("no line in: " .. problem, 2) end
  for _, words in ipairs { ... } do
    if not problem:find(words, 1, true) then error(("no '%s' in: %s"):format(words, problem), 2) end
  end
end

return checks
