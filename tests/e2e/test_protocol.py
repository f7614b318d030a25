"""The protocol's manual against the real server."""

import asyncio
import re
import sys

import websockets

from harness import ROOT, run

SCENE = """
local sc = require "scenecast"
sc.stage:add(sc.rect { name = "vote", x = 300, y = 900, width = 40, height = 40 }):on_touch {
  tap = function() print "voted" end,
}
"""


def test_the_manuals_python_client_taps_a_node_by_name(serve):
    server = serve(SCENE)
    client = re.search(r"```python\n(.*?)```", (ROOT / "docs/protocol.md").read_text(), re.S)[1]
    result = run(sys.executable, "-c", client.replace(":7420/", f":{server.port}/"))
    assert result.returncode == 0, result.stderr
    server.wait_for("voted")


def test_a_value_out_of_range_is_logged_once(serve):
    server = serve(SCENE + """
        local lost = sc.stage:add(sc.rect {})
        sc.on("join", function()
          lost:run(sc.actions.sequence(sc.actions.move_by(0.3, 1e7, 0), sc.actions.call(function() print "there" end)))
        end)
    """)

    async def watch():
        async with websockets.connect(server.ws_url, subprotocols=["scenecast.v1.json"]) as ws:
            await ws.send('["hello", {}]')
            await asyncio.to_thread(server.wait_for, "there")

    asyncio.run(watch())
    server.stop()
    assert server.output().count("a node's x went out of range") == 1
