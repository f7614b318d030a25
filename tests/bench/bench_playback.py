"""What a video costs on the wire, in the viewer and in the server, and how closely viewers agree on its frame."""

import json
import resource
import struct
import tempfile
import time
from pathlib import Path

import numpy

from api_client import ask, metrics
from browsers import Chromium, Firefox, Page
from desktop import Desktop, Window
from harness import Server, wait_until
from playback import ffmpeg, frame_number, numbered_clip
from process_stats import cpu_seconds, memory_kb
from ws_client import WebSocketClient

SECONDS = 6
SCENE = """local sc = require "scenecast"
local video = sc.stage:add(sc.video { x = 960, y = 540, width = 1920, height = 1080, loop = true })
sc.wall { columns = 1 }
sc.on_event("set", function(settings) video:set(settings) end)
sc.on_event("load", function(file) sc.load(file, function() video.file = file; print "loaded" end) end)"""
STEPS = ({"position": 1.5}, {"playing": False}, {"playing": True}, {"position": 0.1})
# This notes the time and the number of each frame that the page hands to WebGL.
SPY = """(() => {
  const bars = new OffscreenCanvas(8, 1).getContext("2d", { willReadFrequently: true });
  bars.imageSmoothingEnabled = false;
  window.uploads = [];
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const { texImage2D } = prototype;
    prototype.texImage2D = function (...words) {
      if (words[5] instanceof HTMLVideoElement) {
        bars.drawImage(words[5], 0, 0, 8, 1);
        const { data } = bars.getImageData(0, 0, 8, 1);
        const number = [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, i) => sum + ((data[4 * i] > 127) << i), 0);
        uploads.push([Date.now() / 1000, number]);
      }
      texImage2D.apply(this, words);
    };
  }
})()"""


def row(name: str, value: float, unit: str, **more: object) -> None:
    print(json.dumps({"name": name, "value": value, "unit": unit, **more}), flush=True)


def wire(server: Server) -> None:
    with WebSocketClient(server) as client:
        client.until("key")
        sent, end = 0, time.monotonic() + 3
        while time.monotonic() < end:
            message = client.next()
            sent += len(json.dumps(message)) if message[0] in ("key", "delta") else 0
    row("video: frames sent while it plays and loops", sent / 3, "bytes a second", at_most=50)


def frames_between(a: int, b: int) -> int:
    return min((a - b) % 60, (b - a) % 60)


def agreement(server: Server, desktop: Desktop) -> None:
    """Copies the whole display at one instant, many times, through a loop, a pause and a seek."""
    def open_window(index: int) -> Window:
        window = desktop.open(server.url, "--screen", "r1c1", at=(160 * index, 0), size=(160, 90))
        window.until(lambda pixels: frame_number(pixels) > 0, "the video")
        return window
    windows = [open_window(index) for index in range(6)]
    time.sleep(1)
    spreads = []
    for settings in STEPS:
        ask(server, "POST", "events/set", settings)
        for _ in range(100):
            time.sleep(0.01)
            display = numpy.array(desktop.frame[:90, :960])
            frames = [frame_number(display[:, 160 * index:160 * index + 160]) for index in range(6)]
            spreads.append(max(frames_between(a, b) for a in frames for b in frames))
    # The viewers do not draw in step, so a look at the moment of a seek may see both sides of it.
    row("video: frames between six viewers, 95th percentile", float(numpy.percentile(spreads, 95)), "frames", at_most=1)
    for window in windows:
        window.stop()


def browser_agreement(server: Server, desktop: Desktop, page: Page) -> None:
    window = desktop.open(server.url, "--screen", "r1c1", size=(160, 90))
    page.goto(server.url + "?screen=r1c1", 320, 180)
    page.evaluate(SPY)
    wait_until(lambda: page.evaluate("uploads.length") > 60, "the browser's video")
    native = []
    for settings in STEPS:
        ask(server, "POST", "events/set", settings)
        for _ in range(150):
            time.sleep(0.01)
            native.append((time.time(), frame_number(window.pixels())))
    times, frames = zip(*page.evaluate("uploads"))
    apart = [frames_between(frame, frames[numpy.searchsorted(times, then) - 1]) for then, frame in native]
    row(f"video: frames between {type(page).__name__} and the viewer, 95th percentile",
        float(numpy.percentile(apart, 95)), "frames", at_most=2)
    window.stop()


def decoding(folder: Path, server: Server, desktop: Desktop) -> None:
    ffmpeg("-f", "lavfi", "-i", "testsrc2=1920x1080:rate=30:duration=2,noise=alls=12:allf=t", "-preset", "veryfast",
           "-b:v", "10M", "-pix_fmt", "yuv420p", folder / "large.mp4")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ffmpeg("-stream_loop", SECONDS // 2 - 1, "-i", folder / "large.mp4", "-f", "null", "-")
    reference = 100 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / SECONDS
    ask(server, "POST", "events/set", {"file": False})
    window = desktop.open(server.url, size=(64, 36), software=False)
    time.sleep(2)
    memory = memory_kb(window.popen.pid)
    ask(server, "POST", "events/set", {"file": "large.mp4"})
    time.sleep(2)
    before = cpu_seconds(window.popen.pid)
    time.sleep(SECONDS)
    percent = 100 * (cpu_seconds(window.popen.pid) - before) / SECONDS
    row("video: playing 1080p30 H.264", percent, "% of a core", reference=reference, reference_name="ffmpeg -f null",
        ratio=percent / reference, at_most=1.3)
    row("video: memory for it", (memory_kb(window.popen.pid) - memory) / 1024, "MB", at_most=200)
    window.stop()


def huge_file(folder: Path, server: Server) -> None:
    """The file is a small clip and then a sparse box of padding, so it takes no room on the disk."""
    with open(folder / "huge.mp4", "wb") as file:
        file.write((folder / "count.mp4").read_bytes() + struct.pack(">I4s", 2**31, b"free"))
        file.truncate(file.tell() + 2**31 - 8)
    memory, late = memory_kb(server.popen.pid), metrics(server)["tick_overruns_total"]
    ask(server, "POST", "events/load", "huge.mp4")
    server.wait_for("loaded")
    row("video: the server's memory for a 2 GB file", (memory_kb(server.popen.pid) - memory) / 1024, "MB", at_most=20)
    row("video: late ticks while it loads", metrics(server)["tick_overruns_total"] - late, "ticks", at_most=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Server(name, SCENE) as server, Desktop() as desktop:
        numbered_clip(Path(name, "count.mp4"))
        ask(server, "POST", "events/set", {"file": "count.mp4"})
        wire(server)
        agreement(server, desktop)
        for browser in (Chromium, Firefox):
            with browser() as page:
                browser_agreement(server, desktop, page)
        decoding(Path(name), server, desktop)
        huge_file(Path(name), server)


main()
