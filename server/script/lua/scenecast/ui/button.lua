-- ui.button is a rounded rect with a caption, an icon or both.
local sc = require "scenecast"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local A = sc.actions

local RULES = {
  text = widget.TEXT, icon = "string", font = "string", font_size = widget.SIZE, text_color = widget.COLOR,
  enabled = "boolean", tap = "function", pressed = "function", released = "function",
}
local DISABLED_OPACITY = 100
local FADE_HIGHLIGHT = A.sequence(A.fade_to(0.2, 0), A.remove_self())

---@param color number[]
---@return boolean
local function is_light(color) return 0.299 * color[1] + 0.587 * color[2] + 0.114 * color[3] > 160 end

---@param button sc.Rect
---@param options ui.ButtonOptions
---@param is_enabled fun(): boolean
local function handle_touches(button, options, is_enabled)
  local fingers, count, highlight = {}, 0, nil
  local function release(_, touch)
    if not fingers[touch] then return end
    fingers[touch], count = nil, count - 1
    if count == 0 and highlight.alive then highlight:run(FADE_HIGHLIGHT) end
    if options.released then options.released(button, touch) end
  end
  button:on_touch {
    began = function(_, touch)
      if not is_enabled() then return end
      fingers[touch], count = true, count + 1
      if count == 1 then
        highlight = button:add(sc.rect { anchor_x = 0, anchor_y = 0, width = button.width, height = button.height,
          corner_radius = button.corner_radius, color = is_light(button.color) and "#000" or "#fff", opacity = 55 })
      end
      if options.pressed then options.pressed(button, touch) end
    end,
    ended = release,
    cancelled = release,
    tap = function(_, touch)
      if options.tap and is_enabled() then options.tap(button, touch) end
    end,
  }
end

---@param options ui.ButtonOptions
---@return ui.Button
local function button(options)
  local node = widget.make_node(sc.rect, options, RULES, { color = theme.accent, corner_radius = theme.corner_radius })
  local font_size, height = options.font_size or theme.font_size, theme.control_height
  local caption = node:add(sc.label { text = options.text or "", font = options.font or theme.bold_font,
    font_size = font_size, align = "center", z = 1,
    color = options.text_color or (is_light(node.color) and "#151a24" or "#fff") })
  local icon = options.icon and node:add(sc.sprite { image = options.icon, fit = "contain", z = 1,
    width = 1.3 * font_size, height = 1.3 * font_size })

  local function icon_space() return icon and icon.width + (caption.text == "" and 0 or font_size / 2) or 0 end
  local function wrap_caption(width)
    local margin = math.min(font_size / 2, width / 12)
    caption.max_width = width < math.huge and math.max(math.floor(width - 2 * margin - icon_space()), 1) or 0
  end

  local enabled, full_opacity = true, node.opacity
  local function set_enabled(value)
    enabled = value
    node.opacity = value and full_opacity or DISABLED_OPACITY
  end
  set_enabled(options.enabled ~= false)
  handle_touches(node, options, function() return enabled end)

  node:extend {
    enabled = widget.property("enabled", "boolean", function() return enabled end, set_enabled),
    text = widget.property("text", widget.TEXT, function() return caption.text end, function(text)
      if tostring(text) == caption.text then return end
      caption.text = text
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
