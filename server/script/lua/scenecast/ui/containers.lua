-- ui.row, ui.column, ui.grid and ui.stack lay out their children.
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local SHARES = { start = 0, center = 0.5, ["end"] = 1, stretch = 0.5, between = 0 }
local MIN_SHRUNK_SHARE = 0.5 -- Widgets that do not fit shrink to this share of their length, and then overflow.
local LINE_RULES = {
  gap = check.LENGTH, padding = check.LENGTH, direction = { "row", "column" },
  align = { "start", "center", "end", "stretch" }, justify = { "start", "center", "end", "between" },
  portrait = "table", landscape = "table",
}
local GRID_RULES = {
  gap = check.LENGTH, padding = check.LENGTH, columns = { min = 1, max = 1000, whole = true },
  cell_height = check.SIZE, portrait = "table", landscape = "table",
}

---Makes a container's node, and a function that returns its settings for the present shape of its stage.
---@param options ui.ContainerOptions
---@param rules table<string, ui.Rule>
---@param defaults table
---@return sc.Node node
---@return fun(): table settings
local function make_container(options, rules, defaults)
  local named, children = widget.split_children(options)
  local node = widget.make_panel(named, rules)
  local shapes = {}
  for _, shape in ipairs { "portrait", "landscape" } do
    local settings = { gap = theme.gap, padding = 0 }
    for name, value in pairs(options[shape] or {}) do
      if not rules[name] then
        error(("%s cannot set '%s'; choose from %s"):format(shape, name, check.list_keys(rules)))
      end
      check.value(shape .. "." .. name, value, rules[name])
    end
    for _, source in ipairs { defaults, options, options[shape] } do
      for name in pairs(rules) do settings[name] = source[name] or settings[name] end
    end
    shapes[shape] = settings
  end
  for _, child in ipairs(children) do node:add(child) end
  return node, function()
    local stage = node.stage
    return stage and stage.height > stage.width and shapes.portrait or shapes.landscape
  end
end

