"""Questions, keys, the wheel, gamepads, sc.page, screen readers and bans, in headless Chromium."""

from PIL import Image

from api_client import ask
from harness import TOKEN, wait_until
from input_scenes import ASKER, FAMILY, LISTENER, lines

PHONE = {"isMobile": True, "hasTouch": True, "deviceScaleFactor": 3}
GAMEPAD = """window.pad = { connected: true, axes: [-0.5, 0, 0, 0], buttons: [{ pressed: true, value: 1 }] };
navigator.getGamepads = () => [null, pad];"""
READABLE = """local sc = require "scenecast"
sc.page { title = "Le quiz", lang = "fr", icon = "icon.png", messages = { kicked = "Au revoir" } }
sc.stage:add(sc.label { text = "<b>Bonjour</b>", x = 960, y = 900 })
sc.stage:add(sc.label { text = "Hidden", x = 960, y = 800, visible = false })
sc.stage:add(sc.sprite { image = "icon.png", alt = "A logo", x = 960, y = 700 })
local button = sc.stage:add(sc.rect { x = 960, y = 300, width = 400, height = 100 })
button:add(sc.label { text = "Start", x = 200, y = 50 })
button:on_touch { tap = function() print "pressed" end }
"""
ROUND_PAD = """local sc = require "scenecast"
sc.on("join", function(client)
  client:watch(nil)
  local overlay = client.overlay
  overlay:add(sc.circle { x = overlay.width / 2, y = overlay.height / 2, radius = 300, color = "#f00" })
end)
"""


def test_a_question_is_a_text_field_that_counts_characters_as_people_do(serve, visit):
    server = serve(ASKER)
    tab = visit(server.url, 640, 360)
    tab.waitFor(".question input:focus")
    assert tab.inputValue(".question input") == "A"
    tab.devtools("Input.imeSetComposition", {"text": "にほんご", "selectionStart": 4, "selectionEnd": 4})
    assert tab.inputValue(".question input") == "にほんご"
    tab.keyboard("insertText", "日本")
    tab.keyboard("insertText", FAMILY)
    tab.keyboard("type", "x")
    tab.keyboard("press", "Enter")
    assert server.wait_for("answer") == f"answer 日本{FAMILY}"
    other = visit(server.url, 640, 360)
    other.waitFor(".question input:focus")
    other.keyboard("press", "Escape")
    server.wait_for("answer nil")
    assert lines(server, "the scene heard") == []


def test_keys_text_the_wheel_and_a_gamepad_reach_the_scene(serve, visit):
    server = serve(LISTENER)
    tab = visit(server.url, 640, 360, script=GAMEPAD)
    assert server.wait_for("pad") == "pad\t2\ttrue\ttrue\t-0.5"
    tab.wait_for_color(160, 180, (255, 255, 255))
    tab.keyboard("press", "PageDown")
    tab.keyboard("press", "Shift+KeyA")
    tab.devtools("Input.dispatchMouseEvent", {"type": "mouseWheel", "x": 160, "y": 180, "deltaX": 0, "deltaY": 50})
    assert server.wait_for("wheel") == "wheel 0 50 from 1"
    tab.keyboard("down", "ArrowUp")
    tab.evaluate("void window.dispatchEvent(new Event('blur'))")
    server.wait_for("ArrowUp up")
    tab.keyboard("up", "ArrowUp")
    tab.evaluate("pad = null")
    server.wait_for("pad\t2\tfalse")
    assert lines(server, "text") == ["text A"]
    assert [line for line in lines(server, "key") if "Shift]" not in line] == [
        "key [PageDown] PageDown down", "key [PageDown] PageDown up", "key [A] KeyA down shift",
        "key [A] KeyA up shift", "key [ArrowUp] ArrowUp down", "key [ArrowUp] ArrowUp up"]


def test_a_tap_may_slide_24_css_pixels_on_a_dense_phone(serve, visit):
    server = serve(LISTENER)
    tab = visit(server.url, 320, 180, **PHONE)
    tab.wait_for_color(100, 100, (255, 255, 255))
    for slide in (40, 20):
        tab.fingers("Start", (0, 40, 90))
        tab.fingers("Move", (0, 40 + slide, 90))
        tab.fingers("End")
    tab.keyboard("press", "End")
    server.wait_for("End up")
    assert lines(server, "tap") == ["tap"]


def test_a_pad_keeps_its_shape_when_the_phone_turns_while_it_reconnects(serve, visit):
    server = serve(ROUND_PAD)
    tab = visit(server.url, 200, 400, isMobile=True, hasTouch=True)
    tab.wait_for_color(100, 200, (255, 0, 0))
    server.stop()
    tab.setViewportSize({"width": 400, "height": 200})

    def is_round():
        red, green, *_ = tab.picture().split()
        box = Image.composite(red, green, green.point(lambda level: 255 * (level < 9))).point(
            lambda level: level > 250 and 255).getbbox()
        return box and abs((box[2] - box[0]) - (box[3] - box[1])) <= 2 and abs(box[0] + box[2] - 400) <= 2
    wait_until(is_round, "a round pad in the middle")


def test_the_page_has_the_scenes_words_and_can_be_used_without_eyes_or_a_pointer(serve, visit, tmp_path):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "icon.png")
    server = serve(READABLE)
    tab = visit(server.url, 640, 360)
    tab.waitFor("main button")
    tree = tab.devtools("Accessibility.getFullAXTree", {})["nodes"]
    spoken = {(node["role"]["value"], node["name"]["value"]) for node in tree if node.get("name", {}).get("value")}
    assert {("RootWebArea", "Le quiz"), ("StaticText", "<b>Bonjour</b>"), ("image", "A logo"),
            ("button", "Start")} <= spoken
    assert "Hidden" not in str(spoken)
    assert tab.evaluate("document.documentElement.lang") == "fr"
    assert tab.evaluate("fetch(document.querySelector('link[rel=icon]').href).then((response) => response.ok)")
    tab.keyboard("press", "Tab")
    tab.keyboard("press", "Enter")
    server.wait_for("pressed")
    ask(server, "POST", "clients/1/kick")
    tab.waitFor("text=Au revoir")
    assert lines(server, "pressed") == ["pressed"]


def test_the_console_bans_a_device_and_lifts_the_ban(serve, visit):
    server = serve('require("scenecast").on("join", function(client) print("joined " .. client.uid) end)')
    phone = visit(server.url, 640, 360)
    joined = server.wait_for("joined")
    console = visit(server.url + "console", 1000, 700)
    console.fill("#token", TOKEN)
    console.click("#unlock")
    console.click("#clients button:text('Ban')")
    phone.waitFor("text=You have been disconnected")
    phone.reload()
    phone.waitFor("text=You have been disconnected")
    console.click("#bans button:text('Lift ban')")
    console.waitFor("#ban-table", {"state": "hidden"})
    phone.click("text=Join again")
    assert server.wait_for("joined", 2) == joined
