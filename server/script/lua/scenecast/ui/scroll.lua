-- ui.scroll shows a part of a column, or a row, that is longer than its box.
local sc = require "scenecast"
local containers = require "scenecast.ui.containers"
local Scroller = require "scenecast.ui.scroller"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local RULES = {
  direction = { "row", "column" }, gap = widget.LENGTH, padding = widget.LENGTH,
  align = { "start", "center", "end", "stretch" },
}

---@param options ui.ScrollOptions
---@return ui.Scroll
local function scroll(options)
  local node = widget.make_node(options.color and sc.rect or sc.node, options, RULES, { clip = true })
  local horizontal, size = options.direction == "row", 6 * theme.control_height
  local content_options = { justify = "start", anchor_x = 0, anchor_y = 1 }
  for key, value in pairs(options) do
    if RULES[key] or type(key) == "number" then content_options[key] = value end
  end
  local content = node:add(containers.column(content_options))
  local scroller = Scroller.attach(node, horizontal, function(position)
    content.x, content.y = horizontal and -position or 0, node.height + (horizontal and 0 or position)
  end)

  node:extend { content = { get = function() return content end } }
  return widget.register(node, options, {
    container = true,
    stretches = true,
    grows = true,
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
