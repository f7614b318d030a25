"""Scenes and bot scripts that were written for 1.0."""

import json
import socket
from pathlib import Path

import pytest

from harness import BOT, PATIENCE_S, SERVER, run
from outside import Datagrams, Subscriber, ask, free_port, osc_bundle, osc_message
from stranger import Stranger

HERE = Path(__file__).parent


def test_the_lua_api():
    result = run(SERVER, HERE / "api", "--ticks", 1500, "--", "one", "--two")
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


class Live:
    """live/main.lua, and what it reports."""

    def __init__(self, serve):
        self.tuio_port, self.osc_port = free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_DGRAM)
        self.server = serve(HERE / "live", "--osc", f"127.0.0.1:{self.osc_port}", "--", self.tuio_port)
        self.events = Subscriber(self.server)

    def next(self, wanted):
        while (event := self.events.next())[0] != wanted:
            pass
        return event[1]

    def reports(self, event, **fields):
        payload = self.next(event)
        assert {name: payload.get(name) for name in fields} == fields

    def order(self, word, **fields):
        assert ask(self.server, "POST", "events/order", word).json["listeners"] == 1
        self.reports("obeyed", **fields)


@pytest.fixture
def live(serve):
    started = Live(serve)
    with started.events:
        yield started
    assert ask(started.server, "GET", "status").json["script_errors"] == 0, started.server.output()


def test_a_clients_life(live):
    with Stranger(live.server, width=400, height=200, params={"team": "red"}, device="d", version="v") as phone:
        welcome = phone.until("welcome")[0]
        live.reports("join", id=welcome["id"], params={"team": "red"}, width=400, height=200, device="d", version="v",
                     away=False, alive=True, screen=None, stage="main", clients=1, overlay=[1440, 720])
        phone.until("view", lambda _, view: view.get("overlay"))
        for phase, x in (("began", 0.25), ("moved", 0.5)):
            phone.touch(phase, [3, x, 0.25])
        live.reports("moved", finger=3, at=[400, 300], view=[200, 50, 100, 50, 100, 50])
        phone.say("status", {"width": 100, "height": 200})
        live.reports("resize", width=100, height=200, overlay=[720, 1440])
        live.order("mark", ready=True)
    live.reports("away", away=True)

    with Stranger(live.server, token=welcome["token"]) as phone:
        live.reports("back", id=welcome["id"], away=False, mark="kept")
        live.order("lobby", screen="lobby")
        phone.until("view", lambda _, view: view.get("rect") == [400, 0, 400, 400])
        live.order("side", stage="side")
        phone.until("view", lambda _, view: (view.get("rect"), view.get("rotate")) == ([10, 20, 30, 40], 90))
        live.order("nothing", stage=None)
        live.order("kick", alive=False)
        live.reports("leave", id=welcome["id"])
        assert phone.farewell()[0] == 4200

    with Stranger(live.server):
        live.next("join")
        live.order("impatient")
    live.reports("leave", alive=False)


def test_a_reload(live):
    ask(live.server, "PUT", "store/level", 3)
    with Stranger(live.server) as phone:
        client = phone.until("welcome")[0]["id"]
        live.order("mark")
        assert ask(live.server, "POST", "reload").status == 200
        live.next("reloaded")
        live.reports("join", id=client, mark=None)
    ask(live.server, "POST", "events/runs")
    assert live.next("runs") == [2, True]
    assert ask(live.server, "GET", "store/level").json == 3


def test_the_store_and_events(live):
    refusal = ask(live.server, "PUT", "store/level", "high")
    assert refusal.status == 422 and "a whole number" in refusal.json["error"]
    assert ask(live.server, "PUT", "store/level", 2.0).status == 204
    assert live.next("level") == 2
    ask(live.server, "POST", "commands", [["add", None, "node", {"name": "n"}], ["run", "n", ["call", "called"]]])
    live.reports("heard", node="n")


def test_osc_and_tuio(live):
    with Datagrams(live.osc_port) as desk:
        with socket.socket(type=socket.SOCK_DGRAM) as listener:
            listener.bind(("127.0.0.1", 0))
            listener.settimeout(PATIENCE_S)
            desk.send(osc_message("/cue/12/go", listener.getsockname()[1], 1.0, 0.5, "text"))
            assert listener.recv(999) == osc_message("/cue/12/go", 1, 0.5, "text")
    with Datagrams(live.tuio_port) as tracker:
        for frame, x in ((1, 0.5), (2, 0.25)):
            tracker.send(osc_bundle(*(osc_message("/tuio/2Dcur", *words) for words in (
                ["alive", 9], ["set", 9, x, 0.25, 0.0, 0.0, 0.0], ["fseq", frame]))))
        live.reports("moved", device="tuio", finger=9, at=[700, 100])


def test_the_bot_api_and_its_report(serve, tmp_path):
    server = serve(HERE / "bots", "--join-key", "sesame")
    result = run(BOT, server.url + "?team=red", HERE / "bots/bot.lua", "--clients", 2, "--ramp", 0.1, "--seed", 5,
                 "--key", "sesame", "--json", tmp_path / "report.json", "--", "argument")
    report = json.loads((tmp_path / "report.json").read_text())
    wanted = {"clients": 2, "joined": 2, "errors": 0, "error_messages": {}, "desyncs": 0, "connections": 6,
              "resumed": 2, "drops": 0, "kicked": 0, "unfinished": 0, "seed": 5,
              "counters": {"finished": 2, "indices": 3}}
    assert {key: report[key] for key in wanted} == wanted, result.stderr
    # On a busy machine the run is invalid, and says so.
    assert report["passed"] == report["valid"] == (result.returncode == 0)
    assert report.keys() >= {"invalid_because", "peak_online", "touches_lost", "frames", "key_frames", "seconds"}
    assert min(report[key] for key in ("hash_checks", "frames_per_client_s", "bytes_per_client_s")) > 0
    assert report["generator"].keys() >= {"cpu", "lag_ms"} and report["impaired"]["clients"] == 1
    for times in (report["touch_ms"], report["join_ms"], report["impaired"]["touch_ms"], report["timings"]["rest"]):
        assert times["count"] > 0 and 0 <= times["p50"] <= times["p90"] <= times["p99"] <= times["max"]
