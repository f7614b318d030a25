-- ui.scroll shows a part of a column, or a row, that is longer than its box.
local check = require "scenecast.ui.check"
local containers = require "scenecast.ui.containers"
local Scroller = require "scenecast.ui.scroller"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local RULES = {
  direction = { "row", "column" }, gap = check.LENGTH, padding = check.LENGTH,
  align = { "start", "center", "end", "stretch" },
}

---@param options ui.ScrollOptions
---@return ui.Scroll
local function scroll(options)
  local named, children = widget.split_children(options)
  local node = widget.make_panel(named, RULES, { clip = true })
  local horizontal, size = options.direction == "row", 6 * theme.control_height
  local column

  ---Returns the column that holds the children. It is made again after the scene has removed it with node:clear().
  ---@return sc.Node
  local function get_content()
    column = column and column.alive and column or node:add(containers.column { direction = options.direction,
      gap = options.gap, padding = options.padding, align = options.align, justify = "start", anchor_x = 0,
      anchor_y = 1 })
    return column
  end
  for _, child in ipairs(children) do get_content():add(child) end

  local function move_content(position)
    get_content():set { x = horizontal and -position or 0, y = node.height + (horizontal and 0 or position) }
  end
  local scroller = Scroller.attach(node, horizontal, move_content, function()
    widget.lay_out_if_changed(node)
    widget.lay_out_if_changed(get_content())
  end)

  ---Moves what the scene has added to the scroll view itself into the content, and returns that.
  ---@return sc.Node
  local function gather_content()
    local content = get_content()
    for _, child in ipairs(node:children()) do
      if child ~= content and child ~= scroller.bar and child ~= scroller.shield then content:add(child) end
    end
    return content
  end

  node:extend { content = { get = get_content } }
  return widget.register_growing(node, options, {
    container = true,
    grows = horizontal and "width" or nil,
    measure = function(available_width)
      local height = horizontal and select(2, widget.measure(gather_content(), math.huge)) or size
      return math.min(size, available_width), height
    end,
    arrange = function(width, height)
      local content = gather_content()
      local content_width, content_height = widget.measure(content, horizontal and math.huge or width)
      widget.place(content, 0, 0, horizontal and content_width or width, horizontal and height or content_height)
      scroller:set_length(horizontal and content_width or content_height)
    end,
  })
end

return { scroll = scroll }
