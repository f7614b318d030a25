"""HTTP clients that were written for 1.0. test_conversation.py has assets, identify and kick."""

from harness import wait_until
from outside import Subscriber, ask, metrics, nodes
from stranger import Stranger

SCENE = """local sc = require "scenecast"
sc.new_stage { name = "lobby" }
sc.screen("door", {})
sc.on_event("ping", function(payload) sc.emit("pong", payload) end)"""

METRICS = """build_info uptime_seconds cpu_seconds_total tick_seconds_bucket tick_seconds_sum tick_seconds_count
    tick_overruns_total dropped_ticks_total nodes running_actions script_memory_bytes script_errors_total reloads_total
    failed_reloads_total clients away_clients joins_total resumes_total leaves_total screens missing_screens
    screen_clients streams touch_batches_total key_frames_built_total key_frames_sent_total skips_total desyncs_total
    sockets sent_bytes_total received_bytes_total sent_messages_total received_messages_total http_requests_total
    http_sent_bytes_total commands_total event_subscribers store_keys store_bytes store_writes_total
    store_failures_total osc_received_total osc_sent_total osc_send_failures_total tuio_packets_total refusals_total"""


def has(answer, keys):
    assert answer.keys() >= set(keys.split())
    return answer


def test_who_needs_the_token(serve):
    server = serve(SCENE)
    for path in ("/", "/?screen=door", "/console", "/healthz"):
        assert ask(server, "GET", path, headers={}).status == 200, path
    for route in ("GET /metrics", "GET status", "GET scene", "GET clients", "GET events", "GET store", "GET store/k",
                  "PUT store/k", "DELETE store/k", "POST commands", "POST events/e", "POST reload", "POST identify",
                  "POST clients/1/kick"):
        answer = ask(server, *route.split(), headers={})
        assert answer.status == 401 and answer.json["error"], route


def test_the_keys_of_the_answers(serve):
    server = serve(SCENE)
    assert has(ask(server, "GET", "/healthz").json, "tick")["status"] == "ok"
    assert {name.split("{")[0] for name in metrics(server)} >= set(METRICS.split())
    has(has(ask(server, "GET", "scene?limit=1").json, "tick truncated")["stages"][0], "kind running paused")
    with Stranger(server, screen="door") as display:
        display.until("key")
        answer = has(ask(server, "GET", "clients").json, "now")
        has(answer["clients"][0], "id screen stage device version address params width height away ready hidden behind "
                                  "last_seen rtt_ms fps asset_errors desyncs")
        has(answer["screens"][0], "name stage x y width height rotate transparent missing clients last_seen")
        assert ask(server, "POST", "identify", {"client": answer["clients"][0]["id"]}).json["clients"] == 1

    has(ask(server, "POST", "reload").json, "tick")
    server.scene.write_text("not Lua")
    assert ask(server, "POST", "reload").status == 422
    status = has(ask(server, "GET", "status").json, "now version hz tick uptime nodes clients overruns script_errors")
    has(status["join"], "url qr")
    assert has(status["errors"][0], "time count message")["kind"] == "reload"
    has(wait_until(lambda: ask(server, "GET", "status").json["history"], "history")[0],
        "time tick_ms tick_max_ms bytes_sent bytes_received clients")


def test_commands(serve):
    server, long = serve(SCENE), ["ease", ["move_to", 9999, 600, 100], "bounce_out"]
    commands = [
        ["add", None, "node", {"name": "left"}],
        *(["add", "left", kind, {"name": kind}] for kind in ("rect", "circle", "sprite", "label", "qr")),
        ["add", "lobby:", "rect", {"name": "door", "color": "#00c853"}], ["set", "lobby:door", {"opacity": 128}],
        ["set", "left/label", {"text": "hello"}], ["remove", "qr"],
        ["run", "rect", long, 0], ["run", "rect", long, "t"], ["run", "rect", long], ["replace", "rect", long, "t"],
        ["stop_tag", "rect", 0], ["pause", "rect"],
        ["run", "circle", long], ["pause", "circle"], ["resume", "circle"], ["stop_all", "circle"],
        ["event", "ping", {"n": 1}],
    ]
    with Subscriber(server) as events:
        assert has(ask(server, "POST", "commands", commands).json, "tick")["applied"] == len(commands)
        assert events.next() == ("pong", {"n": 1})
    scene = nodes(server)
    assert [child["kind"] for child in scene["left"]["children"]] == ["rect", "circle", "sprite", "label"]
    assert (scene["door"]["opacity"], scene["door"]["color"], scene["label"]["text"]) == (128, "#00c853", "hello")
    assert [(scene[name]["running"], scene[name]["paused"]) for name in ("rect", "circle")] == [(2, True), (0, False)]

    answer = ask(server, "POST", "commands", [["remove", "left"], ["set", "rect", {"x": 1}]])
    assert (answer.status, has(answer.json, "error")["index"]) == (400, 1) and "left" in nodes(server)
    ask(server, "POST", "commands", [["stop_all"]])
    assert nodes(server)["rect"]["running"] == 0


def test_the_store_and_events(serve):
    server, value = serve(SCENE), {"rows": ["東京", 1.5, None]}
    assert ask(server, "PUT", "store/a/b", value).status == 204
    assert ask(server, "GET", "store/a/b").json == value
    assert has(ask(server, "GET", "store").json["keys"][0], "bytes age")["key"] == "a/b"
    assert [ask(server, method, "store/a/b").status for method in ("DELETE", "GET", "DELETE")] == [204, 404, 204]
    assert ask(server, "PUT", "store/a", b"{").status == 400
    with Subscriber(server) as events:
        assert has(ask(server, "POST", "events/ping", [1]).json, "tick")["listeners"] == 1
        assert events.next() == ("pong", [1])
        ask(server, "POST", "reload")
        assert events.next()[0] == "reloaded"
