-- These functions print what a running program has, as lines of "names CLASS NAME ...", for test_api_names.py.
local names = {}

-- Nothing has this name, so it brings an error that lists the names that there are.
names.WRONG = "zzzz"

function names.print(class, list) print("names " .. class .. " " .. table.concat(list, " ")) end

function names.keys(map)
  local list = {}
  for key in pairs(map) do list[#list + 1] = type(key) == "string" and key or nil end
  return list
end

-- Returns the choices that the call's error lists, which are none if it lists none.
function names.offered(call, ...)
  local _, message = pcall(call, ...)
  message = type(message) == "string" and message or ""
  local text = message:match "[Cc]hoose from (.*)" or message:match "no option named .* it takes (.*)"
  local list = {}
  for name in (text or ""):gsub(", and .*", ""):gmatch "[%w_]+" do list[#list + 1] = name end
  return list
end

-- Prints the keys that a function takes in its table, and the values of each key that takes one of a few words.
function names.print_options(class, call, required)
  local function offered_for(key, value)
    local options = {}
    for name, given in pairs(required or {}) do options[name] = given end
    options[key] = value
    return names.offered(call, options)
  end
  local keys = offered_for(names.WRONG, 1)
  names.print(class, keys)
  for _, key in ipairs(keys) do
    local values = offered_for(key, names.WRONG)
    if #values > 0 then names.print(class .. "#" .. key, values) end
  end
end

function names.members(object) return names.offered(function() return object[names.WRONG] end) end

return names
