-- This module reads the text of a `csv` control into rows. Its errors are shown to staff, who cannot change the scene.
local sc = require "scenecast"

---@param text string
---@param columns? string[] the names that the header must have, in any letter case
---@return table<string, string>[] rows
---@return string[] names
return function(text, columns)
  local ok, rows, names = pcall(sc.csv.decode, text)
  if not ok then error((rows:gsub("^the CSV: ", ""):gsub("[;,][^;,]* with the option .*", "")), 0) end
  if #names == 0 then return rows, names end
  local present = {}
  for _, name in ipairs(names) do present[name:lower()] = true end
  for _, name in ipairs(columns or {}) do
    if not present[name:lower()] then
      error(("it has no column named '%s'; its header must name %s"):format(name, table.concat(columns, ", ")), 0)
    end
  end
  return rows, names
end
