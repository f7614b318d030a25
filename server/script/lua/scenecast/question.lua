-- client:ask draws its question with this module, on the overlay of a viewer that has no dialog of its own.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local widget = require "scenecast.ui.widget"

local OVER_THE_SCENE, MARGIN, MAX_KEYBOARD_WIDTH, KEYBOARD_HEIGHT = 1e20, 24, 1100, 500

---@class scenecast.question.Question
---@field label string
---@field value string
---@field kind "text"|"number"|"email"
---@field max integer
---@field submit fun(client: sc.Client, text: string?)
---@field cut fun(text: string, max: integer): string, integer gives the first `max` characters, and how many those are

---@class scenecast.question.Dialog
---@field key fun(key: sc.Key)
---@field text fun(text: string)
---@field close fun()

---@param client sc.Client
---@param question scenecast.question.Question
---@return scenecast.question.Dialog
return function(client, question)
  local value, theme = question.value, ui.theme
  local backdrop, keyboard

  ---@param text string
  local function set_value(text)
    value = question.cut(text, question.max)
    if keyboard.alive then keyboard.value = value end
  end

  local function draw()
    local overlay = client.overlay
    if backdrop then backdrop:remove() end
    backdrop = overlay:add(sc.rect {
      name = "question", anchor_x = 0, anchor_y = 0, width = overlay.width, height = overlay.height,
      z = OVER_THE_SCENE,
    })
    backdrop:on_touch {} -- The scene behind the question gets no touches.
    local width, middle = math.min(overlay.width - 2 * MARGIN, MAX_KEYBOARD_WIDTH), overlay.width / 2
    local bottom = math.max(MARGIN, (overlay.height - KEYBOARD_HEIGHT) / 2 - 80)
    local top = bottom + KEYBOARD_HEIGHT + MARGIN
    keyboard = backdrop:add(ui.keyboard {
      name = "keyboard", x = middle, y = bottom + KEYBOARD_HEIGHT / 2, width = width, height = KEYBOARD_HEIGHT,
      value = value, kind = question.kind, max = 10000,
      change = function(_, text) set_value(text) end,
      done = function() question.submit(client, value) end,
    })
    backdrop:add(ui.button {
      name = "dismiss", text = "×", alt = "Cancel", color = theme.raised,
      x = middle + width / 2 - 40, y = top + 40, width = 80, height = 80,
      tap = function() question.submit(client, nil) end,
    })
    local label = backdrop:add(sc.label {
      name = "label", text = question.label, font = theme.bold_font, font_size = 44, color = theme.text,
      x = middle - width / 2, y = top + 12, anchor_x = 0, anchor_y = 0, max_width = width - 80 - MARGIN,
    })
    backdrop.color = widget.is_light(label.color) and "#10151f" or "#eef1f6" -- The scene may have a light theme.
    label.scale = math.min(1, (overlay.height - label.y - MARGIN) / math.max(label.height, 1))
  end

  draw()
  -- The question is drawn again when the display turns, or when the scene has cleared the overlay.
  local watcher = sc.every(0.1, function()
    local overlay = client.overlay
    if not (backdrop.alive and backdrop.width == overlay.width and backdrop.height == overlay.height) then draw() end
  end)

  return {
    text = function(text) set_value(value .. text) end,
    key = function(key)
      if key.name == "Backspace" then
        local _, characters = question.cut(value, question.max)
        set_value((question.cut(value, math.max(characters - 1, 0))))
      elseif not key.repeated and (key.name == "Enter" or key.name == "Escape") then
        question.submit(client, key.name == "Enter" and value or nil)
      end
    end,
    close = function()
      watcher:cancel()
      backdrop:remove()
    end,
  }
end
