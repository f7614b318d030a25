"""Both subprotocols, from a WebSocket client that is not ours."""

import contextlib
import json
import math

import msgpack
import pytest
import websockets
from PIL import Image

from harness import TOKEN, wait_until
from media_files import picture
from ws_client import WebSocketClient, fetch, refusals

SCENE = """local sc = require "scenecast"
sc.stage:set { width = 1000, height = 500 }
sc.screen("right", { x = 500, rotate = 90, delay = 0.25, transparent = true })
local vote = sc.stage:add(sc.rect { name = "vote", x = 750, y = 250, width = 100, height = 100 })
vote:on_touch { tap = function(node, touch) node.y = node.y + 1; print("vote from", touch.client.params.name) end }
for _, event in ipairs { "join", "away", "back", "leave" } do
  sc.on(event, function(client) print(event, client.id) end)
end
"""

both_forms = pytest.mark.parametrize("binary", [False, True], ids=["json", "binary"])


def vote(client, x=0.75):
    client.touch("began", [0, x, 0.5])
    client.touch("ended", [0, x, 0.5])
    frame = client.until("delta")
    assert client.until("touched", lambda seq, _: seq == client.seq)[1] == frame[1]
    return frame


@both_forms
def test_join_watch_tap_and_resume(serve, binary):
    server = serve(SCENE)
    with WebSocketClient(server, binary, screen="right", params={"name": "Zoë %s"}) as client:
        messages = [client.next() for _ in range(4)]
        assert [message[0] for message in messages] == ["welcome", "clock", "view", "key"]
        welcome = messages[0][1]
        assert client.view == {"stream": messages[3][1], "rect": [500, 0, 500, 500], "rotate": 90, "delay": 0.25,
                               "transparent": True, "screen": "right"}
        client.say("ping", 12.5)
        assert client.until("pong")[0] == 12.5
        frame = vote(client, 0.5)
        assert binary or frame[2]["nodes"] == [{"id": 1, "y": 251}]
        server.wait_for("vote from\tZoë %s")

        with WebSocketClient(server, binary, token=welcome["token"]) as again:
            assert again.until("welcome", lambda fields: fields["resumed"])[0]["id"] == welcome["id"]
            assert client.wait_closed()[0] == 4201
            server.wait_for("back\t1")
            assert server.stop() == 0
            assert again.wait_closed() == (4000, "the server is shutting down")


def touch(*fingers):
    return msgpack.packb([2, 1, 0, 0, 1, 0, None, fingers])


BAD_MESSAGES = [
    (True, b"\xc1garbage", "syntax"), (True, b"", "syntax"), (True, b"\xdd\x10\x00\x00\x00", "syntax"),
    (True, b"\x92\x05" + b"\x91" * 5000 + b"\x00", "depth"), (True, touch([0, math.nan, 0]), "number"),
    (True, touch(*([finger, 0, 0] for finger in range(1000))), "size"), (True, b"\x92\x02\xa1x", "shape"),
    (True, b"\x92\x01\x80", "out_of_turn"), (True, b"\x92\x04\x00" * 5000, "flood"),
    (False, "hello?", "syntax"), (False, "[" * 5000, "depth"), (False, '["ping", "now"]', "shape"),
]


def test_bad_messages_are_refused_and_counted_and_the_others_notice_nothing(serve):
    server = serve(SCENE)
    with WebSocketClient(server) as bystander:
        bystander.until("key")
        for binary, message, cause in BAD_MESSAGES:
            before = refusals(server).get(cause, 0)
            with WebSocketClient(server, binary) as client:
                client.send(message)
                code, reason = client.wait_closed()
            assert code == (4103 if cause == "flood" else 4102) and reason, message[:20]
            assert refusals(server).get(cause) == before + 1, (message[:20], reason)
        with WebSocketClient(server, hello=False) as client:
            client.say("ping", 1)
            assert client.wait_closed() == (4102, "the first message must be hello")
        with WebSocketClient(server, True) as client, contextlib.suppress(websockets.ConnectionClosed):
            client.send(bytes(20000))
            assert client.wait_closed()[0] == 1009
        vote(bystander)


def test_stray_touches_are_counted_and_unknown_messages_skipped(serve):
    server = serve(SCENE)
    with WebSocketClient(server) as client:
        client.until("key")
        client.send(json.dumps(["from_the_future", 1, 2]))
        client.touch("ended", [7, 0.75, 0.5])
        client.touch("began", *([finger, 0.1, 0.1] for finger in range(100)))
        client.touch("began", *([finger, 0.1, 0.1] for finger in range(100, 200)))
        client.until("touched", lambda seq, _: seq == 3)
        assert refusals(server) == {"stray_touch": 1 + 200 - 128}


def test_max_clients_and_join_key(serve):
    server = serve(SCENE, "--max-clients", 1, "--join-key", "sésame")
    with WebSocketClient(server, key="sesame") as wrong, WebSocketClient(server, key="sésame") as first:
        assert wrong.wait_closed() == (4101, "wrong join key")
        first.until("welcome")
        with WebSocketClient(server, key="sésame") as second:
            assert second.until("bye") == [4100, "the server is full"]
    assert refusals(server) == {"wrong_key": 1, "full": 1}
    assert "sésame" not in server.output()


def test_a_preview_needs_the_token_and_is_not_a_client(serve):
    server = serve(SCENE + 'sc.on("join", function(c) c:watch(sc.stage, { width = 800 }) end)', "--join-key", "k")
    with WebSocketClient(server, preview="right", control="guess") as intruder:
        assert intruder.wait_closed() == (4101, "a preview needs the control token")
    with WebSocketClient(server, preview="right", control=TOKEN) as preview:
        preview.until("key")
        assert preview.view["rect"] == [500, 0, 500, 500]
        preview.touch("began", [0, 0.5, 0.5])
        preview.touch("ended", [0, 0.5, 0.5])
        preview.until("touched", lambda seq, _: seq == 2)
        with WebSocketClient(server, screen="right", key="k"):
            preview.until("view", lambda _, view: view["rect"] == [0, 0, 800, 500])
            server.wait_for("join")
            assert server.out[1:] == ["join\t2"]


def test_f23_a_client_is_ready_once_it_holds_what_is_preloaded(serve, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "portrait.png")
    server = serve('local sc = require "scenecast"; sc.preload "portrait.png"')

    def ready():
        return json.loads(fetch(server, "api/v1/clients"))["clients"][0]["ready"]
    with WebSocketClient(server, True) as client:
        [[asset]] = client.until("preload")
        tick = client.until("heartbeat")[0]
        assert fetch(server, f"assets/{asset.hex()}") == (tmp_path / "portrait.png").read_bytes()
        assert not ready()
        client.say("status", {"ready_tick": tick})
        wait_until(ready, "the client to be ready")


def test_an_offline_list_names_a_sharper_rendition_when_its_screen_grows(serve, tmp_path):
    (tmp_path / "poster.png").write_bytes(picture("red", (1600, 800)))
    server = serve('require("scenecast").screen("shop", { offline = { "poster.png" } })')
    with WebSocketClient(server, screen="shop", width=400, height=200, features=["offline"]) as client:
        [[*_, small]] = client.until("offline")[0]
        client.say("status", {"width": 1600, "height": 800})
        [[*_, large]] = client.until("offline")[0]
    assert small == large + "_2"
