"""The share of a core that a server takes while it shows a still scene to nobody."""

import json
import tempfile
import time

from harness import Server
from process_stats import cpu_seconds

SCENE = 'local sc = require "scenecast" for i = 1, 1000 do sc.stage:add(sc.rect { x = i, width = 9, height = 9 }) end'
SECONDS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder, SCENE) as server:
        time.sleep(0.5)
        before = cpu_seconds(server.popen.pid)
        time.sleep(SECONDS)
        share = (cpu_seconds(server.popen.pid) - before) / SECONDS
    if share:
        print(json.dumps({"name": "an idle server", "value": 100 * share, "unit": "% of a core", "at_most": 1}))
    else:
        print(json.dumps({"name": "an idle server", "skipped": "this kernel keeps no scheduler statistics"}))


if __name__ == "__main__":
    main()
