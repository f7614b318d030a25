-- This module is sc.csv.encode. It writes rows as a file that a spreadsheet opens with the right letters, and in which
-- no cell runs as a formula.

local function fail(message, ...) error(message:format(...), 0) end

---Puts an apostrophe wherever a spreadsheet could find the start of a formula.
---@param text string
---@param separator string
---@return string
local function escape_formulas(text, separator)
  -- A spreadsheet runs a cell that starts with one of these signs, unless the cell is a plain number.
  if text:find "^%s*[=+%-@]" and not text:find "^[+-][%d.,]*$" then text = "'" .. text end
  -- One that expects another separator meets the quotes in mid-cell and ignores them, so it also splits inside them.
  return (text:gsub('([,;\t\r\n])("*[=+%-@])', function(boundary, start)
    return boundary ~= separator and boundary .. "'" .. start
  end))
end

---@param value any
---@param separator string
---@return string? cell nil if a cell cannot hold the value
local function to_cell(value, separator)
  if value == nil then return "" end
  local kind = type(value)
  if kind ~= "string" and kind ~= "number" and kind ~= "boolean" then return nil end
  local text = tostring(value)
  if not utf8.len(text) then return nil end
  -- Lua writes a number that is not finite as a word, such as "-inf".
  if kind == "string" or not tonumber(text) then text = escape_formulas(text, separator) end
  -- Every likely separator is quoted, since the spreadsheet chooses one by its user's language.
  if text:find '[",;|%c]' or text:find "^ " or text:sub(-1) == " " or text:find(separator, 1, true) then
    return '"' .. text:gsub('"', '""') .. '"'
  end
  return text
end

---Returns the cells of a row in the order of the columns, and how many there are.
---@param row any
---@param number integer
---@param header? string[]
---@return any[] cells
---@return integer count
local function list_cells(row, number, header)
  if type(row) ~= "table" then fail("row %d is a %s, not a table", number, type(row)) end
  local last, named = 0, false
  for key in pairs(row) do
    if math.type(key) == "integer" then last = math.max(last, key) else named = true end
  end
  if not named then return row, math.max(last, header and #header or 0) end
  if not header then
    fail('row %d has named cells; give their order with the option header, as in header = { "day", "plays" }', number)
  end
  local cells = {}
  for column, name in ipairs(header) do cells[column] = row[name] end
  return cells, #header
end

local MAX_COLUMNS = 16384 -- This is as many as Excel has.

---@param rows table[]
---@param options sc.CsvEncodeOptions
---@return string
return function(rows, options)
  local separator, header = options.separator or ",", options.header
  if type(separator) ~= "string" or not separator:find '^[^"\r\n\0\x80-\xff]$' then
    fail 'separator is one ASCII character, such as ";" or "\\t"'
  end
  if header ~= nil and (type(header) ~= "table" or #header == 0) then fail "header is a list of names" end
  if options.bom ~= nil and type(options.bom) ~= "boolean" then fail "bom is true or false" end
  if #rows == 0 and next(rows) ~= nil then fail "the rows are a list, and this table has only named keys" end

  local parts = { options.bom == false and "" or "\u{feff}" }
  for number = header and 0 or 1, #rows do
    local cells, count = list_cells(number == 0 and header or rows[number], number, header)
    if count > MAX_COLUMNS then fail("row %d has more than %d cells", number, MAX_COLUMNS) end
    local line = {}
    for column = 1, count do
      line[column] = to_cell(cells[column], separator)
        or fail("row %d, column %d: a cell is UTF-8 text, a number or a boolean", number, column)
    end
    parts[#parts + 1] = table.concat(line, separator) .. "\r\n"
  end
  return table.concat(parts)
end
