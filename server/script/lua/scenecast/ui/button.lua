-- ui.button is a rounded rect with a caption, an icon or both.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local A = sc.actions

local RULES = {
  text = check.TEXT, icon = "string", font = "string", font_size = check.SIZE, text_color = check.COLOR,
  icon_color = check.COLOR, enabled = "boolean", tap = "function", pressed = "function", released = "function",
}
local FADE_HIGHLIGHT = A.sequence(A.fade_to(0.2, 0), A.remove_self())

---@param button ui.Button
---@param options ui.ButtonOptions
local function handle_touches(button, options)
  local fingers, count, highlight = {}, 0, nil
  local function release(_, touch)
    if not fingers[touch] then return end
    fingers[touch], count = nil, count - 1
    if count == 0 and highlight.alive then highlight:run(FADE_HIGHLIGHT) end
    if options.released then options.released(button, touch) end
  end
  button:on_touch {
    began = function(_, touch)
      if not button.enabled then return end
      fingers[touch], count = true, count + 1
      if count == 1 then
        highlight = button:add(sc.rect { anchor_x = 0, anchor_y = 0, width = button.width, height = button.height,
          corner_radius = button.corner_radius, opacity = 55,
          color = widget.is_light(button.color) and "#000" or "#fff" })
      end
      if options.pressed then options.pressed(button, touch) end
    end,
    ended = release,
    cancelled = release,
    tap = function(_, touch)
      if options.tap and button.alive and button.enabled then options.tap(button, touch) end
    end,
  }
end

---Returns the node that shows an icon. A sprite's colour only multiplies its picture, and most sets of icons are black,
---so an icon with a colour is a rect of that colour with the picture as its mask.
---@param path string
---@param size number
---@param color? sc.Color
---@return sc.Node
local function make_icon(path, size, color)
  local picture = sc.sprite { image = path, fit = "contain", width = size, height = size, z = 1 }
  if not color then return picture end
  return sc.rect { width = size, height = size, z = 1, color = color }:set {
    mask = picture:set { x = size / 2, y = size / 2 },
  }
end

---@param options ui.ButtonOptions
---@return ui.Button
local function button(options)
  local node = widget.make_node(sc.rect, options, RULES, { color = theme.accent, corner_radius = theme.corner_radius })
  local font_size, height = options.font_size or theme.font_size, theme.control_height
  local caption = node:add(sc.label { text = options.text or "", font = options.font or theme.bold_font,
    font_size = font_size, align = "center", z = 1,
    color = options.text_color or (widget.is_light(node.color) and "#151a24" or "#fff") })
  local icon, icon_path
  local function set_icon(path)
    local new_icon = path and node:add(make_icon(path, 1.3 * font_size, options.icon_color))
    if icon then icon:remove() end
    icon, icon_path = new_icon, path
  end
  set_icon(options.icon)

  local function icon_space() return icon and icon.width + (caption.text == "" and 0 or font_size / 2) or 0 end
  local function wrap_caption(width)
    local margin = math.min(font_size / 2, width / 12)
    caption.max_width = width < math.huge and math.max(math.floor(width - 2 * margin - icon_space()), 1) or 0
  end

  widget.add_enabled(node, options)
  handle_touches(node, options)
  node:extend {
    text = widget.caption_property(node, caption),
    text_color = check.property("text_color", check.COLOR, function() return caption.color end,
      function(color) caption.color = color end),
    icon = check.property("icon", "string nil", function() return icon_path end, function(path)
      if path == icon_path then return end
      set_icon(path)
      widget.lay_out(node)
    end),
  }
  return widget.register(node, options, {
    measure = function(available_width)
      caption.font_size = font_size
      wrap_caption(available_width)
      local width = math.max(caption.width + icon_space() + 2 * font_size, height)
      return math.min(width, available_width), math.max(caption.height + font_size, height)
    end,
    arrange = function(width, given_height)
      caption.font_size = font_size
      wrap_caption(width)
      while caption.height > given_height and caption.font_size > font_size / 3 do
        caption.font_size = 0.85 * caption.font_size
      end
      local left = (width - caption.width - icon_space()) / 2
      caption:set { x = left + icon_space() + caption.width / 2, y = given_height / 2 }
      if icon then icon:set { x = left + icon.width / 2, y = given_height / 2 } end
    end,
  })
end

return { button = button }
