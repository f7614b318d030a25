"""A 500 MB upload to the media library, at full speed, must make no tick late and add under 50 MB to the server."""

import json
import os
import re
import struct
import tempfile
import time
from pathlib import Path

from api_client import AUTHORIZED, ask, connect, metrics
from harness import BUILD, Server
from media_files import clip

BYTES, PIECE = 500_000_000, os.urandom(1_000_000)
SCENE = """
local sc = require "scenecast"
sc.stage:add(sc.rect { width = 100, height = 100 }):run(sc.actions.forever(sc.actions.rotate_by(1, 360)))
"""


def memory_bytes(server, field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{server.popen.pid}/status").read_text())[1])


def padded(movie):
    """Yields a real clip, followed by a `free` box that brings it to the full size."""
    left = BYTES - len(movie) - 8
    yield movie + struct.pack(">I4s", left + 8, b"free")
    for start in range(0, left, len(PIECE)):
        yield PIECE[:left - start]


# The folder is under build/, since /tmp may be in memory.
with tempfile.TemporaryDirectory(dir=BUILD) as folder:
    movie = clip(Path(folder, "clip.mp4"), "blue")
    with Server(folder, SCENE, "--state", folder) as server:
        before, memory, start = metrics(server), memory_bytes(server, "VmRSS"), time.monotonic()
        connection = connect(server)
        connection.request("PUT", "/api/v1/media/large.mp4", padded(movie), {**AUTHORIZED, "Content-Length": BYTES})
        response = connection.getresponse()
        assert response.status == 201 and json.load(response)["bytes"] == BYTES
        elapsed, after, peak = time.monotonic() - start, metrics(server), memory_bytes(server, "VmHWM")
        longest_ms = max(second["tick_max_ms"] for second in ask(server, "GET", "status").json["history"])

late = sum(after[name] - before[name] for name in ("tick_overruns_total", "dropped_ticks_total"))
for row in ({"name": "late ticks during a 500 MB upload", "unit": "ticks", "value": late, "at_most": 0},
            {"name": "memory added by a 500 MB upload", "unit": "MB", "value": (peak - memory) / 1e6, "at_most": 50},
            {"name": "longest tick during a 500 MB upload", "unit": "ms", "value": longest_ms},
            {"name": "a 500 MB upload, until it is checked and on the disk", "unit": "s", "value": elapsed}):
    print(json.dumps(row))
