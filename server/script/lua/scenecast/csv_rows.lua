-- This module is the part of sc.csv that understands a table as people save it: which character separates the cells,
-- which row is the header, and which rows are empty. Where two readings are equally good it raises an error.

local SEPARATORS = { "\t", ",", ";", "|" }
local SAMPLE_ROWS = 200 -- The separator and the header are judged by this many rows.
local MAX_TITLE_ROWS = 20

---@alias csv.Split fun(text: string, separator: string, max_rows: integer?): string[][], string?

---@class csv.Row
---@field cells string[]
---@field number integer its number in a spreadsheet, where empty rows count
---@field filled integer how many of its cells hold something

local function fail(message, ...) error(message:format(...), 0) end

---Takes ordinary and no-break spaces off both ends.
---@param text string
---@return string
local function trim(text)
  text = text:gsub("\u{a0}", " ")
  local first = text:find "%S"
  return first and text:match(".*%S", first) or ""
end

---@param cells string[]
---@return boolean
local function is_empty(cells)
  for _, cell in ipairs(cells) do
    if cell:find "[^%s\xc2\xa0]" then return false end
  end
  return true
end

---@param rows string[][]
---@return csv.Row[] sample the first rows that are not empty
local function take_sample(rows)
  local sample = {}
  for number, cells in ipairs(rows) do
    local filled = 0
    for _, cell in ipairs(cells) do filled = filled + (trim(cell) == "" and 0 or 1) end
    if filled > 0 then sample[#sample + 1] = { cells = cells, number = number, filled = filled } end
    if #sample == SAMPLE_ROWS then break end
  end
  return sample
end

---- The separator.

---Scores how much a sample looks like a table of several columns: by the rows that have its usual width, less the later
---rows that have another.
---@param sample csv.Row[]
---@return integer? score nil if it is not such a table
---@return integer? width
local function score_table(sample)
  local counts, first, width, wide = {}, nil, nil, 0
  for index, row in ipairs(sample) do
    local cells = #row.cells
    if cells > 1 then
      counts[cells], first, wide = (counts[cells] or 0) + 1, first or index, wide + 1
      if not width or counts[cells] > counts[width] then width = cells end
    end
  end
  if not first or first > MAX_TITLE_ROWS + 1 or 2 * wide < #sample - first + 1 then return nil end
  if first > 1 and wide == 1 then return nil end
  return 2 * counts[width] - (#sample - first + 1), width
end

---@param split csv.Split
---@param text string
---@return string
local function find_separator(split, text)
  local best, best_score, best_width, rival = ",", nil, nil, nil
  for _, separator in ipairs(SEPARATORS) do
    local score, width
    if text:find(separator, 1, true) then score, width = score_table(take_sample((split(text, separator, 1000)))) end
    -- Nobody types a tab into a cell, so tabs win a tie.
    local tied = score and score == best_score and best ~= "\t"
    if score and (not best_score or score > best_score or tied and width > best_width) then
      best, best_score, best_width, rival = separator, score, width, nil
    elseif tied and width == best_width then
      rival = separator
    end
  end
  if rival then
    fail("its cells may be separated by '%s' or by '%s'; say which with the option separator", best, rival)
  end
  return best
end

---- The header.

---Returns the columns that hold something in most of the rows after `index`.
---@param sample csv.Row[]
---@param index integer
---@return integer[]
local function columns_in_use(sample, index)
  local counts, columns = {}, {}
  for later = index + 1, #sample do
    for column, cell in ipairs(sample[later].cells) do
      counts[column] = (counts[column] or 0) + (cell == "" and 0 or 1)
    end
  end
  for column, count in ipairs(counts) do
    if 2 * count > #sample - index then columns[#columns + 1] = column end
  end
  return columns
end

---Returns the first column in use that a row gives no name. The first column needs none: it often numbers the rows.
---@param row csv.Row
---@param columns integer[]
---@return integer?
local function unnamed_column(row, columns)
  for _, column in ipairs(columns) do
    if column > 1 and trim(row.cells[column] or "") == "" then return column end
  end
  return nil
end

---@param row csv.Row
---@return boolean
local function is_all_numbers(row)
  for _, cell in ipairs(row.cells) do
    if cell ~= "" and not tonumber(cell) then return false end
  end
  return true
end

---Returns the number of the header's row, passing over any titles above it.
---@param sample csv.Row[]
---@return integer
local function find_header(sample)
  local ADVICE = "; give the header's row with the option header, as in header = %d"
  local widest = 0
  for _, row in ipairs(sample) do widest = math.max(widest, row.filled) end
  if widest == 1 or not score_table(sample) then
    if sample[3] and sample[2].number > sample[1].number + 1 and sample[3].number == sample[2].number + 1 then
      fail("row %d may be the header or a title" .. ADVICE, sample[1].number, sample[2].number)
    end
    return sample[1].number
  end
  for index = 1, math.min(#sample, MAX_TITLE_ROWS + 1) do
    local row, columns = sample[index], columns_in_use(sample, index)
    local unnamed = unnamed_column(row, columns)
    local names_all = not unnamed and (row.filled > 1 or #row.cells == 2 and row.cells[1] == "")
    if names_all and index > 1 and is_all_numbers(row) then
      fail("row %d may be a title, but the row below it holds only numbers" .. ADVICE .. ", or the separator",
        sample[index - 1].number, row.number)
    end
    if names_all then return row.number end
    local stands_apart = sample[index + 1] and sample[index + 1].number > row.number + 1
    if row.filled > 1 and not stands_apart and 2 * row.filled > #columns then
      fail("column %d has values, but no name in row %d; name it" .. ADVICE:gsub(";", ", or"), unnamed, row.number,
        row.number)
    end
  end
  return fail("none of its first %d rows looks like a header" .. ADVICE, MAX_TITLE_ROWS, 1)
end

---Returns each column's key: its name, or its number if it has none.
---@param cells string[]
---@return (string|integer)[] keys
---@return string[] names
local function read_names(cells)
  local keys, names, seen = {}, {}, {}
  for column, cell in ipairs(cells) do
    local name = trim(cell)
    if seen[name] then
      fail("columns %d and %d are both named '%s'; rename one, or give the names with the option header", seen[name],
        column, name)
    end
    keys[column] = name ~= "" and name or column
    if name ~= "" then seen[name], names[#names + 1] = column, name end
  end
  return keys, names
end

---Returns a metatable with which `row.price` also finds the column "Price".
---@param names string[]
---@return metatable
local function ignoring_case(names)
  local by_lower_case = {}
  for _, name in ipairs(names) do by_lower_case[name:lower()] = by_lower_case[name:lower()] == nil and name end
  return {
    __index = function(row, key) return type(key) == "string" and rawget(row, by_lower_case[key:lower()]) or nil end,
  }
end

---@param cells string[]
---@param number integer
---@param keys (string|integer)[]
---@return table<string|integer, string>
local function name_cells(cells, number, keys)
  local row = {}
  for column, key in ipairs(keys) do
    local cell = cells[column] or ""
    if key ~= column or cell ~= "" then row[key] = cell end
  end
  for column = #keys + 1, #cells do
    if cells[column] ~= "" then
      fail("row %d has %d cells, but the header has %d; a cell that holds the separator needs quotes", number, #cells,
        #keys)
    end
  end
  return row
end

---@param options sc.CsvOptions
local function check_options(options)
  local separator, header = options.separator, options.header
  if separator ~= nil and (type(separator) ~= "string" or not separator:find '^[^"\r\n\0\x80-\xff]$') then
    fail 'separator is one ASCII character, such as ";" or "\\t"'
  end
  local valid = header == nil or type(header) == "boolean" or math.type(header) == "integer" and header >= 1
  if type(header) == "table" then
    valid = #header > 0
    for _, name in ipairs(header) do valid = valid and type(name) == "string" end
  end
  if not valid then fail "header is the number of a row, a list of names, or false" end
end

---@param split csv.Split
---@param text string
---@param options sc.CsvOptions
---@return table[] rows
---@return string[] names
return function(split, text, options)
  check_options(options)
  text = text:gsub("\r\n?", "\n")
  -- Text that is copied from a chat or a wiki may be inside a Markdown fence, whose last line would become a row.
  if text:find "^```" then text = text:match "^```%w*(\n.*\n)```%s*$" or text end
  -- Excel reads a first line "sep=;" as a setting, and does not count it as a row.
  local declared, after_declaration = text:match '^"?[Ss][Ee][Pp]=([^"\n])"?\n()'
  if declared then text = text:sub(after_declaration) end
  local cells_by_row, fault = split(text, options.separator or declared or find_separator(split, text))
  if fault then fail("row %d: %s", #cells_by_row + 1, fault) end

  local header, header_row = options.header, 0
  if header == nil or header == true then
    local sample = take_sample(cells_by_row)
    if #sample == 0 then return {}, {} end
    header = find_header(sample)
  end
  if type(header) == "number" then
    header_row, header = header, cells_by_row[header]
    if not header or is_empty(header) then fail("row %d is empty, so it cannot be the header", header_row) end
  end
  local keys, names = read_names(header or {})
  local rows, metatable = {}, ignoring_case(names)
  for number = header_row + 1, #cells_by_row do
    local cells = cells_by_row[number]
    if not is_empty(cells) then
      rows[#rows + 1] = header and setmetatable(name_cells(cells, number, keys), metatable) or cells
    end
  end
  return rows, names
end
