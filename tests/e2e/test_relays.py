"""Relays, on a real nats-server. tests/sim has what needs exact timing or lost packets."""

import contextlib
import hashlib
import io
import json
import os
import random
import signal
import wave

import msgpack
import pytest
from PIL import Image

from api_client import ask, free_port, make_certificate, metrics
from browsers import Chromium
from harness import BOT, ROOT, SERVER, VIEW, Process, run, wait_until
from promises.release_1_0 import talk
from relays import CONFIGURATION, RELAY, Broker, Relay
from ws_client import WebSocketClient

# Each client's overlay counts its taps, and the stage moves.
SCENE = """
local sc = require "scenecast"
sc.stage:add(sc.rect { width = 50, height = 50 }):run(sc.actions.forever(sc.actions.rotate_by(1, 90)))
sc.on("join", function(client)
  print("join " .. client.id)
  client.data.mark = client.overlay:add(sc.node { name = "taps" })
end)
sc.on("away", function(client) print("away " .. client.id) end)
sc.stage:add_touch_handler { began = function(touch)
  touch.client.data.mark.x = touch.client.data.mark.x + 1
  print("tap " .. touch.client.id)
end }
"""
# A bot taps until the server has counted `taps`, and checks that it stays the same client.
TAPPER = """
local taps = tonumber((...))
return function(bot)
  bot:wait_until(function() return bot:find "taps" end, 60)
  local id = bot.id
  while bot:wait_until(function() return bot.online and bot:find "taps" end, 60).x < taps do
    bot:tap(100, 100)
    bot:wait(0.1)
  end
  bot:count(bot.id == id and "kept their ids" or "became others")
end
"""


@pytest.fixture
def stack():
    with contextlib.ExitStack() as programs:
        yield programs.enter_context


@pytest.fixture
def broker(stack):
    return stack(Broker())


def start_bots(stack, tmp_path, relays, *flags, taps):
    (tmp_path / "bot.lua").write_text(TAPPER)
    urls = [relay.url for relay in relays]
    return stack(Process(BOT, *urls, tmp_path / "bot.lua", "--json", tmp_path / "report.json",
                         *flags, "--", taps))


def report_of(bots, tmp_path):
    bots.stop(None)
    report = json.loads((tmp_path / "report.json").read_text())
    assert not report["errors"] and not report["desyncs"] and report["hash_checks"], bots.output()
    return report


def lines(server, start):
    return [line for line in server.out if line.startswith(start)]


def relays_of(server):
    return ask(server, "GET", "status").json["broker"]["relays"]


def tap(client):
    client.touch("began", [0, 0.5, 0.5])
    client.touch("ended", [0, 0.5, 0.5])
    client.until("touched", lambda seq, tick: seq == client.seq)


def test_bots_on_two_cores_play_through_two_relays_and_resume_when_one_is_killed(serve, stack, broker, tmp_path):
    server = serve(SCENE, "--nats", broker.url)
    relays = [stack(Relay(broker.url)) for _ in range(2)]
    bots = start_bots(stack, tmp_path, relays, "--clients", 20, "--cores", 2, "--allow-drops", taps=12)
    server.wait_for("join ", 20)
    wait_until(lambda: len(set(lines(server, "tap "))) == 20, "a tap from every bot")
    assert sorted(relay["clients"] for relay in relays_of(server)) == [10, 10]
    assert metrics(server)["relays"] == 2
    relays[0].stop(signal.SIGKILL)
    report = report_of(bots, tmp_path)
    assert report["counters"] == {"kept their ids": 20}
    assert (report["clients"], report["joined"], report["peak_online"]) == (20, 20, 20) and report["resumed"] >= 1
    assert (len(lines(server, "join ")), len(lines(server, "tap "))) == (20, 20 * 12)


def test_a_stopped_relay_troubles_nobody_else_and_its_clients_go_away_and_return(serve, stack, broker):
    server = serve(SCENE, "--nats", broker.url)
    stopped, other = stack(Relay(broker.url)), stack(Relay(broker.url))
    with WebSocketClient(stopped) as stranded, WebSocketClient(other) as client:
        welcome, = stranded.until("welcome")
        client.until("key")
        stopped.popen.send_signal(signal.SIGSTOP)
        try:
            while not lines(server, f"away {welcome['id']}"):
                tap(client)
        finally:
            stopped.popen.send_signal(signal.SIGCONT)
        assert metrics(other)["relay_gaps_total"] == 0 and len(lines(server, "away")) == 1
        assert stranded.wait_closed()[0] == 4000
    wait_until(lambda: ask(stopped, "GET", "/healthz").status == 200, "the relay to serve again")
    with WebSocketClient(stopped, token=welcome["token"]) as again:
        assert again.until("welcome")[0]["id"] == welcome["id"]


