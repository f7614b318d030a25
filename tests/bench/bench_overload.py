"""The show keeps its pace under downloads, a crowd, a loop of joins, large bodies and a large heap."""

import contextlib
import hashlib
import json
import os
import re
import resource
import selectors
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack
from PIL import Image

from api_client import ask, metrics
from harness import BOT, ROOT, Process, Server, run_scene, wait_until
from process_stats import memory_kb
from ws_client import WebSocketClient

SECONDS = 4
HEAD = 'local sc = require "scenecast"\n'
UPGRADE = (b"GET /ws HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
           b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: scenecast.v1\r\n\r\n")
HELLO = b"\x82\x83\0\0\0\0\x92\x01\x80"


def report(name, value, unit, **more):
    print(json.dumps({"name": name, "value": value, "unit": unit, **more}), flush=True)


@contextlib.contextmanager
def reporting_pace(server, name):
    before, start = metrics(server), time.monotonic()
    yield
    after, elapsed = metrics(server), time.monotonic() - start
    report(f"ticks {name}", (after["tick_seconds_count"] - before["tick_seconds_count"]) / elapsed, "a second",
           at_least=59)
    report(f"ticks dropped {name}", after["dropped_ticks_total"] - before["dropped_ticks_total"], "ticks", at_most=0)


def connect_many(stack, server, count):
    return [stack.enter_context(socket.create_connection(("127.0.0.1", server.port))) for _ in range(count)]


def downloads(folder):
    Image.frombytes("RGB", (2700, 2500), os.urandom(2700 * 2500 * 3)).save(folder / "big.png", compress_level=0)
    asset = hashlib.sha256((folder / "big.png").read_bytes()).hexdigest()[:32]
    with Server(folder, HEAD + 'sc.stage:add(sc.sprite { image = "big.png" })') as server, \
            contextlib.ExitStack() as stack, selectors.DefaultSelector() as selector:
        peers, received, buffer = connect_many(stack, server, 1000), 0, bytearray(1 << 20)
        with reporting_pace(server, "during 1,000 downloads of 20 MB"):
            for peer in peers:
                peer.sendall(f"GET /assets/{asset} HTTP/1.1\r\n\r\n".encode())
                selector.register(peer, selectors.EVENT_READ)
            end = time.monotonic() + SECONDS
            while time.monotonic() < end:
                received += sum(key.fileobj.recv_into(buffer) for key, _ in selector.select(0.1))
        report("those downloads together", received / SECONDS / 1e6, "MB a second")


def screen_beside_crowd(folder):
    scene = HEAD + """sc.screen("panel", {})
                      local dot = sc.stage:add(sc.rect { width = 9 })
                      sc.on("tick", function() dot.x = math.random(1000) end)"""
    (folder / "idle.lua").write_text("return function() end")
    with Server(folder, scene) as server, Process(BOT, server.url, folder / "idle.lua", "--clients", 4000) as bots:
        wait_until(lambda: metrics(server)["clients"] == 4000, "the crowd")
        with WebSocketClient(server, binary=True, screen="panel") as panel:
            panel.until("key")
            frames = writes = 0
            while frames < 60 * SECONDS:
                unpacker = msgpack.Unpacker(strict_map_key=False)
                unpacker.feed(panel.wait(panel.socket.recv()))
                deltas = [message for message in unpacker if message[0] == 35]
                frames, writes = frames + len(deltas), writes + bool(deltas)
                if deltas and writes % 10 == 0:
                    panel.say("ack", deltas[-1][2])
        bots.stop()
    report("a screen's frames in each write, beside 4,000 clients", frames / writes, "frames", at_most=1)


def join_loop(folder):
    with Server(folder, ROOT / "examples/wall") as server, reporting_pace(server, "while one address joins and drops"):
        end = time.monotonic() + 3 * SECONDS
        while time.monotonic() < end:
            with contextlib.ExitStack() as stack:
                peers = connect_many(stack, server, 50)
                for message in (UPGRADE, HELLO):
                    for peer in peers:
                        peer.sendall(message)
                    for peer in peers:
                        peer.recv(4096)


def large_bodies(folder):
    body = ("[" + ",".join(["{}"] * 1_396_000) + "]").encode()
    with Server(folder, None, "--state", folder / "state") as server, ThreadPoolExecutor(16) as pool:
        assert 204 in list(pool.map(lambda _: ask(server, "PUT", "store/a", body).status, range(16)))
        peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.popen.pid}/status").read_text())[1])
        report("peak memory under 16 PUTs of 4 MB of empty objects", peak_kb / 1024, "MB", at_most=500)
        time.sleep(2)
        report("memory 2 s after them", memory_kb(server.popen.pid) / 1024, "MB", at_most=100)


def seconds_printed_by(source, ticks):
    return [float(word) for word in run_scene(HEAD + source, ticks=ticks).stdout.split()]


def collector():
    [worst] = seconds_printed_by("""
        for i = 1, 200000 do sc.stage:add(sc.rect { x = i }).data.v = { i } end
        local last, worst = os.clock(), 0
        sc.on("tick", function(tick)
          for i = 1, 3000 do local _ = { i, i } end
          local now = os.clock()
          if tick > 2 then worst = math.max(worst, now - last) end
          last = now
          if tick == 599 then print(worst) end
        end)""", 600)
    report("the longest tick with 200,000 nodes and steady garbage", worst * 1000, "ms", at_most=17)


def find():
    few, many = seconds_printed_by("""
        for _, count in ipairs { 2000, 20000 } do
          local stage, names, best = sc.new_stage {}, {}, math.huge
          for i = 1, count do names[i] = stage:add(sc.rect { name = "n" .. i }).name end
          for _ = 1, 5 do
            local start = os.clock()
            for _, name in ipairs(names) do assert(stage:find(name)) end
            best = math.min(best, os.clock() - start)
          end
          print(best)
        end""", 1)
    report("finding each of 20,000 names", many * 1000, "ms", reference=few * 1000, reference_name="2,000 names",
           ratio=many / few, at_most=15)


resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
for measure in (downloads, screen_beside_crowd, join_loop, large_bodies):
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(temporary))
collector()
find()
