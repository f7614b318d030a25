"""One way to drive a page in Chromium, Firefox or WebKitGTK.

    def test_it(serve, page):           # runs once in each browser
        page.goto(serve(SCENE).url)
        page.wait_for_color(400, 200, (255, 0, 0))
        page.tap(400, 200)

Chromium is driven through chromium.py, which can do much more. Firefox is driven through WebDriver BiDi, because Debian
has no geckodriver, and WebKitGTK through WebDriver. Those two run on a virtual display, with software OpenGL.
"""

import asyncio
import base64
import contextlib
import glob
import http.client
import io
import json
import os
import signal
import socket
import tempfile
import time
from pathlib import Path

import websockets
from PIL import Image

import chromium
from api_client import free_port
from desktop import Desktop
from harness import PATIENCE_S, Process, wait_until

# WebDriver's codes for the keys that are not characters.
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "PageUp": "\ue00e",
        "PageDown": "\ue00f", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class Page(contextlib.ExitStack):
    """A browser with one page. Positions are CSS pixels from the top left, and a screenshot has one pixel for each."""

    def goto(self, url, width=800, height=400):
        """Loads the URL in a viewport of that size."""
        raise NotImplementedError

    def evaluate(self, expression):
        """Returns the value of a JavaScript expression, through JSON. A promise is awaited."""
        raise NotImplementedError

    def screenshot(self):
        """Returns the viewport as a PNG in base 64."""
        raise NotImplementedError

    def perform(self, source):
        """Performs the actions of one WebDriver input source."""
        raise NotImplementedError

    def drag(self, *points):
        """Presses the mouse at the first point, moves it through the others, and releases it."""
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0} for x, y in points]
        self.perform({"type": "pointer", "id": "mouse", "parameters": {"pointerType": "mouse"}, "actions": [
            moves[0], {"type": "pointerDown", "button": 0}, *moves[1:], {"type": "pointerUp", "button": 0}]})

    def tap(self, x, y):
        self.drag((x, y))

    def press(self, *keys):
        """Presses and releases each key, which is a character or a name in KEYS."""
        self.perform({"type": "key", "id": "keyboard", "actions": [
            {"type": change, "value": KEYS.get(key, key)} for key in keys for change in ("keyDown", "keyUp")]})

    def type(self, text):
        self.press(*text)

    def picture(self):
        time.sleep(0.1)  # Screenshots are costly, and tests take them in a loop until the picture is right.
        return Image.open(io.BytesIO(base64.b64decode(self.screenshot()))).convert("RGBA")

    def wait_for_color(self, x, y, color, tolerance=3):
        """Waits until the pixel is within `tolerance` of the colour, and returns the picture."""
        seen = []

        def shows():
            picture = self.picture()
            seen.append(picture.getpixel((x, y)))
            return all(abs(a - b) <= tolerance for a, b in zip(seen[-1], color)) and picture
        return wait_until(shows, lambda: f"{color} at {x}, {y}, which is {seen[-1]}")

    def wait_for_text(self, text):
        wait_until(lambda: text in self.evaluate("document.body.innerText"), f"the page to show {text!r}")

    def start_program(self, *command):
        """Starts a browser on a display and in a home folder of its own. Closing the page ends all its processes."""
        self.home = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        folders = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), self.home)
        env = {**self.enter_context(Desktop(1400, 1100)).env, **folders, "GDK_BACKEND": "x11", "NO_AT_BRIDGE": "1",
               "no_proxy": "*"}
        words = [word(self.home) if callable(word) else word for word in command]
        program = Process(*words, env=env, start_new_session=True)
        self.callback(program.stop, None)
        self.callback(os.killpg, program.popen.pid, signal.SIGKILL)
        return program


def as_json(expression):
    """Returns a JavaScript promise of the expression's value as JSON text."""
    return f"(async () => JSON.stringify(await ({expression}) ?? null))()"


