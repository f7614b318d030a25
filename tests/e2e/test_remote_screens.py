"""Running a screen from afar: what it has shown, captures of it, and its offline list, in both viewers."""

import base64
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from api_client import ask
from chromium import Browser
from desktop import Desktop
from harness import BOT, run, run_scene, wait_until
from media_files import clip, picture, upload
from ws_client import WebSocketClient

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
SIZE = (192, 108)


def near(pixel, color):
    return all(abs(int(a) - b) <= 12 for a, b in zip(pixel, color))


@pytest.fixture(scope="module")
def browser():
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture(params=["sdl", "browser"])
def open_screen(request):
    """open_screen(server, name) starts a viewer, and returns a function that gives its present picture."""
    if request.param == "sdl":
        with Desktop(*SIZE) as desktop:
            def open_window(server, name):
                window = desktop.open(server.url, "--screen", name, size=SIZE)
                return lambda: Image.fromarray(window.pixels().astype("uint8"))
            yield open_window
        return
    tab = request.getfixturevalue("browser").open(*SIZE)

    def open_tab(server, name):
        tab.goto(f"{server.url}?screen={name}")
        return tab.picture
    yield open_tab
    assert tab.log()["errors"] == []
    tab.close()


def wait_for_color(look, color):
    """Waits until the whole picture has the colour, so that no notice lies over it."""
    def shows():
        seen = look().convert("RGB").crop((2, 2, SIZE[0] - 2, SIZE[1] - 2)).getextrema()
        return near([low for low, _ in seen], color) and near([high for _, high in seen], color)
    wait_until(shows, lambda: f"{color} all over, but the centre is {look().getpixel((96, 54))}")


SHOWN = """local sc = require "scenecast"
sc.screen("left", { width = 960, height = 540 })
local function watched(name, node)
  return sc.stage:add(node):set { name = name }:on_shown(function(client) print(name .. " on " .. client.device) end)
end
local function square(properties) return sc.rect { x = 100, y = 100, width = 50, height = 50 }:set(properties) end
watched("plain", square {})
watched("hidden", square { visible = false })
watched("clear", square { opacity = 0 })
watched("beside", square { x = 1500 })
watched("empty", sc.node {})
watched("cancelled", square {}):on_shown(nil)
watched("group", sc.node {}):add(sc.sprite { image = "a.png", x = 300, y = 300 })
sc.on_event("mark", function(name) watched(name, square {}) end)
"""


def reports(server):
    return [line.split()[0] for line in server.out if " on " in line]


def test_on_shown_reports_each_time_that_a_node_comes_into_view(serve, tmp_path, open_screen):
    (tmp_path / "a.png").write_bytes(picture())
    server = serve(SHOWN)
    open_screen(server, "left")

    def set_and_wait(name, properties, mark):
        """The mark is drawn no earlier than the change, so its report bounds the wait for any other."""
        ask(server, "POST", "commands", [["set", name, properties], ["event", "mark", mark]])
        server.wait_for(f"{mark} on")
    server.wait_for("group on")
    set_and_wait("plain", {"x": 120}, "first")
    assert sorted(reports(server)) == ["first", "group", "plain"]
    set_and_wait("plain", {"visible": False}, "second")
    set_and_wait("plain", {"visible": True}, "third")
    set_and_wait("beside", {"x": 900}, "fourth")
    server.wait_for("beside on")
    assert sorted(reports(server)) == ["beside", "first", "fourth", "group", "plain", "plain", "second", "third"]


def test_a_node_whose_picture_is_missing_is_not_shown(serve, tmp_path, browser):
    (tmp_path / "a.png").write_bytes(picture())
    server = serve(SHOWN)
    tab = browser.open(*SIZE)
    tab.addInitScript("""const fetchFile = fetch; window.blocked = true;
        window.fetch = (url, options) => window.blocked ? Promise.reject(new Error()) : fetchFile(url, options)""")
    tab.goto(server.url + "?screen=left")
    server.wait_for("plain on")
    ask(server, "POST", "events/mark", "mark")
    server.wait_for("mark on")
    assert "group" not in reports(server)
    tab.evaluate("window.blocked = false")
    server.wait_for("group on")
    tab.close()


