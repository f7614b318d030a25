-- A café's ordering kiosk. Run the server with --dev, and every save shows at once.
-- Edit menu.csv in a spreadsheet, and put your own photos in pictures/.
local sc = require "scenecast"
local ui = require "scenecast.ui"

local IDLE_SECONDS = 45 -- A kiosk that nobody has touched for this long forgets its order.

local theme = ui.theme
theme.accent, theme.surface, theme.raised = "#c8502a", "#ffffff", "#ecdfd0"
theme.text, theme.muted = "#33241b", "#80705f"

---@alias Order { total: number, counts: table<string, integer> } `counts` says how many of each item, by its name

local menu = {} ---@type { name: string, picture: string, price: number }[]
for index, row in ipairs((sc.csv.read "menu.csv")) do
  local price = tonumber((row.price:gsub(",", "."))) -- A cell is text, and some countries write 3,20 for 3.20.
  if not price then error(("menu.csv: the price of %s is '%s', which is not a number"):format(row.name, row.price)) end
  menu[index] = { name = row.name, picture = row.picture, price = price }
end

---@param amount number
---@return string
local function money(amount) return ("€%.2f"):format(amount) end

---@param pages ui.Pages
---@return sc.Node
local function welcome_page(pages)
  local page = ui.column { name = "welcome", gradient = { "#e07a3f", "#8f2d1b" }, gap = 36,
    sc.sprite { image = menu[1].picture, width = 280, height = 280, fit = "cover", corner_radius = 140 },
    ui.label { text = "Corner Café", bold = true, font_size = 84, color = "white" },
    ui.label { text = "Touch to order", color = "white" } }
  page:on_touch { tap = function() pages:show("menu", { total = 0, counts = {} }) end }
  return page
end

---@param pages ui.Pages
---@param order Order
---@return sc.Node
local function menu_page(pages, order)
  local checkout = ui.button { name = "checkout", tap = function() pages:show("name", order) end }
  local function show_total()
    checkout:set { text = "Order · " .. money(order.total), enabled = next(order.counts) ~= nil }
  end
  show_total()
  local function card(index, width)
    local item, title = menu[index], ui.label { bold = true, font_size = 28, overflow = "shrink" }
    local function show_count()
      local count = order.counts[item.name]
      title:set { text = (count and count .. " × " or "") .. item.name, color = count and theme.accent or theme.text }
    end
    show_count()
    assert(sc.load(item.picture)) -- This waits for a large photo without holding up the screen.
    local node = ui.column { name = "item " .. index, color = theme.surface, corner_radius = 28, padding = 16, gap = 16,
      shadow = { blur = 16, y = -4, color = "#0002" },
      sc.sprite { image = item.picture, width = width - 32, height = 210, fit = "cover", corner_radius = 16 },
      ui.row { justify = "between", gap = 12, title, ui.label { text = money(item.price), font_size = 28 } } }
    node:on_touch { tap = function()
      order.counts[item.name], order.total = (order.counts[item.name] or 0) + 1, order.total + item.price
      show_count()
      show_total()
    end }
    return node
  end
  local list = ui.list { count = #menu, row = card, column_width = 300, row_height = 300, gap = 24, padding = 24 }
  local cancel = ui.button { text = "Cancel", color = theme.raised, tap = function() pages:reset() end }
  return ui.column { gap = 0, list, ui.row { justify = "between", padding = 24, cancel, checkout } }
end

---@param pages ui.Pages
---@param order Order
---@return sc.Node
local function name_page(pages, order)
  local back = ui.button { name = "back", text = "Back", color = theme.raised, tap = function() pages:back() end }
  return ui.column { padding = 24, gap = 32,
    ui.row { justify = "start", back, ui.label { text = "Who is it for?", bold = true, font_size = 48 } },
    ui.keyboard { placeholder = "Your name", max = 20, done_text = "Send", done = function(_, name)
      -- Send the order to your kitchen or till here, as with sc.fetch.
      print(sc.json.encode { name = name, items = order.counts, total = money(order.total) })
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
