-- A museum kiosk beside a wall of three panels.
--
--   scenecast-server examples/kiosk
--   scenecast-view localhost:7420                  the kiosk; a phone gets the same pages
--   scenecast-view localhost:7420 --screen wall    the whole wall; its panels are r1c1, r1c2 and r1c3
--
-- The curators edit objects.csv and texts.csv in a spreadsheet. make-content.py made up the collection.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local A = sc.actions

local LANGUAGES = { "en", "fr", "ar" }
local IDLE_SECONDS = 90
-- These are SVG path data in the coordinates of map.svg. Each leads from the entrance to the middle of a room.
local ROUTES = {
  { d = "M500 640V540Q500 490 450 490H290", x = 220, y = 490 },
  { d = "M500 640V210Q500 160 450 160H290", x = 220, y = 160 },
  { d = "M500 640V210Q500 160 550 160H710", x = 780, y = 160 },
  { d = "M500 640V540Q500 490 550 490H710", x = 780, y = 490 },
}

local theme = ui.theme
theme.accent, theme.surface, theme.raised = "#b9532a", "#2a2420", "#40362f"
theme.text, theme.muted = "#fbf4ea", "#c4b5a5"

local objects, texts = sc.csv.read "objects.csv", {}
for _, row in ipairs((sc.csv.read "texts.csv")) do texts[row.key] = row end

---@param key string
---@param language string
---@return string
local function say(key, language) return texts[key] and texts[key][language] or key end

---Returns a sprite that gets its photo once that has been read, so that a large one never holds up the show.
---@param object table<string, string>
---@param props sc.SpriteProps
---@return sc.Sprite
local function photo(object, props)
  local sprite, path = sc.sprite(props):set { fit = "cover", opacity = 0 }, "photos/" .. object.photo
  sc.load(path, function(ok, problem)
    if not ok then return print(problem) end
    if sprite.alive then sprite:set { image = path }:run(A.fade_in(0.2)) end
  end)
  return sprite
end

---- The wall plays the attract video, and shows the object that a visitor has opened.

sc.wall { columns = 3, rows = 1, panel_width = 1920, panel_height = 1080, bezel = 40 }
sc.screen("wall", { delay = 0.1 })
local wall = sc.stage
wall:add(sc.video { file = "attract.mp4", loop = true, fit = "cover", anchor_x = 0, anchor_y = 0, width = wall.width,
  height = wall.height })
wall:add(sc.rect { anchor_x = 0, anchor_y = 0, width = wall.width, height = 320, gradient = { "#0000", "#000d" } })
for panel, language in ipairs(LANGUAGES) do
  wall:add(ui.label { text = say("title", language), lang = language, bold = true, font_size = 130,
    x = (panel - 1) * 1960 + 960, y = 120 })
end

local featured
---@param object table<string, string>
local function feature_on_wall(object)
  if featured and featured.alive then featured:remove() end
  featured = wall:add(sc.rect { x = wall.width / 2, y = 640, width = 1760, height = 720, corner_radius = 360,
    gradient = { "#40362f", "#1b1714" }, shadow = { blur = 80, y = -20, color = "#000c" }, flatten = true })
  featured:add(photo(object, { x = 360, y = 360, width = 640, height = 640, corner_radius = 320 }))
  for line, language in ipairs(LANGUAGES) do
    featured:add(ui.label { text = say(object.form, language) .. " · " .. say(object.glaze, language), lang = language,
      x = 1180, y = 660 - 150 * line, font_size = 76, max_width = 900, overflow = "shrink" })
  end
  featured:run(A.sequence(A.fade_in(0.4), A.delay(12), A.fade_out(1), A.remove_self()))
end

---- The kiosk's pages. Each is built for one visit, in that visitor's language.

---@class Visit
---@field language string
---@field pages ui.Pages
---@field first_in_view integer the object at which the collection opens

---@param visit Visit
---@param key string
---@param props sc.LabelProps
---@return sc.Label
local function label(visit, key, props)
  return ui.label { text = say(key, visit.language), lang = visit.language, font_size = 32 }:set(props)
end

---@param visit Visit
---@param title string
---@param button? sc.Node
---@return sc.Node
local function header(visit, title, button)
  local back = ui.button { name = "back", icon = "icons/back.svg", alt = "Back", color = theme.raised, width = 96,
    tap = function() visit.pages:back() end }
  return ui.row { not button and back,
    ui.row { grow = 1, justify = "start", label(visit, title, { font = theme.bold_font, font_size = 46 }) }, button }
end

---@param visit Visit
---@param object table<string, string>
---@param width number
---@param height number
---@return sc.Node
local function card(visit, object, width, height)
  local node = sc.rect { name = "card", corner_radius = 24, gradient = { "#3a312b", theme.surface } }
  node:add(photo(object, { x = width / 2, y = height - 136, width = 232, height = 232, corner_radius = 116 }))
  local line = { x = width / 2, max_width = width - 32, overflow = "ellipsis" }
  node:add(label(visit, object.form, line):set { y = 92, font = theme.bold_font, font_size = 32 })
  node:add(label(visit, object.glaze, line):set { y = 46, font_size = 28, color = theme.muted })
  return node