class Chromium(Page):
    def __init__(self):
        super().__init__()
        browser = chromium.Browser()
        self.callback(browser.close)
        self.tab = browser.open(800, 400)

    def goto(self, url, width=800, height=400):
        self.tab.setViewportSize({"width": width, "height": height})
        self.tab.goto(url)

    def evaluate(self, expression):
        return json.loads(self.tab.evaluate(as_json(expression)))

    def screenshot(self):
        return self.tab.screenshot({})

    def drag(self, *points):
        for change, (x, y) in [("Moved", points[0]), ("Pressed", points[0]),
                               *(("Moved", point) for point in points[1:]), ("Released", points[-1])]:
            self.tab.devtools("Input.dispatchMouseEvent",
                              {"type": f"mouse{change}", "x": x, "y": y, "button": "left", "clickCount": 1})

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard("press" if key in KEYS else "type", key)


class Firefox(Page):
    PREFERENCES = {
        "webgl.force-enabled": True, "media.autoplay.default": 0, "fission.autostart": False,
        "dom.ipc.processPrelaunch.enabled": False, "browser.newtabpage.enabled": False,
        "network.dns.forceResolve": "127.0.0.1", "network.proxy.type": 0,  # No name resolves beyond this machine.
    }

    def __init__(self):
        super().__init__()

        def profile(home):
            Path(home, "user.js").write_text("".join(
                f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in self.PREFERENCES.items()))
            return home
        program = self.start_program(os.environ.get("FIREFOX", "firefox-esr"), "--no-remote", "--profile", profile,
                                     "--remote-debugging-port", 0, "about:blank")
        url = program.wait_for("WebDriver BiDi listening on").split()[-1]
        self.loop = self.enter_context(contextlib.closing(asyncio.new_event_loop()))

        async def open_socket():
            return await websockets.connect(f"{url}/session", max_size=None, ping_interval=None, open_timeout=None)
        self.socket = self.wait(open_socket())
        self.callback(lambda: self.wait(self.socket.close()))
        self.call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, 2 * PATIENCE_S))

    def call(self, method, **parameters):
        self.wait(self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters})))
        response = json.loads(self.wait(self.socket.recv()))
        assert response["type"] == "success", response
        return response["result"]

    def goto(self, url, width=800, height=400):
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        result = self.call("script.evaluate", expression=as_json(expression), target={"context": self.context},
                           awaitPromise=True)
        assert result["type"] == "success", result["exceptionDetails"]["text"]
        return json.loads(result["result"]["value"])

    def screenshot(self):
        return self.call("browsingContext.captureScreenshot", context=self.context)["data"]

    def perform(self, source):
        self.call("input.performActions", context=self.context, actions=[source])


class WebKit(Page):
    """The window cannot be narrower than its toolbar, so use a viewport that is 600 pixels wide or more."""

    def __init__(self):
        super().__init__()
        self.port, self.session = free_port(), ""
        self.start_program("WebKitWebDriver", f"--port={self.port}")
        wait_until(self.is_listening, "WebKitWebDriver to listen")
        options = {"binary": glob.glob("/usr/lib/*/webkit2gtk-4*/MiniBrowser")[0],
                   "args": ["--automation", "--autoplay-policy=allow"]}
        capabilities = {"alwaysMatch": {"acceptInsecureCerts": True, "webkitgtk:browserOptions": options}}
        self.session = "/" + self.call("", {"capabilities": capabilities})["sessionId"]

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def call(self, path, body=None):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE_S)) as connection:
            connection.request("GET" if body is None else "POST", f"/session{self.session}{path}",
                               None if body is None else json.dumps(body).encode())
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def goto(self, url, width=800, height=400):
        def fits():
            inner, outer = self.evaluate("[innerWidth, innerHeight]"), self.call("/window/rect")
            if inner != [width, height]:
                self.call("/window/rect", {"width": outer["width"] + width - inner[0],
                                           "height": outer["height"] + height - inner[1]})
            return inner == [width, height]
        if url != "about:blank":
            wait_until(fits, f"a viewport of {width} by {height}")
        self.call("/url", {"url": url})

    def evaluate(self, expression):
        return json.loads(self.call("/execute/sync", {"script": f"return {as_json(expression)}", "args": []}))

    def screenshot(self):
        return self.call("/screenshot")

    def perform(self, source):
        self.call("/actions", {"actions": [source]})


BROWSERS = {"chromium": Chromium, "firefox": Firefox, "webkit": WebKit}
