"""Headless Chromium for the tests, driven through playwright-core by tests/web/driver.mjs."""

import base64
import io
import json
import os
import shutil
import subprocess
import time

from PIL import Image

from harness import PATIENCE_S, ROOT, wait_until


class Browser:
    def __init__(self):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
        assert program, "Chromium is missing: install it, or set CHROMIUM to its path"
        self.driver = subprocess.Popen(["node", ROOT / "tests/web/driver.mjs", program], stdin=subprocess.PIPE,
                                       stdout=subprocess.PIPE, text=True, encoding="utf-8")

    def call(self, *words):
        print(json.dumps(words), file=self.driver.stdin, flush=True)
        line = self.driver.stdout.readline()
        assert line, "the browser's driver ended; `make web-setup` installs what it needs"
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def open(self, width, height, **options):
        return Tab(self, self.call(None, "open", {"viewport": {"width": width, "height": height}, **options}))

    def close(self):
        self.driver.communicate(timeout=PATIENCE_S)


class Tab:
    """Has the methods of Playwright's Page, by their JavaScript names, and those that driver.mjs adds."""

    def __init__(self, browser, index):
        self.browser, self.index = browser, index

    def __getattr__(self, method):
        return lambda *arguments: self.browser.call(self.index, method, *arguments)

    def picture(self, **options):
        time.sleep(0.1)  # screenshots are costly, and tests take them in a loop until the picture is right
        return Image.open(io.BytesIO(base64.b64decode(self.screenshot(options)))).convert("RGBA")

    def wait_for_color(self, x, y, color, **options):
        """Waits until the pixel is within a few levels of the colour, which is RGB or RGBA, and returns the picture."""
        seen = []

        def shows():
            picture = self.picture(**options)
            seen.append(picture.getpixel((x, y)))
            return all(abs(a - b) <= 3 for a, b in zip(seen[-1], color)) and picture
        return wait_until(shows, lambda: f"{color} at {x}, {y}, which is {seen[-1]}; errors: {self.log()['errors']}")

    def fingers(self, change, *points):
        """`change` is Start, Move, End or Cancel; each point is (id, x, y) in CSS pixels."""
        touches = [{"id": finger, "x": x, "y": y} for finger, x, y in points]
        self.devtools("Input.dispatchTouchEvent", {"type": f"touch{change}", "touchPoints": touches})

    def set_hidden(self, hidden):
        """A headless page is always visible, so this tells it otherwise, as the system would."""
        pretend = "Object.defineProperty(document, 'hidden', { value: true, configurable: true })"
        self.evaluate(f"{pretend if hidden else 'delete document.hidden'};"
                      "document.dispatchEvent(new Event('visibilitychange'))")
