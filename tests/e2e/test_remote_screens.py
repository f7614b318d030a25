"""Running a screen from afar: what it has shown, captures of it, and its offline list, in both viewers."""

import base64
import csv
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from PIL import Image

from api_client import ask
from chromium import Browser
from desktop import Desktop
from harness import BOT, ROOT, run, run_scene, wait_until
from media_files import EDITOR, EDITOR_ENV, EDITOR_TOKEN, clip, picture, upload
from playback import numbered_clip, pad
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
        for _ = 1, 4000 do
          local color = ({ "#000000", "#ffffff" })[math.random(2)]
          sc.stage:add(sc.rect { x = math.random(108), y = math.random(90), width = 1, height = 1, color = color })
        end
        sc.screen("turned", { rotate = 90 })""")
    look = open_screen(server, "turned")
    wait_until(lambda: near(look().getpixel((150, 20)), RED), "the turned picture")
    answer = ask(server, "GET", f"clients/{client_of(server, 'turned')}/capture")
    assert (answer.status, answer.headers["Content-Type"]) == (200, "image/jpeg"), answer.body
    capture = Image.open(io.BytesIO(answer.body))
    assert len(answer.body) > 4500, "it must take more than one piece"
    assert capture.size == (108, 192)
    assert near(capture.getpixel((20, 40)), RED) and near(capture.getpixel((90, 40)), BLUE)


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


OFFLINE = """local sc = require "scenecast"
sc.stage.background = "#ffffff"
sc.screen("shop", { offline = { "media:poster.png", { file = "blue.mp4", seconds = 1.5 }, seconds = 1.5 } })
"""


def shop_server(serve, tmp_path, port=0):
    """The poster is an upload, and the clip is a file of the scene."""
    files = tmp_path / "state/media/files"
    if not files.exists():
        files.mkdir(parents=True)
        (files / "poster.png").write_bytes(picture(RED))
        clip(tmp_path / "blue.mp4", "blue")
    return serve(OFFLINE, "--state", tmp_path / "state", port=port)


def kept_files(cache):
    """A file that is still being written has a suffix, and is left out."""
    return sorted(path for path in cache.glob("offline/*/*") if not path.suffix)


def test_the_sdl_viewer_plays_its_offline_list_after_a_reboot_and_returns_to_the_show(serve, tmp_path):
    server, cache = shop_server(serve, tmp_path), tmp_path / "cache"
    with Desktop(*SIZE) as desktop:
        def start():
            window = desktop.open(server.url, "--screen", "shop", "--cache", cache, "--offline-after", 0.2, size=SIZE)
            return window, lambda: Image.fromarray(window.pixels().astype("uint8"))
        window, look = start()
        wait_until(lambda: len(kept_files(cache)) == 3, "the list and its two files")
        before = kept_files(cache)
        upload(server, "poster.png", picture(GREEN, (1600, 900)))
        wait_until(lambda: len(kept_files(cache)) == 3 and kept_files(cache) != before, "the new poster")
        assert server.stop() == 0
        wait_for_color(look, GREEN)
        assert window.stop() == 0

        shutil.rmtree(cache / "media")  # The ordinary cache may evict whatever it likes.
        window, look = start()
        for color in (GREEN, BLUE, GREEN):
            wait_for_color(look, color)
        server = serve('local sc = require "scenecast"; sc.stage.background = "#ffffff"\n'
                       'sc.screen("shop", { notices = false })', port=server.port)
        wait_for_color(look, WHITE)
        wait_until(lambda: [path.name for path in kept_files(cache)] == ["list"], "the files to be removed")
        assert server.stop() == 0
        window.wait_for("cannot join")
        wait_for_color(look, WHITE)


def test_the_offline_list_outgrows_the_media_cache_and_replaces_a_damaged_picture(serve, tmp_path):
    server, cache = shop_server(serve, tmp_path), tmp_path / "cache"
    with Desktop(*SIZE) as desktop:
        window = desktop.open(server.url, "--screen", "shop", "--cache", cache, "--media-cache", 0,
                              "--offline-after", 0.2, size=SIZE)
        wait_until(lambda: len(kept_files(cache)) == 3, "the list and its two files")
        poster, = (path for path in kept_files(cache) if path.read_bytes().startswith(b"\x89PNG"))
        poster.write_bytes(b"no picture")
        assert server.stop() == 0
        window.wait_for("cannot show the offline picture")
        wait_for_color(lambda: Image.fromarray(window.pixels().astype("uint8")), BLUE)
        shop_server(serve, tmp_path, server.port)
        wait_until(lambda: poster.exists() and poster.read_bytes().startswith(b"\x89PNG"), "a new copy of the poster")


@pytest.mark.parametrize("size", [0, 65 << 20], ids=["hashed when opened", "hashed after it fails to play"])
def test_the_offline_list_replaces_a_damaged_clip(serve, tmp_path, size):
    original, cache = tmp_path / "clip.mp4", tmp_path / "cache"
    numbered_clip(original, 10)
    if size:
        pad(original, size)
    scene = 'require("scenecast").screen("shop", { offline = { "clip.mp4" } })'
    server = serve(scene)
    flags = ("--screen", "shop", "--cache", cache, "--offline-after", 0.2)
    with Desktop(*SIZE) as desktop:
        window = desktop.open(server.url, *flags, size=SIZE)
        kept, = wait_until(lambda: [path for path in kept_files(cache) if path.name != "list"], "the clip")
        assert window.stop() == 0 and server.stop() == 0
        shutil.rmtree(cache / "media")
        with kept.open("r+b") as file:
            file.write(bytes(64))
        damaged = kept.stat()
        window = desktop.open(server.url, *flags, size=SIZE)
        window.wait_for("fetching a new copy" if size else "cannot join")
        serve(scene, port=server.port)
        wait_until(lambda: kept.stat().st_ino != damaged.st_ino, "a new copy of the clip")
    assert kept.read_bytes() == original.read_bytes()


def test_a_browser_plays_its_offline_list_and_returns_to_the_show(serve, tmp_path, browser):
    server = shop_server(serve, tmp_path)
    tab = browser.open(*SIZE)
    tab.addInitScript("""const create = URL.createObjectURL; window.kept = 0;
        URL.createObjectURL = (blob) => (window.kept++, create(blob))""")
    tab.goto(server.url + "?screen=shop")
    wait_until(lambda: tab.evaluate("kept") == 2, "the two files")
    assert server.stop() == 0
    for color in (RED, BLUE):
        wait_for_color(tab.picture, color)
    shop_server(serve, tmp_path, server.port)
    wait_for_color(tab.picture, WHITE)
    assert tab.log()["errors"] == []
    tab.close()


def test_an_offline_list_leaves_out_scheduled_items_and_deleted_uploads(tmp_path):
    (tmp_path / "a.png").write_bytes(picture())
    (tmp_path / "main.lua").write_text("""local sc = require "scenecast"
        local items = { { file = "a.png", days = "mon" }, { file = "media:gone.png" }, { file = "a.png", seconds = 2 } }
        local offline = sc.screen("a", { offline = items }).offline
        print(#offline, offline[1].seconds)""")
    result = run_scene(tmp_path)
    assert result.stdout == "1\t2\n" and "leaves out 'media:gone.png'" in result.stderr


@pytest.mark.parametrize("offline, cause", [
    ('{ "none.png" }', "none.png"), ('"a.png"', "expected a list"), ("{ second = 3 }", "the key 'second'"),
    ("{ seconds = 0 }", "seconds"), ('{ { file = "a.png", fit = "cover" } }', "fit"), ("{ 7 }", "offline"),
])
def test_a_wrong_offline_list_is_an_error_at_its_line(offline, cause):
    result = run_scene(f'require("scenecast").screen("a", {{ offline = {offline} }})')
    assert result.returncode == 1 and "main.lua:1" in result.stderr and cause in result.stderr, result.stderr


def test_an_editor_on_a_phone_uploads_and_schedules_and_the_shop_shows_it(serve, tmp_path, browser):
    prices = serve(None)  # Its health is JSON, and no list of prices.
    server = serve(ROOT / "examples/signage", "--state", tmp_path / "state", "--", prices.url + "healthz",
                   env=EDITOR_ENV)
    server.wait_for("the prices were not updated")
    for name, value in (("playlist", []), ("prices", False), ("seconds", 1)):
        assert ask(server, "PUT", f"controls/{name}", value, headers=EDITOR).status == 204
    files = [tmp_path / name for name in ("=Zoë.jpg", "clip.mp4", "expired.png")]
    files[0].write_bytes(picture(RED, (640, 360), "JPEG"))
    clip(files[1], "green", "blue")
    files[2].write_bytes(picture(WHITE))

    phone = browser.open(360, 640, isMobile=True, hasTouch=True)
    phone.goto(server.url + "console")
    phone.fill("#token", EDITOR_TOKEN)
    phone.click("#unlock")
    phone.click(".playlist button:text('Add')")
    phone.setInputFiles("#picker-input", [str(file) for file in files])
    # Tokyo's day may turn during the test, so the day that is left out is neither today nor tomorrow there.
    skipped = (datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(days=3)).strftime("%a")
    phone.click("li:has-text('Zoë') summary")
    phone.uncheck(f"li:has-text('Zoë') label:text('{skipped}') input")
    for name, field, day in (("clip", "start", "2020-01-01"), ("expired", "finish", "2020-01-31")):
        phone.click(f"li:has-text('{name}') summary")
        phone.fill(f"li:has-text('{name}') [name={field}]", day)

    def scheduled():
        items = ask(server, "GET", "controls/playlist", headers=EDITOR).json["value"]
        return [sorted(item) for item in items] == [["days", "file"], ["file", "start"], ["file", "finish"]]
    wait_until(scheduled, "the schedules to be saved")
    assert phone.log()["errors"] == []
    phone.close()

    def plays():
        text = ask(server, "GET", "controls/proof", headers=EDITOR).body.decode("utf-8-sig")
        return {(row["screen"], row["item"]) for row in csv.DictReader(io.StringIO(text))}
    with Desktop(*SIZE) as desktop:
        window = desktop.open(server.url, "--screen", "tokyo-1", size=SIZE)
        for color in (RED, BLUE, RED):  # Blue is not the clip's poster, so the clip has really played.
            wait_until(lambda color=color: near(window.pixels()[54, 96], color), f"{color} in the shop")
        wait_until(lambda: len(plays()) == 2, "both plays to be counted")
    assert plays() == {("tokyo-1", "'=Zoë.jpg"), ("tokyo-1", "clip.mp4")}
    assert ask(server, "GET", "status", headers=EDITOR).status == 403
    assert ask(server, "GET", "status").json["script_errors"] == 0