def test_all_converge_with_no_twins_after_the_broker_restarts(serve, stack, broker, tmp_path):
    server = serve(SCENE, "--nats", broker.url)
    relay = stack(Relay(broker.url))
    bots = start_bots(stack, tmp_path, [relay], "--clients", 5, "--allow-drops", taps=10)
    server.wait_for("tap ", 10)
    broker.stop(signal.SIGKILL)
    server.wait_for("lost the broker")
    stack(Broker(port=broker.port))
    assert report_of(bots, tmp_path)["counters"] == {"kept their ids": 5}
    assert (len(lines(server, "join ")), len(lines(server, "tap "))) == (5, 50)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_relay_follows_a_server_that_restarts(serve, stack, broker, how):
    server = serve(SCENE, "--nats", broker.url)
    relay = stack(Relay(broker.url))
    with WebSocketClient(relay) as client:
        old, = client.until("welcome")
        server.stop(how)
        wait_until(lambda: ask(relay, "GET", "/healthz").json["status"] == "no server", "the relay to notice")
        server = serve(SCENE, "--nats", broker.url)
        assert client.wait_closed()[0] == 4000
    wait_until(lambda: ask(relay, "GET", "/healthz").status == 200, "the relay to serve again")
    with WebSocketClient(relay, token=old["token"]) as client:
        new, = client.until("welcome")
        assert not new["resumed"] and new["run"] != old["run"]
        assert [each["id"] for each in ask(server, "GET", "clients").json["clients"]] == [new["id"]]


def test_without_a_broker_the_server_serves_its_own_clients_and_says_so(serve, stack):
    port = free_port()
    server = serve(SCENE, "--nats", f"127.0.0.1:{port}")
    relay = stack(Relay(f"127.0.0.1:{port}", wait=False))
    assert "serves its own clients" in server.wait_for("cannot reach the broker")
    with WebSocketClient(server) as client:
        client.until("key")
        tap(client)
    assert ask(server, "GET", "status").json["broker"] == {"connected": False, "relays": []}
    assert metrics(server)["broker_connected"] == 0 and not relay.out
    stack(Broker(port=port))
    relay.wait_until_serving()


def test_a_key_frame_larger_than_the_brokers_payload_arrives(serve, stack, tmp_path):
    configuration = tmp_path / "small.conf"
    configuration.write_text(CONFIGURATION.read_text().replace("max_payload: 1MB", "max_payload: 4096"))
    broker = stack(Broker(configuration=configuration))
    server = serve("""local sc = require "scenecast"
        for i = 1, 3000 do sc.stage:add(sc.node { name = ("%060d"):format(i), x = i }) end""", "--nats", broker.url)
    relay = stack(Relay(broker.url))
    with WebSocketClient(relay, binary=True) as relayed, WebSocketClient(server, binary=True) as direct:
        _, _, *sections = relayed.until("key")
        assert len(msgpack.packb(sections)) > 40 * 4096
        assert sections == direct.until("key")[2:]


def test_malformed_messages_are_counted_and_dropped(serve, stack, broker):
    server = serve(SCENE, "--nats", broker.url)
    relay = stack(Relay(broker.url))
    packets = [b"", b"hello", msgpack.packb([1, 99, 7, 1, 0, 1, b"\x90"]),
               msgpack.packb([1, 1, 7, 1, 0, 1, b"\x93\x02"])]
    with WebSocketClient(relay) as client:
        client.until("key")
        for packet in packets:
            broker.publish("scenecast.main.server", packet)
            broker.publish("scenecast.main.relays", packet)
        for program in server, relay:
            wait_until(lambda: metrics(program)["broker_malformed_total"] == len(packets), "the count")
        tap(client)