---@param node sc.Node
---@return sc.AnyNode[]
local function visible_children(node)
  local children = {}
  for _, child in ipairs(node:children()) do
    if child.visible then children[#children + 1] = child end
  end
  return children
end

---- Rows and columns. A child's `length` lies along the line, and its `breadth` across it.

---@class ui.LineItem
---@field node sc.AnyNode
---@field grow number
---@field stretches boolean
---@field shrinks boolean it is a widget whose length the scene has not set
---@field narrows boolean it is a widget whose breadth the scene has not set
---@field length number
---@field breadth number

---Measures the children of a row. Labels wrap in the width that the other children leave, and children that grow share
---what is left after that.
---@param items ui.LineItem[]
---@param inner_width number
---@param gap number
---@param total_grow number
local function measure_row_items(items, inner_width, gap, total_grow)
  local spare, labels = inner_width - gap * (#items - 1), {}
  local function measure(item, available_width)
    item.length, item.breadth = widget.measure(item.node, math.max(available_width, inner_width / #items))
    spare = spare - item.length
  end
  for _, item in ipairs(items) do
    if item.node.kind == "label" then
      labels[#labels + 1] = item
    elseif item.grow == 0 then
      measure(item, spare)
    end
  end
  -- Short labels go first, so that a long one gets what they leave of their shares. The length is estimated, since
  -- measuring it would lay each text out twice.
  local function rough_length(item) return utf8.len(item.node.text) * item.node.font_size end
  table.sort(labels, function(a, b) return rough_length(a) < rough_length(b) end)
  for index, item in ipairs(labels) do measure(item, spare / (#labels - index + 1)) end
  for _, item in ipairs(items) do
    if item.grow > 0 then
      item.length, item.breadth = widget.measure(item.node, math.max(spare, 0) * item.grow / total_grow)
    end
  end
end

---@param node sc.Node
---@param settings table
---@param inner_width number
---@return ui.LineItem[] items
---@return number total_grow
local function measure_items(node, settings, inner_width)
  local is_row, items, total_grow = settings.direction == "row", {}, 0
  local along, across = is_row and "width" or "height", is_row and "height" or "width"
  for index, child in ipairs(visible_children(node)) do
    local state = widget.state(child)
    local grows_by_itself = state and (state.grows == true or state.grows == along) and not state[along]
    local grow = state and state.grow or grows_by_itself and 1 or 0
    local narrows = state ~= nil and not state[across]
    items[index] = { node = child, grow = grow, shrinks = state ~= nil and not state[along], narrows = narrows,
      stretches = narrows and (state.stretches or settings.align == "stretch") }
    total_grow = total_grow + grow
  end
  if is_row then
    measure_row_items(items, inner_width, settings.gap, total_grow)
  else
    for _, item in ipairs(items) do item.breadth, item.length = widget.measure(item.node, inner_width) end
  end
  return items, total_grow
end

---@param node sc.Node
---@param settings table
---@param available_width number
---@return number width, number height
local function measure_line(node, settings, available_width)
  local items = measure_items(node, settings, available_width - 2 * settings.padding)
  local length, breadth = settings.gap * math.max(#items - 1, 0), 0
  for _, item in ipairs(items) do length, breadth = length + item.length, math.max(breadth, item.breadth) end
  length, breadth = math.ceil(length + 2 * settings.padding), math.ceil(breadth + 2 * settings.padding)
  if settings.direction == "row" then return length, breadth end
  return breadth, length
end

---@param node sc.Node
---@param settings table
---@param width number
---@param height number
local function arrange_line(node, settings, width, height)
  local is_row, padding, gap = settings.direction == "row", settings.padding, settings.gap
  local items, total_grow = measure_items(node, settings, width - 2 * padding)
  local spare = (is_row and width or height) - 2 * padding - gap * (#items - 1)
  local full_breadth = (is_row and height or width) - 2 * padding
  local shrinkable = 0
  for _, item in ipairs(items) do
    if item.grow == 0 then
      spare, shrinkable = spare - item.length, shrinkable + (item.shrinks and item.length or 0)
    end
  end
  local shrunk = spare < 0 and shrinkable > 0 and math.max(1 + spare / shrinkable, MIN_SHRUNK_SHARE) or 1
  spare = math.max(spare, 0)
  local along = padding + (total_grow == 0 and SHARES[settings.justify] * spare or 0)
  if settings.justify == "between" and total_grow == 0 and #items > 1 then gap = gap + spare / (#items - 1) end
  for _, item in ipairs(items) do
    local length = item.grow > 0 and spare * item.grow / total_grow or item.length * (item.shrinks and shrunk or 1)
    local breadth = (item.stretches or item.narrows and item.breadth > full_breadth) and full_breadth or item.breadth
    local across = padding + SHARES[settings.align] * (full_breadth - breadth)
    if is_row then
      widget.place(item.node, along, height - across - breadth, length, breadth)
    else
      widget.place(item.node, across, height - along - length, breadth, length)
    end
    along = along + length + gap
  end
end

---@param direction "row"|"column"
---@return fun(options: ui.LineOptions): sc.Node
local function line(direction)
  return function(options)
    local node, settings = make_container(options, LINE_RULES,
      { direction = direction, align = "center", justify = "center" })
    return widget.register(node, options, {
      container = true,
      stretches = true,
      measure = function(available_width) return measure_line(node, settings(), available_width) end,
      arrange = function(width, height) arrange_line(node, settings(), width, height) end,
    })
  end
end

---- Grids.

---@param children sc.AnyNode[]
---@param settings table
---@param width number of the whole grid
---@return number cell_width, number widest, number tallest, integer rows
local function measure_cells(children, settings, width)
  local cell_width = (width - 2 * settings.padding + settings.gap) / settings.columns - settings.gap
  local widest, tallest = 0, 0
  for _, child in ipairs(children) do
    local child_width, child_height = widget.measure(child, math.max(cell_width, 1))
    widest, tallest = math.max(widest, child_width), math.max(tallest, child_height)
  end
  return cell_width, widest, settings.cell_height or tallest, math.max(math.ceil(#children / settings.columns), 1)
end

---@param options ui.GridOptions
---@return sc.Node
local function grid(options)
  local node, settings_now = make_container(options, GRID_RULES, { columns = 2 })
  return widget.register(node, options, {
    container = true,
    stretches = true,
    measure = function(available_width)
      local settings = settings_now()
      local _, widest, tallest, rows = measure_cells(visible_children(node), settings, available_width)
      local margin = 2 * settings.padding - settings.gap
      return settings.columns * (widest + settings.gap) + margin, rows * (tallest + settings.gap) + margin
    end,
    arrange = function(width, height)
      local settings, children = settings_now(), visible_children(node)
      local padding, gap = settings.padding, settings.gap
      local cell_width, _, _, rows = measure_cells(children, settings, width)
      local cell_height = settings.cell_height or (height - 2 * padding + gap) / rows - gap
      for index, child in ipairs(children) do
        local column, row = (index - 1) % settings.columns, (index - 1) // settings.columns
        widget.place_within(child, padding + column * (cell_width + gap),
          height - padding - row * (cell_height + gap) - cell_height, cell_width, cell_height)
      end
    end,
  })
end

---- Stacks.

---@param options ui.StackOptions
---@return sc.Node
local function stack(options)
  local node = make_container(options, {}, {})
  return widget.register_growing(node, options, {
    container = true,
    arrange = function(width, height)
      for _, child in ipairs(visible_children(node)) do
        if widget.state(child) then
          widget.place_within(child, 0, 0, width, height)
        else
          widget.fit(child, width, height)
        end
      end
    end,
  })
end

return { row = line "row", column = line "column", grid = grid, stack = stack }
