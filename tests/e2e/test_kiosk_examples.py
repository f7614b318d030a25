"""A visitor's way through the kiosk starter and the museum's kiosk."""

import json
import shutil

from harness import ROOT, run_bots, run_scene

STARTER = ROOT / "examples/starters/kiosk"
# A page is slid in by its parent, which is the child of the pages. `tap` waits until that has come to rest.
PRELUDE = """
local function at_rest(node)
  while node.parent.parent.kind ~= "stage" do node = node.parent end
  return #node.parent:children() == 1 and math.abs(node.x) < 0.5
end
local function sees(bot, name)
  return bot:wait_until(function() return bot:find(name) and at_rest(bot:find(name)) and bot:find(name) end, 60)
end
local function tap(bot, ...)
  for _, name in ipairs { ... } do bot:tap(sees(bot, name)) end
end
"""


def visit_with_bot(server, folder, steps):
    run_bots(server.url, folder, f"{PRELUDE}return function(bot)\n{steps}\nend", "--clients", 1)
    assert not server.complaints()


def test_an_order_is_kept_on_the_way_back_and_then_sent(serve, tmp_path):
    server = serve(STARTER)
    visit_with_bot(server, tmp_path, """bot:connect { width = 720, height = 1280 }
        tap(bot, "welcome", "checkout", "item 1", "item 4", "checkout", "back", "item 1", "item 2")
        tap(bot, "minus 2", "checkout", "key shift", "key a", "key l", "key done")
        bot:wait_until(function() return bot:find "thanks" end, 60)
        assert(bot:find "thanks".text == "Thank you Al")""")
    server.wait_for("total")
    orders = [json.loads(line) for line in server.out if line.startswith("{")]
    assert orders == [{"name": "Al", "items": {"Coffee": 2, "Cherry cake": 1}, "total": "€10.90"}]


def test_the_starter_reads_a_menu_with_decimal_commas_and_names_what_is_wrong_in_one(tmp_path):
    folder = shutil.copytree(STARTER, tmp_path / "kiosk")
    menu = "Name;Price;Picture\r\nCafé;3,20;pictures\\coffee.svg\r\n"
    (folder / "menu.csv").write_text(menu, "utf-8-sig")
    assert run_scene(folder).returncode == 0
    (folder / "menu.csv").write_text(menu + "Tea;ask;pictures/tea.svg\r\n", "utf-8-sig")
    assert "the price of Tea is 'ask'; write it as in 3.20" in run_scene(folder).stderr
    (folder / "menu.csv").write_text(menu + "Tea;1,200;\r\n", "utf-8")
    assert "the price of Tea is '1,200'" in run_scene(folder).stderr
    (folder / "menu.csv").write_text(menu + "Café;4;\r\n", "utf-8")
    assert "two items are named Café" in run_scene(folder).stderr
    (folder / "menu.csv").write_text(menu.replace("Price", "Cost"), "utf-8")
    assert "needs the columns name, price and picture" in run_scene(folder).stderr


def test_an_item_can_be_ordered_though_its_picture_is_missing(serve, tmp_path):
    folder = shutil.copytree(STARTER, tmp_path / "kiosk")
    (folder / "menu.csv").write_text("name,price,picture\nSoup,5,pictures/soup.jpg\nWater,1,\n", "utf-8")
    server = serve(folder)
    visit_with_bot(server, tmp_path, """bot:connect { width = 1280, height = 720 }
        tap(bot, "welcome", "item 1", "item 2", "checkout", "key done")""")
    server.wait_for("pictures/soup.jpg")
    assert json.loads(server.wait_for("total"))["items"] == {"Soup": 1, "Water": 1}


def test_a_visitor_of_the_museum_finds_the_way_to_an_object(serve, tmp_path):
    visit_with_bot(serve(ROOT / "examples/kiosk"), tmp_path, """bot:connect { width = 1280, height = 720 }
        tap(bot, "language", "fr", "card", "way")
        bot:wait_until(function() return not bot:find "story" end, 60)
        tap(bot, "back")
        sees(bot, "story")""")
