"""The browser viewer joins, takes taps and draws alike in Chromium, Firefox and WebKitGTK."""

import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy
from PIL import Image

from api_client import ask
from desktop import screenshot
from harness import ROOT, wait_until
from web_scenes import REPORTING, draw_images

RED, GREEN = (255, 0, 0), (0, 255, 0)


def test_a_visitor_joins_taps_and_drags(serve, page, tmp_path):
    Image.new("RGB", (8, 8), GREEN).save(tmp_path / "green.png")
    server = serve(REPORTING + 'sc.stage:add(sc.sprite { image = "green.png", x = 50, y = 50, scale = 4 })')
    page.goto(server.url + "index.html?name=Zo%C3%AB+K&discount=100%", 800, 400)
    assert server.wait_for("join").endswith(" 800x400 Zoë K")
    assert page.wait_for_color(100, 300, GREEN).getpixel((400, 200))[:3] == RED
    page.tap(200, 100)
    server.wait_for("ended 0 at 100,150")
    page.drag((600, 100), (700, 300))
    for line in ("began 0 at 300,150", "moved 0 at 350,50", "ended 0 at 350,50"):
        server.wait_for(line)


def test_the_picture_matches_the_native_viewers(serve, page, tmp_path):
    """The tolerance, out of 255 levels: 0.5 in the mean, and over 48 in at most one pixel in a thousand."""
    draw_images(tmp_path)
    shutil.copy(ROOT / "tests/web/every_kind.lua", tmp_path / "main.lua")
    server = serve(tmp_path / "main.lua")
    native = screenshot(server.url, "--size", "800x560")[:, :, :3]
    page.goto(server.url, 800, 560)
    figures = []

    def alike():
        picture = page.picture().convert("RGB")
        picture.save(tmp_path / "browser.png")
        difference = abs(numpy.asarray(picture, int) - native)
        figures.append((difference.mean(), (difference.max(axis=2) > 48).mean()))
        return figures[-1][0] <= 0.5 and figures[-1][1] <= 0.001
    wait_until(alike, lambda: f"the picture in {tmp_path} to match; mean and outliers: {figures[-1]}")


def test_a_half_transparent_image_that_is_cut_into_tiles_keeps_its_brightness(serve, page, tmp_path):
    Image.new("RGBA", (5000, 64), (200, 200, 200, 128)).save(tmp_path / "wide.png")
    server = serve("""local sc = require "scenecast"
                      sc.stage:set { width = 800, height = 400, background = "#000" }
                      sc.stage:add(sc.sprite { image = "wide.png", x = 400, y = 200 })""")
    page.goto(server.url, 800, 400)
    page.wait_for_color(400, 200, (100, 100, 100))


def test_the_console_takes_a_typed_token(serve, page):
    page.goto(serve().url + "console", 800, 400)
    page.evaluate("document.querySelector('#token').focus()")
    page.type("guess")
    page.press("Enter")
    page.wait_for_text("not this server's token")


class PagesOnly(BaseHTTPRequestHandler):
    """This proxy passes requests on without their headers, so no WebSocket gets through."""

    def __init__(self, upstream, *arguments):
        self.upstream = upstream
        super().__init__(*arguments)

    def do_GET(self):
        response = ask(self.upstream, "GET", self.path, headers={})
        self.send_response(response.status)
        self.send_header("Content-Type", response.headers["Content-Type"])
        self.end_headers()
        self.wfile.write(response.body)


def test_a_page_whose_socket_never_opens_gives_a_hint(serve, page):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PagesOnly, serve())) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            page.goto(f"http://127.0.0.1:{proxy.server_port}/")
            page.wait_for_text("by its name")
        finally:
            proxy.shutdown()