def test_a_bot_shows_nothing_and_a_report_counts_only_for_the_watched_stage(serve, tmp_path):
    (tmp_path / "a.png").write_bytes(picture())
    server = serve(SHOWN + """sc.screen("other", { stage = sc.new_stage {} })
        sc.stage:on_touch { began = function() print "touched" end }
        sc.on("leave", function() print "left" end)""")
    assert run(BOT, server.url + "?screen=left", "--clients", 2, "--duration", 0.5).returncode == 0
    assert reports(server) == []
    with WebSocketClient(server, screen="left", device="honest") as honest, WebSocketClient(
            server, screen="other", device="elsewhere") as elsewhere:
        stream, _, scene = honest.until("key")
        label = next(node["shown"] for node in scene["nodes"] if node.get("name") == "plain")
        elsewhere.say("shown", stream, label)
        elsewhere.say("shown", elsewhere.until("key")[0], label)
        elsewhere.touch("began", [0, 0.5, 0.5])
        elsewhere.until("touched")
        for wrong in ("", "1.1.1", "99999999999999999999.0.-1", label + "0"):
            honest.say("shown", stream, wrong)
        honest.say("shown", stream, label)
        server.wait_for("plain on honest")
    assert reports(server) == ["plain"]


def client_of(server, screen):
    def find():
        return [each["id"] for each in ask(server, "GET", "clients").json["clients"] if each["screen"] == screen]
    return wait_until(find, f"a client of {screen}")[0]


def test_a_capture_is_the_screens_own_picture_upright(serve, open_screen):
    server = serve("""local sc = require "scenecast"
        sc.stage:set { width = 108, height = 192, background = "#0000ff" }
        sc.stage:add(sc.rect { x = 27, y = 144, width = 54, height = 96, color = "#ff0000" })
        for _ = 1, 3000 do
          local color = { math.random(255), math.random(255), math.random(255) }
          sc.stage:add(sc.rect { x = math.random(108), y = math.random(60), width = 1, height = 1, color = color })
        end
        sc.screen("turned", { rotate = 90 })""")
    look = open_screen(server, "turned")
    wait_until(lambda: near(look().getpixel((150, 20)), RED), "the turned picture")
    answer = ask(server, "GET", f"clients/{client_of(server, 'turned')}/capture")
    assert (answer.status, answer.headers["Content-Type"]) == (200, "image/jpeg"), answer.body
    capture = Image.open(io.BytesIO(answer.body))
    assert len(answer.body) > 4500, "it must take more than one piece"
    assert capture.size == (108, 192) and near(capture.getpixel((20, 40)), RED) and near(capture.getpixel((90, 40)), BLUE)


def test_only_a_declared_screen_is_captured_and_only_a_jpeg_is_passed_on(serve):
    server = serve('require("scenecast").screen("hall", {})')
    for hello, cause in (({"features": ["capture"], "screen": "typo"}, "declares"), ({"screen": "hall"}, "1.1")):
        with WebSocketClient(server, **hello) as client:
            answer = ask(server, "GET", f"clients/{client.until('welcome')[0]['id']}/capture")
            assert answer.status == 409 and cause in answer.json["error"]
    assert ask(server, "GET", "clients/99/capture").status == 404
    with WebSocketClient(server, screen="hall", features=["capture"]) as client, ThreadPoolExecutor() as pool:
        asked = pool.submit(ask, server, "GET", f"clients/{client.until('welcome')[0]['id']}/capture")
        client.say("captured", client.until("capture")[0], base64.b64encode(b"<script>").decode(), 0)
        assert asked.result().status == 504


