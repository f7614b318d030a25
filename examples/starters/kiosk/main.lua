-- A café's ordering kiosk. Run the server with --dev, and every save shows at once.
-- Edit menu.csv in a spreadsheet, and put your own photos in pictures/.
local sc = require "scenecast"
local ui = require "scenecast.ui"

local IDLE_SECONDS = 45 -- A kiosk that nobody has touched for this long forgets its order.

local theme = ui.theme
theme.accent, theme.surface, theme.raised = "#c8502a", "#ffffff", "#ecdfd0"
theme.text, theme.muted = "#33241b", "#80705f"

---@alias Order table<string, integer> how many of each item, by its name

local menu = sc.csv.read "menu.csv"
local prices = {} ---@type table<string, number>
for _, item in ipairs(menu) do
  assert(item.name and item.price and item.picture, "menu.csv needs the columns name, price and picture")
  if prices[item.name] then error(("menu.csv: two items are named %s"):format(item.name)) end
  -- A cell is text, and some countries write 3,20 for 3.20. So 1,200 could be read in two ways, and is refused.
  prices[item.name] = item.price:find "^%-?%d*[.,]?%d?%d?$" and tonumber((item.price:gsub(",", ".")))
    or error(("menu.csv: the price of %s is '%s'; write it as in 3.20 or 1200"):format(item.name, item.price))
end

---@param amount number
---@return string
local function money(amount) return ("€%.2f"):format(amount) end

---@param order Order
---@return string
local function total(order)
  local sum = 0
  for name, count in pairs(order) do sum = sum + count * prices[name] end
  return money(sum)
end

---@param pages ui.Pages
---@return sc.Node
local function welcome_page(pages)
  local page = ui.column { name = "welcome", gradient = { "#e07a3f", "#8f2d1b" }, gap = 36,
    sc.sprite { image = "pictures/coffee.svg", width = 280, height = 280, fit = "cover", corner_radius = 140 },
    ui.label { text = "Corner Café", bold = true, font_size = 84, color = "white" },
    ui.label { text = "Touch to order", color = "white" } }
  page:on_touch { tap = function() pages:show("menu", {}) end }
  return page
end

---Returns an item's card. A tap on it adds one to the order, and its minus button takes one away.
---@param index integer
---@param order Order
---@param changed fun()
---@return sc.Node
local function card(index, order, changed)
  local item, picture = menu[index], sc.sprite { fit = "cover", corner_radius = 16 }
  if item.picture ~= "" then -- The server reads a large photo in the background, so that the screen does not stall.
    sc.load(item.picture, function(ok, err)
      if not ok then print(err) elseif picture.alive then picture.image = item.picture end
    end)
  end
  local badge = ui.label { bold = true, color = "white" }
  local counter = ui.row { color = theme.accent, corner_radius = 36, width = 72, height = 72, badge }
  local minus ---@type ui.Button
  local function add(amount)
    local count = math.max((order[item.name] or 0) + amount, 0)
    order[item.name], badge.text = count > 0 and count or nil, count
    minus.visible, counter.visible = count > 0, count > 0
    changed()
  end
  minus = ui.button { name = "minus " .. index, text = "−", color = theme.surface, corner_radius = 36, width = 72,
    height = 72, tap = function() add(-1) end }
  add(0)
  local node = ui.column { name = "item " .. index, color = theme.surface, corner_radius = 28, padding = 16, gap = 12,
    shadow = { blur = 16, y = -4, color = "#0002" },
    ui.stack { picture, ui.row { justify = "between", align = "start", padding = 8, minus, counter } },
    ui.row { justify = "between", gap = 12,
      ui.label { text = item.name, bold = true, font_size = 28, overflow = "shrink" },
      ui.label { text = money(prices[item.name]), font_size = 28 } } }
  node:on_touch { tap = function() add(1) end }
  return node
end

---@param pages ui.Pages
---@param order Order
---@return sc.Node
local function menu_page(pages, order)
  local checkout = ui.button { name = "checkout", tap = function() pages:show("name", order) end }
  local function show_total() checkout:set { text = "Order · " .. total(order), enabled = next(order) ~= nil } end
  show_total()
  local list = ui.list { count = #menu, column_width = 300, row_height = 260, gap = 24, padding = 24,
    row = function(index) return card(index, order, show_total) end }
  local cancel = ui.button { text = "Cancel", color = theme.raised, tap = function() pages:reset() end }
  return ui.column { gap = 0, list, ui.row { justify = "between", padding = 24, cancel, checkout } }
end

---@param pages ui.Pages
---@param order Order
---@return sc.Node
local function name_page(pages, order)
  local back = ui.button { name = "back", text = "Back", color = theme.raised, tap = function() pages:back() end }
  return ui.column { padding = 24, gap = 32, align = "stretch",
    ui.row { justify = "start", back, ui.label { text = "Who is it for?", bold = true, font_size = 48 } },
    ui.keyboard { placeholder = "Your name", max = 20, done_text = "Send", done = function(_, name)
      -- Send the order to your kitchen or till here, as with sc.fetch.
      print(sc.json.encode { name = name, items = order, total = total(order) })
      pages:reset("thanks", name)
    end } }
end

---@param pages ui.Pages
---@param name string
---@return sc.Node
local function thanks_page(pages, name)
  local page = ui.column { padding = 40,
    ui.label { name = "thanks", text = "Thank you " .. name, bold = true, font_size = 72, align = "center" },
    ui.label { text = "Please pay at the counter.", color = theme.muted } }
  page:after(5, function() pages:reset() end)
  return page
end

-- Each screen or phone gets pages of its own, on its overlay, and they follow its shape.
sc.on("join", function(client)
  client:watch(nil)
  client.overlay.background = "#faf3ea"
  local pages = client.overlay:add(ui.pages { page = "welcome",
    pages = { welcome = welcome_page, menu = menu_page, name = name_page, thanks = thanks_page } })
  ui.on_idle(client.overlay, IDLE_SECONDS, function()
    if pages.page ~= "welcome" then pages:reset() end
  end)
end)