end

---@param visit Visit
---@return sc.Node
local function collection_page(visit)
  local list = ui.list { name = "collection", count = #objects, column_width = 290, row_height = 390, gap = 20,
    row = function(index, width, height) return card(visit, objects[index], width, height) end,
    tap = function(_, index)
      visit.first_in_view = index
      visit.pages:show("object", objects[index])
      feature_on_wall(objects[index])
    end }
  list:scroll_to_row(visit.first_in_view, 0)
  local language = ui.button { name = "language", icon = "icons/language.svg", font_size = 28, color = theme.raised,
    text = say("language", visit.language), tap = function() visit.pages:show "welcome" end }
  return ui.column { padding = 28, header(visit, "title", language), list }
end

---@param visit Visit
---@param object table<string, string>
---@return sc.Node
local function object_page(visit, object)
  local language = visit.language
  local facts = ("%s %s · %s %s · %s"):format(say("room", language), object.room, object.height, say("cm", language),
    object.number)
  local story = say("about " .. object.glaze, language) .. "\n\n" .. say("making", language)
  local direction = language == "ar" and "rtl" or "ltr"
  return ui.column { padding = 28, header(visit, object.form),
    ui.row { grow = 1, gap = 40, portrait = { direction = "column", gap = 24 },
      ui.column { width = 440,
        photo(object, { width = 400, height = 400, corner_radius = 28, alt = say(object.form, language) }),
        ui.button { name = "way", icon = "icons/map.svg", text = say("way", language), width = 400, font_size = 30,
          tap = function() visit.pages:show("map", object) end } },
      ui.scroll { name = "story", padding = 16, align = direction == "rtl" and "end" or "start",
        label(visit, object.glaze, { font = theme.bold_font, font_size = 40 }),
        label(visit, facts, { color = theme.muted, direction = direction }),
        ui.label { markup = story, lang = language, font_size = 32, line_height = 1.4 } } } }
end

---@param visit Visit
---@param object table<string, string>
---@return sc.Node
local function map_page(visit, object)
  local map = sc.node {}
  local plan = map:add(sc.node { x = -500, y = 350 }) -- This is the top left corner, where SVG coordinates start.
  plan:add(sc.sprite { image = "map.svg", anchor_x = 0, anchor_y = 1 })
  local wanted = ROUTES[tonumber(object.room)]
  for room, route in ipairs(ROUTES) do
    local name = say("room", visit.language) .. " " .. room
    plan:add(label(visit, name, { x = route.x, y = 90 - route.y, font_size = 44 }))
  end
  if wanted then
    local line = plan:add(sc.path { d = wanted.d, filled = false, stroke = 12, stroke_color = "#ffb56b", cap = "round",
      dash = { 1, 24 }, trim_end = 0 })
    line:run(A.forever(A.sequence(A.tween(0, { trim_end = 0 }), A.tween(1.6, { trim_end = 1 }), A.delay(1.5))))
    plan:add(photo(object, { x = wanted.x, y = -wanted.y - 20, width = 140, height = 140, corner_radius = 70 }))
  end
  plan:add(sc.circle { x = 500, y = -650, radius = 26, color = theme.accent, stroke = 6, shadow = { blur = 16 } })
  plan:add(label(visit, "here", { x = 500, y = -735, font_size = 44 }))
  local area = ui.column { grow = 1, map }
  area:on_layout(function() map.scale = math.min(area.width / 1000, area.height / 840) end)
  return ui.column { padding = 28, header(visit, "way"), area }
end

---@param visit Visit
---@return sc.Node
local function welcome_page(visit)
  local choices = ui.row { portrait = { direction = "column" } }
  for _, language in ipairs(LANGUAGES) do
    choices:add(ui.button { name = language, text = say("language", language), width = 320, tap = function()
      visit.language = language
      visit.pages:show "collection"
    end })
  end
  local featured_object = objects[math.random(#objects)]
  return ui.column { padding = 40, gap = 30,
    photo(featured_object, { width = 320, height = 320, corner_radius = 160 }),
    label(visit, "title", { font = theme.bold_font, font_size = 72 }),
    label(visit, "invitation", { color = theme.muted, align = "center" }),
    choices }
end

sc.page { title = "Clay and Fire", color = "#1b1714" }

sc.on("join", function(client)
  if client.screen then return end
  local visit = { language = "en", first_in_view = 1 }
  local overlay = client.overlay
  client:watch(nil)
  overlay.background = "#1b1714"
  visit.pages = overlay:add(ui.pages { page = "collection", pages = {
    welcome = function() return welcome_page(visit) end,
    collection = function() return collection_page(visit) end,
    object = function(_, object) return object_page(visit, object) end,
    map = function(_, object) return map_page(visit, object) end,
  } })

  -- A kiosk that is left alone starts afresh for the next visitor.
  ui.on_idle(overlay, IDLE_SECONDS, function()
    visit.language, visit.first_in_view = "en", 1
    if visit.pages.page ~= "welcome" then visit.pages:reset "welcome" end
  end)
end)
