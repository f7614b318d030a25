"""A virtual X display for viewer windows, and screenshots, both read as arrays of pixels."""

import contextlib
import os
import struct
import tempfile
from pathlib import Path

import numpy
from PIL import Image

from harness import BUILD, VIEW, Process, run, wait_until

# SDL would otherwise join the user's own desktop session, or try to start one.
NO_BUS = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}

# SDL unloads Mesa's driver before the exit, and LeakSanitizer would then report what the driver's globals point to.
KEEP_MESA_LOADED = {"LD_PRELOAD": " ".join(map(str, Path("/usr/lib").glob("*/dri/swrast_dri.so"))),
                    "ASAN_OPTIONS": "verify_asan_link_order=0"} if BUILD.name == "asan" else {}


class Desktop(contextlib.ExitStack):
    """Xvfb, on a display that it picks. Leaving the `with` ends the windows, and wants exit 0 of each."""

    def __init__(self, width=1000, height=700):
        super().__init__()
        folder = self.enter_context(tempfile.TemporaryDirectory())
        xvfb = self.enter_context(Process("Xvfb", "-displayfd", 1, "-screen", 0, f"{width}x{height}x24",
                                          "-fbdir", folder, "-nolisten", "tcp", "-noreset", "-nocursor"))
        number = wait_until(lambda: xvfb.out, xvfb.output)[0]
        self.env = {**NO_BUS, "DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11"}
        dump = numpy.memmap(Path(folder, "Xvfb_screen0"), mode="r+")
        header = struct.unpack(">20I", dump[:80])  # XWD: the header's size, and at 19 the number of colours after it
        self.frame = dump[header[0] + 12 * header[19]:].reshape(height, width, 4)[:, :, 2::-1]

    def open(self, url, *flags, at=(0, 0), size=(320, 180), software=True, env=None):
        """OpenGL is emulated here and slow to start, so it is used only on request."""
        env = {**self.env, **({} if software else KEEP_MESA_LOADED), **(env or {})}
        return self.enter_context(Window(self, url, *flags, *(["--software"] if software else []), at=at, size=size,
                                         env=env))

    def xdotool(self, *words):
        result = run("xdotool", *words, env={**os.environ, **self.env})
        assert result.returncode == 0, result.stderr
        return result.stdout


class Window(Process):
    def __init__(self, desktop, url, *flags, at, size, env):
        super().__init__(VIEW, url, "--cache", "", "--position", "%d,%d" % at, "--size", "%dx%d" % size, *flags,
                         env=env)
        self.desktop, self.at, self.size = desktop, at, size

    def pixels(self):
        """Rows of [r, g, b], from the top."""
        (x, y), (width, height) = self.at, self.size
        return numpy.array(self.desktop.frame[y:y + height, x:x + width], dtype=int)

    def until(self, condition, what):
        """Waits for pixels that meet the condition, and returns them."""
        def look():
            assert self.popen.poll() is None, self.output()
            pixels = self.pixels()
            return [pixels] if condition(pixels) else None
        return wait_until(look, lambda: f"{what}:\n{self.output()}")[0]

    def mouse(self, x, y, *actions):
        self.desktop.xdotool("mousemove", self.at[0] + round(x), self.at[1] + round(y), *actions)

    def click(self, x, y):
        self.mouse(x, y, "click", "--delay", 0, 1)

    def command(self, *words):
        self.desktop.xdotool("search", "--all", "--pid", self.popen.pid, "--name", "scenecast", *words)

    def resize(self, width, height):
        self.command("windowsize", width, height)
        self.size = width, height


def centre_of(pixels, color):
    """The mean (x, y) of the pixels of exactly that colour, or None."""
    rows, columns = numpy.nonzero((pixels[:, :, :3] == color).all(axis=2))
    return (columns.mean(), rows.mean()) if len(rows) else None


def view(*arguments):
    """Runs the viewer to its end, with no display."""
    env = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    return run(VIEW, "--cache", "", *arguments, env={**env, **NO_BUS})


def screenshot(url, *flags):
    """Rows of [r, g, b], or of [r, g, b, a] for a transparent view."""
    with tempfile.TemporaryDirectory() as folder:
        result = view(url, "--screenshot", Path(folder, "shot.png"), *flags)
        assert result.returncode == 0, result.stderr
        with Image.open(Path(folder, "shot.png")) as image:
            return numpy.array(image, dtype=numpy.int16)
