-- ui.list scrolls through any number of rows of one height, and builds only those that are in view.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local Scroller = require "scenecast.ui.scroller"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local RULES = {
  count = { min = 0, max = 1e9, whole = true }, row = "function", tap = "function", row_height = { min = 4, max = 1e4 },
  columns = { min = 1, max = 100, whole = true }, column_width = { min = 16, max = 1e6 }, gap = check.LENGTH,
  padding = check.LENGTH,
}
-- A long list is taller than a position can be on the wire. So rows are placed from an origin, which moves once the
-- view is this far from it.
local MAX_ORIGIN_DISTANCE = 50000

---@param options ui.ListOptions
---@return ui.List
local function list(options)
  local node = widget.make_panel(options, RULES, { clip = true })
  if not options.row then error "it needs row = function(index, width, height), which returns a row's node" end
  local count, gap = options.count or 0, options.gap or theme.gap / 2
  local row_height, padding = options.row_height or theme.control_height, options.padding or 0
  local pitch, columns, cell_width, origin = row_height + gap, 1, 0, 0
  local content = node:add(sc.node { x = padding })
  local cells = {} ---@type table<integer, sc.Node>

  local function place_cell(index)
    cells[index]:set { x = (index - 1) % columns * (cell_width + gap), y = origin - (index - 1) // columns * pitch }
  end

  local function build_cell(index)
    local cell = content:add(sc.node { anchor_x = 0, anchor_y = 1, width = cell_width, height = row_height })
    cells[index] = cell
    place_cell(index)
    if options.tap then cell:on_touch { tap = function(_, touch) options.tap(node, index, touch) end } end
    local row = options.row(index, cell_width, row_height)
    if not row then return end
    check.node("what the row function of a ui.list returns", row)
    -- The row function may have waited, as for sc.load, while its cell scrolled out of view.
    if cell.alive then widget.fit(cell:add(row), cell_width, row_height) else row:remove() end
  end

  local function remove_cells_outside(first, last)
    for index, cell in pairs(cells) do
      if index < first or index > last then
        cell:remove()
        cells[index] = nil
      end
    end
  end

  local function show_rows(position)
    if math.abs(position - origin) > MAX_ORIGIN_DISTANCE then
      origin = math.floor(position)
      for index, cell in pairs(cells) do
        place_cell(index)
        cell:snap()
      end
      content:snap()
    end
    content.y = node.height - padding + position - origin
    if not node.stage then return end -- The size is not final yet.
    -- One more row is built at each end, so that its pictures are on their way before it shows.
    local first = math.max(math.floor((position - padding) / pitch) - 1, 0) * columns + 1
    local last = math.min((math.ceil((position - padding + node.height) / pitch) + 1) * columns, count)
    remove_cells_outside(first, last)
    for index = math.tointeger(first), last do
      -- Each row is built in a task of its own, so that an error in one is logged and the others still appear.
      if not cells[index] then sc.task(build_cell, index) end
    end
  end

  local scroller = Scroller.attach(node, false, show_rows)
  local function update_length() scroller:set_length(math.ceil(count / columns) * pitch - gap + 2 * padding) end
  local function refresh()
    remove_cells_outside(1, 0)
    update_length()
  end

  node:extend {
    count = check.property("count", RULES.count, function() return count end, function(value)
      count = value
      refresh()
    end),
    refresh = refresh,
    scroll_to_row = check.method("list:scroll_to_row", function(index, seconds)
      check.value("the row", index, { min = 1, whole = true })
      scroller:scroll_to((index - 1) // columns * pitch, check.value("the time", seconds or 0.3, check.SECONDS))
    end),
  }
  return widget.register_growing(node, options, {
    arrange = function(outer_width)
      local width, old_columns, old_width = outer_width - 2 * padding, columns, cell_width
      local fitting = options.column_width and math.floor((width + gap) / (options.column_width + gap)) or 1
      columns = options.columns or math.max(fitting, 1)
      cell_width = math.max((width + gap) / columns - gap, 0)
      -- The first row in view stays in view when the number of columns changes.
      if columns ~= old_columns then scroller.position = scroller.position // pitch * old_columns // columns * pitch end
      if cell_width ~= old_width then refresh() else update_length() end
    end,
  })
end

return { list = list }
