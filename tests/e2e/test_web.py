"""The browser viewer and the console, in headless Chromium. One browser serves all of these tests."""

import gzip
import json
import os
import re
import shutil
import signal
import urllib.request

import numpy
import pytest
from PIL import Image

from harness import ROOT, TOKEN, VIEW, run, wait_until
from proxy import Proxy
from web_scenes import REPORTING, draw_images

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
PHONE = {"isMobile": True, "hasTouch": True, "deviceScaleFactor": 2}
MARKUP = "<img src=x onerror=window.attacked=1>"
ONLY_WEBGL_1 = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  return kind === "webgl2" ? null : getContext.call(this, kind, options);
};"""


@pytest.fixture
def proxy(tmp_path):
    with Proxy(tmp_path) as proxy:
        yield proxy


@pytest.fixture
def serve_behind_nginx(serve, proxy):
    def start(scene):
        server = serve(scene, "--public-url", proxy.url)
        proxy.start(server)
        return server
    return start


def api(server, route, body=None):
    request = urllib.request.Request(f"{server.url}api/v1/{route}", None if body is None else json.dumps(body).encode(),
                                     {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        return json.loads(response.read() or "null")


def only_client(server):
    (client,) = api(server, "clients")["clients"]
    return client


def unlock(console, token=TOKEN):
    console.fill("#token", token)
    console.click("#unlock")


@pytest.mark.parametrize("setting, advice", [("NODE=no-such-node", "apt install nodejs npm"),
                                             ("WEB_INSTALLED=no-such-file", "npm packages were missing")])
def test_a_build_without_the_pages_says_what_is_missing(tmp_path, setting, advice):
    table = tmp_path / "obj/web-table.o"
    result = run("make", "-C", ROOT, setting, f"BUILD={tmp_path}", f"WEB={tmp_path}/web", table,
                 env={"PATH": os.environ["PATH"]})
    assert result.returncode == 0 and advice in result.stdout, result.stdout + result.stderr
    assert advice.encode() in table.read_bytes() and b"<code>make web-setup</code>" in table.read_bytes()


def test_the_viewer_is_small_and_served_compressed(serve):
    server = serve()

    def fetch(path):
        request = urllib.request.Request(server.url + path, None, {"Accept-Encoding": "gzip"})
        with urllib.request.urlopen(request) as got:
            assert got.headers["Content-Encoding"] == "gzip"
            return got.read()
    page = fetch("")
    files = re.findall(r'(?:src|href)="([^":]+)"', gzip.decompress(page).decode())
    assert any(name.endswith(".js") for name in files)
    assert len(page) + sum(len(fetch(name)) for name in files) <= 50_000


@pytest.mark.parametrize("secure", [False, True], ids=["plain-http-on-a-lan", "behind-nginx"])
def test_f14_f15_f25_a_phone_joins_touches_and_turns(serve, serve_behind_nginx, proxy, visit, tmp_path, secure):
    Image.new("RGB", (8, 8), GREEN).save(tmp_path / "green.png")
    scene = REPORTING + 'sc.stage:add(sc.sprite { image = "green.png", x = 50, y = 50, scale = 4 })'
    server = serve_behind_nginx(scene) if secure else serve(scene, "--public-url", "http://lan.test")
    phone = visit((proxy.url if secure else f"http://lan.test:{server.port}/") + "?name=Zo%C3%AB+K", 200, 300, **PHONE)
    assert phone.evaluate("isSecureContext") is secure
    assert server.wait_for("join").endswith(" 400x600 Zoë K")
    picture = phone.wait_for_color(50, 350, GREEN)
    assert [picture.getpixel((200, y))[:3] for y in (199, 200, 399, 400)] == [BLACK, RED, RED, BLACK]

    phone.fingers("Start", (5, 50, 125))
    phone.fingers("Start", (5, 50, 125), (9, 150, 175))
    phone.fingers("Move", (5, 10, 110), (9, 190, 190))
    phone.fingers("End")
    for line in ("began 0 at 100,150", "began 1 at 300,50", "moved 0 at 20,180", "moved 1 at 380,20",
                 "ended 0 at 20,180", "ended 1 at 380,20"):
        server.wait_for(line)

    for _ in range(2):
        phone.fingers("Start", (1, 100, 150))
        phone.fingers("End")
    server.wait_for("ended 0 at 200,100", count=2)
    assert phone.evaluate("[visualViewport.scale, scrollX, scrollY, String(getSelection())]") == [1, 0, 0, ""]
    assert phone.evaluate("""!document.elementFromPoint(100, 150).dispatchEvent(
        new MouseEvent("contextmenu", { bubbles: true, cancelable: true }))""")

    phone.setViewportSize({"width": 340, "height": 150})
    phone.devtools("Emulation.setSafeAreaInsetsOverride", {"insets": {"left": 40}})
    server.wait_for(" 600x300 ")
    phone.fingers("Start", (1, 115, 75))
    server.wait_for("began 0 at 100,100")


def test_f2_f8_f25_a_locked_phone_lets_go_and_comes_back_as_itself(serve_behind_nginx, proxy, visit):
    server = serve_behind_nginx(REPORTING)
    phone = visit(proxy.url, hasTouch=True)
    phone.wait_for_color(100, 50, RED)
    who = only_client(server)["id"]
    phone.fingers("Start", (1, 100, 50))
    server.wait_for("began 0")
    phone.set_hidden(True)
    server.wait_for("cancelled 0")
    wait_until(lambda: only_client(server)["hidden"], "the server to hear that it is hidden")

    phone.devtools("Debugger.enable")
    phone.devtools("Debugger.pause")  # its scripts stop and its socket stays open, as on a locked phone
    server.wait_for(f"away {who}")
    api(server, "events/paint", "#00f")
    phone.devtools("Debugger.disable")
    phone.set_hidden(False)
    server.wait_for(f"back {who}")
    phone.wait_for_color(100, 50, BLUE)

    phone.reload()
    phone.wait_for_color(100, 50, BLUE)
    assert only_client(server)["id"] == who


def test_f1_f16_f25_it_keeps_its_picture_through_a_server_restart(serve, serve_behind_nginx, proxy, visit):
    first = serve_behind_nginx(REPORTING + 'sc.stage:add(sc.circle { x = 50, y = 50, radius = 30, color = "#0f0" })')
    tab = visit(proxy.url)
    tab.wait_for_color(25, 75, GREEN)
    first.stop(signal.SIGKILL)
    tab.waitFor("text=Reconnecting")
    assert tab.picture().getpixel((25, 75))[:3] == GREEN
    second = serve(REPORTING.replace("#f00", "#00f"), "--public-url", proxy.url, port=first.port)
    tab.wait_for_color(25, 75, BLUE)
    tab.waitFor("text=Reconnecting", {"state": "hidden"})
    tab.click(".surface")
    second.wait_for("began 0 at 200,100")


def test_a_still_picture_is_drawn_once_and_again_when_the_context_is_lost(serve, visit, tmp_path):
    Image.new("RGB", (8, 8), GREEN).save(tmp_path / "green.png")
    server = serve(REPORTING + """sc.stage:add(sc.sprite { image = "green.png", x = 200, y = 100, scale = 8 })
                                  sc.stage:add(sc.label { text = "text", x = 60, y = 100 })""")
    tab = visit(server.url, script="""
        const count = (owner, name) => {
          const original = owner[name];
          window[`${name}s`] = 0;
          owner[name] = function (...rest) { window[`${name}s`]++; return original.apply(this, rest); };
        };
        count(WebGL2RenderingContext.prototype, "clear");
        count(WebSocket.prototype, "send");""")
    before = tab.wait_for_color(100, 50, GREEN)
    wait_until(lambda: only_client(server)["ready"], "the image")
    drawn, sent = tab.evaluate("[clears, sends]")
    wait_until(lambda: tab.evaluate("sends") > sent + 3, "some pings and acknowledgements")
    assert tab.evaluate("clears") == drawn > 0

    lose = """window.loser = document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context");
              new Promise((done) => {
                document.querySelector("canvas").addEventListener("webglcontextlost", () => setTimeout(done));
                loser.loseContext();
              })"""
    tab.evaluate(lose)
    tab.evaluate("loser.restoreContext()")
    assert tab.wait_for_color(100, 50, GREEN) == before
    tab.evaluate(lose)  # and this time the browser never gives it back
    tab.evaluate("document.querySelector('canvas').className = 'lost'")
    tab.waitFor("canvas:not(.lost)")
    assert tab.wait_for_color(100, 50, GREEN) == before


def test_f15_screens_turned_transparent_and_undeclared(serve, visit):
    server = serve(REPORTING + """
        sc.stage:add(sc.rect { x = 250, y = 150, width = 100, height = 100, color = "#0f0", opacity = 128 })
        sc.screen("air", { x = 200, y = 0, width = 200, height = 200, transparent = true })
        sc.screen("tall", { x = 200, y = 0, width = 100, height = 200, rotate = 90 })""")
    tab = visit(f"{server.url}?screen=air")
    picture = tab.wait_for_color(75, 25, (0, 255, 0, 128), omitBackground=True)
    assert picture.getpixel((125, 75))[3] == picture.getpixel((10, 50))[3] == 0

    tab.goto(f"{server.url}?screen=tall")
    assert tab.wait_for_color(150, 50, (127, 128, 0)).getpixel((50, 50))[:3] == RED
    tab.click(".surface", {"position": {"x": 180, "y": 10}})
    server.wait_for("began 0 at 210,180")

    tab.goto(f"{server.url}?screen={MARKUP}")
    tab.waitFor(".sign-card")
    assert MARKUP in tab.innerText(".sign-card")


def test_the_deepest_tree_is_drawn(serve, visit):
    server = serve(REPORTING + """local node = sc.stage
                                  for _ = 1, 4095 do node = node:add(sc.node { x = 200 / 4096, y = 100 / 4096 }) end
                                  node:add(sc.circle { radius = 20, color = "#0f0" })""")
    visit(server.url).wait_for_color(100, 50, GREEN)


def test_a_wrong_key_and_a_full_server_get_plain_words(serve, visit):
    server = serve(REPORTING, "--join-key", "sesame", "--max-clients", 1)
    late = visit(f"{server.url}?key=guess")
    late.waitFor("text=The key is wrong or missing")
    visit(f"{server.url}?key=sesame").wait_for_color(100, 50, RED)
    late.goto(f"{server.url}?key=sesame")
    late.waitFor("text=The server is full")


@pytest.mark.parametrize("screen, width, height, script", [("", 800, 560, None), ("turned", 600, 750, ONLY_WEBGL_1)],
                         ids=["whole", "turned-on-webgl-1"])
def test_f19_f20_browser_and_sdl_draw_the_same_picture(serve, visit, tmp_path, screen, width, height, script):
    """The tolerance, out of 255 levels: 0.5 in the mean, and over 48 in at most one pixel in a thousand."""
    draw_images(tmp_path)
    shutil.copy(ROOT / "tests/web/every_kind.lua", tmp_path / "main.lua")
    server = serve(tmp_path / "main.lua")
    result = run(VIEW, server.url, "--size", f"{width}x{height}", "--screenshot", tmp_path / "sdl.png",
                 *(["--screen", screen] if screen else []))
    assert result.returncode == 0, result.stderr
    sdl = numpy.asarray(Image.open(tmp_path / "sdl.png").convert("RGB"), int)
    assert len(numpy.unique(sdl.reshape(-1, 3)[::7], axis=0)) > 300, "the scene was not drawn"

    tab = visit(f"{server.url}?screen={screen}", width, height, script)
    figures = []

    def alike():
        picture = tab.picture().convert("RGB")
        picture.save(tmp_path / "browser.png")
        difference = abs(numpy.asarray(picture, int) - sdl)
        figures.append((difference.mean(), (difference.max(axis=2) > 48).mean()))
        return figures[-1][0] <= 0.5 and figures[-1][1] <= 0.001
    wait_until(alike, lambda: f"the pictures in {tmp_path} to match; mean and outliers: {figures[-1]}")


def test_f22_f25_the_console_shows_and_controls_the_screens(serve_behind_nginx, proxy, visit):
    server = serve_behind_nginx(REPORTING + f"""
        sc.screen("left", {{ x = 0, y = 0, width = 200, height = 200 }})
        sc.screen("right", {{ x = 200, y = 0, width = 200, height = 200 }})
        sc.stage:add(sc.rect {{ name = "{MARKUP}", x = 300, y = 100, width = 200, height = 200, color = "#0f0" }})
        sc.after(0, function() error("{MARKUP}") end)""")
    left = visit(f"{proxy.url}?screen=left&name={MARKUP}", 320, 240)
    console = visit(f"{proxy.url}console", 390, 700)
    unlock(console, "a guess")
    console.waitFor("text=not this server's token")
    unlock(console)

    console.waitFor(".screen:has-text('right') .badge:text('missing')")
    console.waitFor(".screen:has-text('left') .badge:text('live')")
    console.waitFor(".screen:has-text('left') dd:text(' ms')")
    console.waitFor("#plot-tick .first[points*=' ']", {"state": "attached"})
    console.waitFor("#tree .node .node")
    for panel in ("#clients", "#errors", "#tree"):
        assert MARKUP in console.textContent(panel)
    assert console.evaluate("[window.attacked, document.images.length]") == [None, 0]
    assert console.evaluate("document.documentElement.scrollWidth") <= 390
    join = api(server, "status")["join"]
    assert console.innerText("#join-url") == join["url"]
    assert console.getAttribute("#qr-modules", "d").count("M") == "".join(join["qr"]).count("1")

    console.click(".screen:has-text('right') button:text('Preview')")
    console.evaluate("document.querySelector('#preview').scrollIntoView({ block: 'center', behavior: 'instant' })")

    def previews_green():
        box = console.evaluate("document.querySelector('#preview').getBoundingClientRect().toJSON()")
        picture = console.picture()
        return picture.getpixel((box["x"] + box["width"] * 0.3, box["y"] + box["height"] / 2))[:3] == GREEN
    wait_until(previews_green, "the preview of the missing screen")
    assert only_client(server)["screen"] == "left"

    console.click(".screen:has-text('left') button:text('Flash name')")
    left.waitFor(".sign-name:text('left')")
    server.scene.write_text(server.scene.read_text().replace("#f00", "#00f"))
    console.click("#reload")
    left.wait_for_color(60, 40, BLUE)
    console.click("#clients button:text('Kick')")
    left.click("text=Join again")
    server.wait_for("join ", count=3)

    assert not any(TOKEN in url for url in console.log()["urls"])
    requests = proxy.access_log.read_text()
    assert "api/v1/status" in requests and TOKEN not in requests + server.output()
    server.stop()
    console.waitFor("#contact:text('no answer')")
