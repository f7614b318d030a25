"""100 slow fetches at once and a 500 MB upload at full speed must make no tick late, and add under 50 MB."""

import http.server
import json
import os
import re
import struct
import tempfile
import threading
import time
from pathlib import Path

from api_client import AUTHORIZED, ask, connect, metrics
from harness import BUILD, Server
from media_files import clip

BYTES, PIECE = 500_000_000, os.urandom(1_000_000)
SCENE = """
local sc = require "scenecast"
sc.stage:add(sc.rect { width = 100, height = 100 }):run(sc.actions.forever(sc.actions.rotate_by(1, 360)))
sc.on_event("fetch", function(feed)
  local left = 100
  for _ = 1, left do
    sc.fetch(feed.url, function(response)
      left = left - (#response.body == 100000 and 1 or 0)
      if left == 0 then print "fetched" end
    end)
  end
end)
"""


class SlowFeed(http.server.BaseHTTPRequestHandler):
    """Sends 100 KB over five seconds."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        for _ in range(10):
            time.sleep(0.5)
            self.wfile.write(bytes(10_000))

    def log_message(self, *_):
        pass


def memory_bytes(server, field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{server.popen.pid}/status").read_text())[1])


def padded(movie):
    """Yields a real clip, followed by a `free` box that brings it to the full size."""
    left = BYTES - len(movie) - 8
    yield movie + struct.pack(">I4s", left + 8, b"free")
    for start in range(0, left, len(PIECE)):
        yield PIECE[:left - start]


feed = http.server.ThreadingHTTPServer(("127.0.0.1", 0), SlowFeed)
# The folder is under build/, since /tmp may be in memory.
with tempfile.TemporaryDirectory(dir=BUILD) as folder, feed:
    feed.socket.listen(128)
    threading.Thread(target=feed.serve_forever, daemon=True).start()
    movie = clip(Path(folder, "clip.mp4"), "blue")
    with Server(folder, SCENE, "--state", folder, env={"no_proxy": "*"}) as server:
        before, memory, start = metrics(server), memory_bytes(server, "VmRSS"), time.monotonic()
        ask(server, "POST", "events/fetch", {"url": f"http://127.0.0.1:{feed.server_port}/"})
        connection = connect(server)
        connection.request("PUT", "/api/v1/media/large.mp4", padded(movie), {**AUTHORIZED, "Content-Length": BYTES})
        response = connection.getresponse()
        assert response.status == 201 and json.load(response)["bytes"] == BYTES
        elapsed = time.monotonic() - start
        server.wait_for("fetched")
        after, peak = metrics(server), memory_bytes(server, "VmHWM")
        longest_ms = max(second["tick_max_ms"] for second in ask(server, "GET", "status").json["history"])

late = sum(after[name] - before[name] for name in ("tick_overruns_total", "dropped_ticks_total"))
for row in ({"name": "late ticks during 100 fetches and a 500 MB upload", "unit": "ticks", "value": late, "at_most": 0},
            {"name": "memory added by them", "unit": "MB", "value": (peak - memory) / 1e6, "at_most": 50},
            {"name": "longest tick during them", "unit": "ms", "value": longest_ms},
            {"name": "a 500 MB upload, until it is checked and on the disk", "unit": "s", "value": elapsed}):
    print(json.dumps(row))
