"""200 PUTs a second into a store on the disk, each shown by the scene, must make no tick late."""

import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from api_client import ask, connect, metrics
from harness import BUILD, Server

RATE, SECONDS, WRITERS = 200, 10, 25
SCENE = f"""
local sc = require "scenecast"
for key = 0, {WRITERS - 1} do
  local label = sc.stage:add(sc.label {{ text = "0123456789", y = 40 * key }})
  sc.store.watch(tostring(key), function(value) label.text = value.n end)
end
"""


def write(server, key, start):
    connection, waits = connect(server), []
    for n in range(key, RATE * SECONDS, WRITERS):
        time.sleep(max(0, start + n / RATE - time.monotonic()))
        sent = time.monotonic()
        answer = ask(server, "PUT", f"store/{key}", {"n": n, "rows": ["x" * 40] * 25}, connection=connection)
        assert answer.status == 204
        waits.append(time.monotonic() - sent)
    connection.close()
    return waits


# Under build/, since /tmp may be in memory.
with tempfile.TemporaryDirectory(dir=BUILD) as folder, Server(folder, SCENE, "--state", folder) as server:
    before, start = metrics(server), time.monotonic()
    with ThreadPoolExecutor(WRITERS) as pool:
        waits = sum(pool.map(lambda key: write(server, key, start), range(WRITERS)), [])
    elapsed, after = time.monotonic() - start, metrics(server)

saved = after["store_writes_total"] - before["store_writes_total"]
for row in ({"name": "overruns under 200 PUTs a second", "unit": "ticks", "at_most": 0,
             "value": after["tick_overruns_total"] - before["tick_overruns_total"]},
            {"name": "PUTs saved, of 200 a second", "unit": "a second", "value": saved / elapsed, "at_least": 195},
            {"name": "a PUT until it is durable, median", "unit": "ms", "value": statistics.median(waits) * 1000}):
    print(json.dumps(row))
