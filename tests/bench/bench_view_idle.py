"""What a connected viewer costs while its picture is still."""

import json
import tempfile
import time

from desktop import Desktop, centre_of
from harness import Server
from process_stats import cpu_seconds

SECONDS = 5
SCENE = """
local sc = require "scenecast"
sc.stage:add(sc.circle { x = 960, y = 540, radius = 200, color = "#f00" })
sc.stage:add(sc.label { text = "Nothing moves", x = 960, y = 200, font_size = 80 })
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder, SCENE) as server, Desktop() as desktop:
        window = desktop.open(server.url, software=False)
        # SDL cannot sleep until an event on this driver, as on a kiosk's, so the viewer waits in another way.
        kiosk = desktop.open(server.url, env={"SDL_VIDEODRIVER": "dummy"})
        window.until(lambda pixels: centre_of(pixels, (255, 0, 0)), "the scene")
        time.sleep(3)
        desktop.frame[0, 0] = (1, 2, 3)  # a mark that any new frame would wipe out
        viewers = {"idle viewer": window, "idle viewer, with no desktop": kiosk}
        before = {name: cpu_seconds(viewer.popen.pid) for name, viewer in viewers.items()}
        time.sleep(SECONDS)
        for name, viewer in viewers.items():
            percent = 100 * (cpu_seconds(viewer.popen.pid) - before[name]) / SECONDS
            print(json.dumps({"name": name, "value": percent, "unit": "% of a core", "at_most": 1}))
        redrawn = int(desktop.frame[0, 0].tolist() != [1, 2, 3])
        print(json.dumps({"name": "idle viewer: a still picture was redrawn", "value": redrawn,
                          "unit": "(1 if so)", "at_most": 0}))


main()
