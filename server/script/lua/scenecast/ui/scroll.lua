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
  local content = node:add(containers.column { direction = options.direction, gap = options.gap,
    padding = options.padding, align = options.align, justify = "start", anchor_x = 0, anchor_y = 1 })
  for _, child in ipairs(children) do content:add(child) end
  local scroller = Scroller.attach(node, horizontal, function(position)
    content.x, content.y = horizontal and -position or 0, node.height + (horizontal and 0 or position)
  end)

  node:extend { content = { get = function() return content end } }
  return widget.register_growing(node, options, {
    container = true,
    measure = function(available_width)
      return math.min(size, available_width), horizontal and select(2, widget.measure(content, math.huge)) or size
    end,
    arrange = function(width, height)
      -- What the scene adds to the scroll view itself belongs with the content.
      for _, child in ipairs(node:children()) do
        if child ~= content and child ~= scroller.bar and child ~= scroller.shield then content:add(child) end
      end
      local content_width, content_height = widget.measure(content, horizontal and math.huge or width)
      widget.place(content, 0, 0, horizontal and content_width or width, horizontal and height or content_height)
      scroller:set_length(horizontal and content_width or content_height)
    end,
  })
end

return { scroll = scroll }
