"""What pictures cost: the server's start, a reload, a first use after sc.load, and a viewer on a long list of photos.

    bench_pictures.py [PHOTOS]

The photos are copies of one 12 MP JPEG, each with another table of quantisation. 2,000 take 2.4 GB of disk in all.
"""

import io
import json
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from api_client import ask, metrics
from desktop import screenshot
from harness import VIEW, Process, Server, wait_until

PHOTOS = int(sys.argv[1]) if sys.argv[1:] else 2000
MEMORY_MB, SCROLL_SECONDS, TICK_MS = 256, 20, 1000 / 60
HEAD = 'local sc = require "scenecast"; local A = sc.actions\n'


def row(name: str, value: float, unit: str, **more: object) -> None:
    print(json.dumps({"name": name, "value": value, "unit": unit, **more}), flush=True)


def photo(detail: int) -> Image.Image:
    """Returns 12 MP of noise, enlarged `detail` times."""
    noise = np.random.default_rng(1).integers(0, 256, (3024 // detail, 4032 // detail, 3), np.uint8)
    return Image.fromarray(noise).resize((4032, 3024), Image.BILINEAR)


def write_photos(folder: Path) -> None:
    file = io.BytesIO()
    photo(48).save(file, "JPEG", quality=60)
    data = bytearray(file.getvalue())
    last_quantisers = data.index(b"\xff\xdb") + 65
    for i in range(PHOTOS):
        data[last_quantisers:last_quantisers + 2] = bytes([1 + i % 200, 1 + i // 200])
        (folder / f"{i}.jpg").write_bytes(data)


def peak_mb(process: Process) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.popen.pid}/status").read_text())[0]) / 1024


def measure_start(folder: Path) -> None:
    times = []
    for _ in range(5):
        start = time.monotonic()
        with Server(folder, HEAD + 'sc.stage:add(sc.label { text = "No pictures" })'):
            times.append(time.monotonic() - start)
    row("start of a scene with no pictures", 1000 * min(times), "ms", at_most=200)


def measure_reload(folder: Path) -> None:
    with Server(folder, HEAD + 'for i = 0, 149 do sc.stage:add(sc.sprite { image = i .. ".jpg" }) end') as server:
        times = []
        for _ in range(9):
            start = time.monotonic()
            assert ask(server, "POST", "/api/v1/reload").status == 200
            times.append(time.monotonic() - start)
    row("reload with 150 unchanged photos, with the wait for a tick", 1000 * float(np.median(times)), "ms", at_most=50)


def late_ticks(server: Server) -> float:
    counts = metrics(server)
    return counts["tick_overruns_total"] + counts["dropped_ticks_total"]


def measure_first_use(folder: Path) -> None:
    photo(6).crop((0, 0, 3840, 2160)).save(folder / "4k.png", compress_level=1)
    scene = HEAD + """sc.on_event("show", function()
      sc.load("4k.png", function(ok)
        assert(ok)
        sc.stage:add(sc.sprite { image = "4k.png", x = 960, y = 540 })
        sc.after(0.5, function() print "shown" end)
      end)
    end)"""
    with Server(folder, scene) as server:
        before = late_ticks(server)
        ask(server, "POST", "/api/v1/events/show", "1")
        server.wait_for("shown")
        row("late ticks while a 4K PNG is loaded and shown", late_ticks(server) - before, "ticks", at_most=0)


def measure_rendition(folder: Path) -> None:
    photo(6).save(folder / "detailed.jpg", quality=80)
    with Server(folder, HEAD + 'sc.stage:add(sc.sprite { image = "detailed.jpg", x = 960, y = 540, fit = "contain", '
                               "width = 1920, height = 1440 })") as server:
        screenshot(server.url, "--size", "400x225", "--cache", folder / "cache")
    fetched, whole = sum(file.stat().st_size for file in (folder / "cache").iterdir()), (folder / "detailed.jpg").stat()
    row("a 12 MP photo drawn 400 px wide", fetched / 1000, "KB", reference=whole.st_size / 1000,
        reference_name="its file", ratio=fetched / whole.st_size, at_most=0.05)


def measure_list(folder: Path) -> None:
    scene = HEAD + f"""
        local list, loaded = sc.stage:add(sc.node {{}}), 0
        for i = 0, {PHOTOS - 1} do
          sc.load(i .. ".jpg", function(ok, err)
            assert(ok, err)
            local x, y = 240 + i % 4 * 480, 900 - i // 4 * 320
            list:add(sc.sprite {{ image = i .. ".jpg", x = x, y = y, width = 400, height = 300 }})
            loaded = loaded + 1
            if loaded == {PHOTOS} then print "loaded" end
          end)
        end
        sc.on("join", function() list:run(A.move_by({SCROLL_SECONDS}, 0, {SCROLL_SECONDS} * 1600)) end)"""
    start = time.monotonic()
    with Server(folder, scene) as server:
        wait_until(lambda: "loaded" in server.out, "the photos", timeout=600)
        row(f"sc.load of {PHOTOS:,} photos of 12 MP", 1000 * (time.monotonic() - start) / PHOTOS, "ms each")
        with Process(VIEW, server.url, "--software", "--size", "1920x1080", "--memory", MEMORY_MB,
                     "--cache", folder / "list-cache", env={"SDL_VIDEODRIVER": "dummy"}) as viewer:
            time.sleep(SCROLL_SECONDS + 2)
            row(f"viewer, scrolling {PHOTOS:,} photos with --memory {MEMORY_MB}", peak_mb(viewer), "MB at most",
                at_most=MEMORY_MB + 100)
        row(f"viewer, scrolling {PHOTOS:,} photos: fetched", len(list((folder / "list-cache").iterdir())), "photos")
        row(f"server, holding {PHOTOS:,} photos", peak_mb(server), "MB at most")


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        write_photos(folder)
        for measure in (measure_start, measure_reload, measure_first_use, measure_rendition, measure_list):
            measure(folder)


main()