def test_a_relay_serves_pages_and_assets_but_no_control(serve, stack, broker, tmp_path):
    noise = Image.frombytes("RGB", (500, 400), random.Random(1).randbytes(500 * 400 * 3))
    noise.save(tmp_path / "noise.png")
    server = serve("""local sc = require "scenecast"
        sc.stage.width, sc.stage.height = 500, 400
        sc.preload "noise.png"
        sc.stage:add(sc.sprite { image = "noise.png", x = 250, y = 200 })""", "--nats", broker.url, "--join-key", "k")
    relay = stack(Relay(broker.url))
    with WebSocketClient(relay, key="k") as client:
        (asset,), = client.until("preload")
    for path in f"/assets/{asset}", f"/assets/{asset}_1", f"/assets/{asset}.a", f"/assets/{asset}.b", \
            "/assets/" + "0" * len(asset), "/assets/nonsense", "/":
        direct, relayed = ask(server, "GET", path, headers={}), ask(relay, "GET", path, headers={})
        assert (relayed.status, relayed.body) == (direct.status, direct.body)
        assert all(relayed.headers[name] == direct.headers[name] for name in ("Content-Type", "Cache-Control"))
    assert metrics(relay)["asset_fetches_total"] == 3
    part = ask(relay, "GET", f"/assets/{asset}", headers={"Range": "bytes=200000-200009"})
    assert (part.status, part.body) == (206, (tmp_path / "noise.png").read_bytes()[200000:200010])

    shot = run(VIEW, relay.url + "?key=k", "--size", "500x400", "--screenshot", tmp_path / "shot.png")
    assert shot.returncode == 0, shot.stderr
    assert Image.open(tmp_path / "shot.png").convert("RGB").tobytes() == noise.tobytes()

    assert [ask(relay, "GET", path).status for path in ("/console", "status", "clients")] == [404] * 3
    assert ask(relay, "GET", "/metrics", headers={}).status == 401
    for hello, reason in [({"key": "x"}, "wrong join key"),
                          ({"preview": "", "control": "x"}, "a relay serves no preview")]:
        with WebSocketClient(relay, **hello) as refused:
            assert refused.wait_closed() == (4101, reason)


