-- ui.keyboard is a text field above a keyboard that is drawn on the stage, for screens that have none of their own.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local button = require("scenecast.ui.button").button

local MAX_CHARACTERS = 10000
local RULES = {
  value = "string", max = { min = 1, max = MAX_CHARACTERS, whole = true }, kind = { "text", "number", "email" },
  placeholder = "string", done_text = "string", change = "function", done = "function",
}

-- A layout is its rows from the top. A key types its own name, unless it is in SPECIAL_KEYS or names a layout.
local LAYOUTS = {
  text = { "q w e r t y u i o p", "a s d f g h j k l", "shift z x c v b n m backspace", "symbols accents space done" },
  email = { "q w e r t y u i o p", "a s d f g h j k l", "shift z x c v b n m backspace", "symbols @ . - _ done" },
  symbols = { "1 2 3 4 5 6 7 8 9 0", "- / : ; ( ) & @ + =", ". , ? ! ' \" # _ backspace", "letters space done" },
  accents = { "á à â ä ã å æ ç é è", "ê ë í î ï ł ñ ó ô ö", "shift õ ø ß ú ü š ž backspace", "letters space done" },
  number = { "1 2 3 -", "4 5 6 .", "7 8 9 backspace", "0 done" },
}
local SPECIAL_KEYS = {
  shift = { text = "⇧", width = 1.5 }, backspace = { text = "⌫", width = 1.5 }, space = { text = " ", width = 4.5 },
  symbols = { text = "123", width = 1.6 }, accents = { text = "é", width = 1.3 }, letters = { text = "abc", width = 2 },
  done = { width = 2.6 },
}
-- string.upper knows only ASCII.
local CAPITALS = { ["ł"] = "Ł", ["š"] = "Š", ["ž"] = "Ž", ["ß"] = "ß" }

---@param letter string
---@return string
local function capital(letter)
  local code = utf8.codepoint(letter)
  return CAPITALS[letter] or (code >= 0xe0 and utf8.char(code - 0x20)) or letter:upper()
end

---@param rows { key: sc.Node, width: number }[][]
---@param width number
---@param height number
---@param gap number
local function place_keys(rows, width, height, gap)
  local row_height = height / #rows
  for index, keys in ipairs(rows) do
    local total, left = 0, 0
    for _, entry in ipairs(keys) do total = total + entry.width end
    for _, entry in ipairs(keys) do
      local key_width = (width + gap) * entry.width / total
      widget.fit(entry.key, key_width - gap, row_height - gap)
      widget.place(entry.key, left, height - index * row_height, key_width - gap, row_height - gap)
      left = left + key_width
    end
  end
end

---@param options ui.KeyboardOptions
---@return ui.Keyboard
local function keyboard(options)
  local node = widget.make_node(sc.node, options, RULES)
  local kind, max, key_height, gap = options.kind or "text", options.max or 200, theme.control_height, theme.gap / 3
  local field = node:add(sc.rect { anchor_x = 0, anchor_y = 1, color = theme.surface, clip = true,
    corner_radius = theme.corner_radius / 2 })
  local typed = field:add(sc.label { font = theme.font, font_size = theme.font_size, anchor_x = 0 })
  local caret = field:add(sc.rect { width = 3, height = 1.2 * theme.font_size, color = theme.accent })
  local keys = node:add(sc.node {})
  local value, shifted, rows = "", false, {}

  local function set_value(text)
    if not utf8.len(text) then error("the value is not UTF-8 text") end
    value = text:sub(1, (utf8.offset(text, max + 1) or #text + 1) - 1)
    local empty = value == ""
    typed:set { text = empty and options.placeholder or value, color = empty and theme.muted or theme.text }
    local text_width = empty and 0 or typed.width
    typed:set { x = math.min(3 * gap, field.width - 3 * gap - text_width), y = field.height / 2 }
    caret:set { x = typed.x + text_width + (empty and -3 or 3), y = typed.y }
  end

  local function arrange(width, height)
    field:set { y = height, width = width, height = math.max(height / 5 - gap, 0) }
    place_keys(rows, width, 0.8 * height, gap)
    set_value(value)
  end

  local function edit(text, touch)
    local before = value
    set_value(text)
    if value ~= before and options.change then options.change(node, value, touch) end
  end

  local function caption(name)
    if name == "done" then return options.done_text or "OK" end
    return SPECIAL_KEYS[name] and SPECIAL_KEYS[name].text or shifted and capital(name) or name
  end

  local function set_shifted(on)
    if on == shifted then return end
    shifted = on
    for _, row in ipairs(rows) do
      for _, entry in ipairs(row) do entry.key.text = caption(entry.name) end
    end
  end

  local show_layout
  local function press(name, touch)
    if name == "done" then
      if options.done then options.done(node, value, touch) end
    elseif name == "shift" then
      set_shifted(not shifted)
    elseif name == "backspace" then
      edit(value:sub(1, (utf8.offset(value, -1) or 1) - 1), touch)
    elseif LAYOUTS[name] or name == "letters" then
      show_layout(LAYOUTS[name] and name or kind)
      arrange(node.width, node.height)
    else
      local letter = caption(name)
      set_shifted(false)
      edit(value .. letter, touch)
    end
  end

  function show_layout(name)
    rows = {}
    for _, key in ipairs(keys:children()) do key:remove() end
    for index, names in ipairs(LAYOUTS[name]) do
      rows[index] = {}
      for key_name in names:gmatch "%S+" do
        local special = SPECIAL_KEYS[key_name]
        local color = key_name == "done" and theme.accent or special and key_name ~= "space" and theme.surface
        local key = keys:add(button { name = "key " .. key_name:gsub("[/:]", { ["/"] = "slash", [":"] = "colon" }),
          text = caption(key_name), font = theme.font, color = color or theme.raised,
          corner_radius = theme.corner_radius / 2, tap = function(_, touch) press(key_name, touch) end })
        local width = kind ~= "number" and special and special.width or 1
        table.insert(rows[index], { key = key, name = key_name, width = width })
      end
    end
  end

  show_layout(kind)
  set_value(options.value or "")
  node:extend { value = check.property("value", "string", function() return value end, set_value) }
  return widget.register(node, options, {
    measure = function(available_width) return math.min(12 * key_height, available_width), 5 * key_height end,
    arrange = arrange,
  })
end

return { keyboard = keyboard }