def test_a_sound_that_is_not_in_the_page_cache_arrives_whole(serve, stack, broker, tmp_path):
    with wave.open(str(tmp_path / "noise.wav"), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(random.Random(2).randbytes(3_000_002))
    whole = (tmp_path / "noise.wav").read_bytes()
    server = serve('require("scenecast").preload "noise.wav"', "--nats", broker.url)
    route = f"/assets/{hashlib.sha256(whole).hexdigest()[:32]}"
    for source in server, stack(Relay(broker.url)):
        for headers, start in ({}, 0), ({"Range": "bytes=2900001-"}, 2900001):
            with open(tmp_path / "noise.wav", "rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            assert ask(source, "GET", route, headers=headers).body == whole[start:]


def test_a_browser_on_a_slow_rate_sees_types_and_answers_through_a_relay(serve, stack, broker):
    server = serve("""local sc = require "scenecast"
        sc.rate = 10
        sc.page { title = "Quiz" }
        sc.stage.background = "#ff0000"
        sc.on("key", function(client, key)
          if key.name ~= "ArrowUp" or not key.down then return end
          client:ask({ label = "Your team?" }, function(text)
            print("team " .. text)
            client.overlay.background = "#0000ff"
          end)
        end)""", "--nats", broker.url)
    relay, page = stack(Relay(broker.url)), stack(Chromium())
    page.goto(relay.url)
    page.wait_for_color(400, 200, (255, 0, 0))
    wait_until(lambda: page.evaluate("document.title") == "Quiz", "the title")
    page.press("ArrowUp")
    page.wait_for_text("Your team?")
    page.press("O", "w", "l", "s", "Enter")
    server.wait_for("team Owls")
    page.wait_for_color(400, 200, (0, 0, 255))


@pytest.mark.parametrize("binary", [True, False], ids=["msgpack", "json"])
def test_a_viewer_of_release_1_0_holds_its_recorded_conversation_through_a_relay(serve, stack, broker, binary):
    server = serve(talk.FOLDER, "--nats", broker.url)
    viewer = talk.Talk(stack(Relay(broker.url)), binary)
    viewer.server = server  # The operator's requests go to the server, because a relay has no control routes.
    viewer.play(talk.recorded("client", binary))
    server.wait_for("ended")
    assert lines(server, "join ") == ["join left 200x300 Zoë recorder 1.0.0"]
    assert lines(server, "ended ") == ["ended 70000 at 100,375"]
    assert viewer.hashes or not binary
    assert viewer.all("bye")[0][:2] == [4200, "closing"] and viewer.close_code == 4200


def test_a_relay_passes_on_each_new_size_of_a_json_client(serve, stack, broker):
    server = serve(SCENE, "--nats", broker.url)
    with WebSocketClient(stack(Relay(broker.url))) as client:
        client.until("key")
        for width in 300, 400:
            client.say("status", {"width": width, "height": 200})
            wait_until(lambda: ask(server, "GET", "clients").json["clients"][0]["width"] == width, "the new size")


def test_a_ban_holds_at_a_relay(serve, stack, broker):
    server = serve('require("scenecast").on("join", function(client) client:kick("enough", { ban = 60 }) end)',
                   "--nats", broker.url)
    for target in server, stack(Relay(broker.url)):
        with WebSocketClient(target, secret="one device") as client:
            assert client.wait_closed()[1] == "enough"
    assert metrics(server)["joins_total"] == 1


def test_a_sound_comes_through_a_relay_whole_and_in_ranges(serve, stack, broker, tmp_path):
    with wave.open(str(tmp_path / "hiss.wav"), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(random.Random(1).randbytes(480000))
    server = serve('require("scenecast").preload "hiss.wav"', "--nats", broker.url)
    relay = stack(Relay(broker.url))
    with WebSocketClient(relay) as client:
        path = "/assets/" + hashlib.sha256((tmp_path / "hiss.wav").read_bytes()).hexdigest()[:32]
        client.until("key")
    for headers in {"Range": "bytes=-1000"}, {"Range": "bytes=130000-140000"}, {"Range": "bytes=999999-"}, {}:
        direct, relayed = ask(server, "GET", path, headers=headers), ask(relay, "GET", path, headers=headers)
        assert relayed.status == direct.status
        assert relayed.headers.get("Content-Range") == direct.headers.get("Content-Range")
        assert relayed.status == 416 or relayed.body == direct.body
    assert (relayed.status, relayed.headers["Content-Type"]) == (200, direct.headers["Content-Type"])


def test_a_small_cache_starts_afresh_and_still_serves_everything(serve, stack, broker, tmp_path):
    for index in range(3):
        Image.frombytes("RGB", (400, 400), random.Random(index).randbytes(480000)).save(tmp_path / f"{index}.png")
    serve('for i = 0, 2 do require("scenecast").preload(i .. ".png") end', "--nats", broker.url)
    relay = stack(Relay(broker.url, "--cache", tmp_path, "--cache-size", 1))
    with WebSocketClient(relay) as client:
        assets, = client.until("preload")
    for index in 0, 1, 2, 0, 2:
        body = ask(relay, "GET", f"/assets/{assets[index]}").body
        assert Image.open(io.BytesIO(body)).tobytes() == random.Random(index).randbytes(480000)
    assert metrics(relay)["asset_fetches_total"] == 4
    assert not list(tmp_path.glob("scenecast.*"))


def test_relays_share_a_port_and_shows_share_a_broker(serve, stack, broker):
    server, other = serve(SCENE, "--nats", broker.url, "--show", "quiz"), serve(SCENE, "--nats", broker.url)
    first = stack(Relay(broker.url, "--show", "quiz"))
    stack(Relay(broker.url, "--show", "quiz", port=first.port))
    for _ in range(30):
        stack(WebSocketClient(first)).until("welcome")
    counts = [relay["clients"] for relay in relays_of(server)]
    assert sum(counts) == 30 and len(counts) == 2 and min(counts) > 0
    assert relays_of(other) == []


def test_a_full_relay_refuses_visitors_but_not_screens(serve, stack, broker):
    serve('require("scenecast").screen "wall"', "--nats", broker.url)
    relay = stack(Relay(broker.url, "--max-clients", 1))
    stack(WebSocketClient(relay)).until("welcome")
    assert stack(WebSocketClient(relay)).wait_closed()[0] == 4100
    stack(WebSocketClient(relay, screen="wall")).until("key")


def test_a_broker_with_tls_and_a_password(serve, stack, tmp_path):
    certificate, key, right, wrong = (tmp_path / name for name in ("cert.pem", "key.pem", "right é", "wrong"))
    make_certificate(certificate, key)
    broker = stack(Broker("--user", "show", "--pass", "se:cret", "--tls", "--tlscert", certificate, "--tlskey", key))
    right.write_bytes(b"\xef\xbb\xbfshow:se:cret\r\n")
    wrong.write_text("show:guess")
    url, trust = f"tls://127.0.0.1:{broker.port}", {"SSL_CERT_FILE": str(certificate)}
    server = serve(SCENE, "--nats", url, "--nats-creds", right, env=trust)
    stack(WebSocketClient(stack(Relay(url, "--nats-creds", right, env=trust)))).until("key")
    assert "Authentication" in stack(Relay(url, "--nats-creds", wrong, env=trust, wait=False)).wait_for("cannot reach")
    assert "SSL" in stack(Relay(url, "--nats-creds", right, wait=False)).wait_for("cannot reach")
    assert "cret" not in server.output()


@pytest.mark.parametrize("command, status, message", [
    ([RELAY], 2, "needs --nats"),
    ([RELAY, "--nats", "nats://0.0.0.0:PORT"], 2, "needs credentials"),
    ([SERVER, "--nats", "127.0.0.1:PORT,0.0.0.0:PORT"], 2, "needs credentials"),
    ([SERVER, "--nats", "http://127.0.0.1:PORT"], 2, "nats:// or tls://"),
    ([SERVER, "--nats", ""], 2, "takes a URL"),
    ([SERVER, "--show", "quiz"], 2, "need --nats"),
    ([SERVER, "--nats", "127.0.0.1:PORT", "--ticks", 1], 2, "cannot be used with --ticks"),
    ([RELAY, "--nats", "127.0.0.1:PORT", "--show", "a.>"], 2, "ASCII letters"),
    ([RELAY, "--nats", "127.0.0.1:PORT", "--port", 0, "--nats-creds", "missing"], 1, "--nats-creds: "),
    ([RELAY, "--nats", "127.0.0.1:PORT", "--port", 0, "--nats-creds", os.devnull], 1, "--nats-creds"),
    ([RELAY, "--nats", "127.0.0.1:PORT", "--port", 0, "--cache", "missing"], 1, "cannot keep assets in missing"),
])
def test_a_wrong_command_line_names_its_fault(command, status, message, broker):
    """0.0.0.0 does not count as loopback, but it would reach only this test's broker if it were not refused."""
    result = run(*(str(word).replace(":PORT", f":{broker.port}") for word in command))
    assert result.returncode == status and message in result.stderr, result.stderr


def test_a_password_in_the_brokers_url_is_refused_without_being_logged(broker):
    result = run(SERVER, "--port", 0, "--nats", broker.url.replace("//", "//show:hunter2@"))
    assert result.returncode == 2 and "give --nats-creds FILE" in result.stderr and "hunter2" not in result.stderr


def test_the_relay_links_neither_lua_nor_pango():
    libraries = run("ldd", RELAY).stdout
    assert "libnats" in libraries and "lua" not in libraries and "pango" not in libraries


def test_the_demo_starts_a_broker_a_server_and_two_relays(stack):
    demo = stack(Process(ROOT / "scripts/demo-relays", "examples/demo", 0))
    urls = [demo.wait_for(text).split()[-1] for text in ("Through a relay", "Through the other")]
    bots = run(BOT, *urls, "--clients", 2, "--duration", 0.2, "--json", "-")
    assert json.loads(bots.stdout)["joined"] == 2, bots.stderr


def test_the_client_list_has_pages_and_a_search(serve, stack):
    server = serve('require("scenecast").screen "wall"')
    for hello in {"params": {"name": "Ada & Co"}}, {"device": "Phone"}, {"screen": "wall"}, {"params": {"name": "bo"}}:
        stack(WebSocketClient(server, **hello)).until("welcome")

    def page(query):
        answer = ask(server, "GET", f"clients?{query}").json
        assert answer["connected"] == 4 and answer["screens"][0]["clients"] == [3]
        return [client["id"] for client in answer["clients"]], answer["next"]
    assert [page(query) for query in ("", "limit=3", "limit=1&after=3", "only=screens", "after=9")] == [
        ([1, 2, 3, 4], None), ([1, 2, 3], 3), ([4], None), ([3], None), ([], None)]
    assert [page(f"search={words}")[0] for words in ("ada+%26", "pHONE", "%234", "name=bo", "away")] == [
        [1], [2], [4], [4], []]
    assert [ask(server, "GET", f"clients?{query}").status for query in ("limit=0", "limit=x", "after=-1")] == [400] * 3
