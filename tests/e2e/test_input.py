"""Keys, text, the wheel, gamepads, questions, uids, bans and --dev, through JSON clients, bots and the SDL viewer."""

import json
import signal

import msgpack
import pytest

from api_client import ask, nodes, refusals
from desktop import Desktop, centre_of, screenshot
from harness import SERVER, run, run_bots, run_scene, wait_until
from input_scenes import ASKER, FAMILY, LISTENER, lines
from relays import Broker, Relay
from ws_client import WebSocketClient


def settle(client):
    """Waits until the server has applied all that the client has sent."""
    client.touch("cancelled")
    client.until("touched", lambda seq, tick: seq == client.seq)


def key(client, name, code="", down=True, **flags):
    client.say("keyboard", {"name": name, "code": code, "down": down, **flags})


def run_bot(server, folder, body):
    run_bots(server.url, folder, f"return function(bot)\n{body}\nend")


def test_viewers_are_told_what_the_scene_listens_for(serve):
    server = serve("""local sc = require "scenecast"
        local keys, wheel = sc.on("key", print), sc.stage:on_touch { wheel = print }
        sc.on_event("stop", function() keys:cancel() wheel:remove() end)""")
    with WebSocketClient(server) as client:
        assert client.until("listen") == [1 | 4]
        ask(server, "POST", "events/stop")
        assert client.until("listen") == [0]


@pytest.mark.parametrize("ending", ["hidden", "closed", "kicked", "reloaded"])
def test_a_key_comes_up_and_a_gamepad_comes_to_rest_exactly_once(serve, ending):
    server = serve(LISTENER)
    with WebSocketClient(server) as client:
        client.until("listen")
        key(client, "x", "KeyX", down=False)
        key(client, "A", "KeyA", shift=True)
        key(client, "a", "KeyA")
        for _ in range(2):
            client.say("gamepad", 1, 1, [-50])
        settle(client)
        if ending == "hidden":
            client.say("status", {"hidden": True})
        elif ending != "closed":
            ask(server, "POST", "reload" if ending == "reloaded" else "clients/1/kick")
        if ending in ("hidden", "reloaded"):
            server.wait_for("up")
            key(client, "a", "KeyA", down=False)
    server.wait_for("pad", 2)
    server.stop()
    assert lines(server, "key") == ["key [A] KeyA down shift", "key [A] KeyA down again", "key [A] KeyA up"]
    assert lines(server, "pad") == ["pad\t2\ttrue\ttrue\t-0.5", "pad\t2\tfalse\tfalse\t0"]


def test_text_with_a_control_character_is_dropped_and_counted(serve):
    server = serve(LISTENER)
    with WebSocketClient(server) as client:
        client.until("listen")
        for text in ("a\nerror: forged", "\x1b[2J", "\x7f", "\x9b", "\u202egnp", "\u2028", f"<b>é{FAMILY}"):
            client.say("text", text)
        key(client, "\n")
        settle(client)
    assert server.wait_for("text ") == f"text <b>é{FAMILY}" and refusals(server, "typed_text") == 7


def test_keys_share_the_rate_limit(serve):
    server = serve('require("scenecast").on("key", function() end)')
    with WebSocketClient(server, binary=True) as client:
        client.until("welcome")
        press = msgpack.packb([7, {"name": "a"}])
        for _ in range(2):
            client.send(press * 1400)
        assert client.wait_closed()[0] == 4103


def test_an_answer_is_checked_and_the_question_stays_open_until_one_fits(serve):
    server = serve(ASKER)
    with WebSocketClient(server, features=["ask"]) as client:
        question, fields = client.until("ask")
        assert fields == {"label": "Name?", "value": "A", "kind": "text", "max": 3}
        client.say("answer", question + 100, "Zed")
        for wrong in ("Adam", "a\tb", FAMILY * 4, "e" + "\u0301" * 100):
            client.say("answer", question, wrong)
            question, _ = client.until("ask")
        for _ in range(2):
            client.say("answer", question, f"e\u0301{FAMILY}🇨🇭")
        assert client.until("ask")[0] == 0
        settle(client)
    assert server.wait_for("answer") == f"answer e\u0301{FAMILY}🇨🇭"
    assert (refusals(server, "typed_text"), refusals(server, "stray_answer")) == (4, 2)


def test_a_question_survives_a_reconnect_and_ends_with_its_client(serve):
    server = serve(ASKER)
    with WebSocketClient(server, features=["ask"]) as client:
        token = client.until("welcome")[0]["token"]
        question = client.until("ask")
    with WebSocketClient(server, features=["ask"], token=token) as client:
        assert client.until("ask") == question and not lines(server, "answer")
        ask(server, "POST", "clients/1/kick")
    assert server.wait_for("answer") == "answer nil"


def test_a_second_question_dismisses_the_first_and_a_loop_cannot_outlive_its_client(serve):
    server = serve("""local sc = require "scenecast"
        sc.on("join", function(client)
          client:ask({}, function(text) print("first", text) end)
          sc.task(function() repeat until client:ask {} end)
        end)""", "--hz", 240)
    with WebSocketClient(server, features=["ask"]):
        assert server.wait_for("first") == "first\tnil"
        ask(server, "POST", "clients/1/kick")
    server.wait_for("client 1 has left and will never answer")


def tap_node(server, client, name):
    """Taps a node of the client's overlay, which is 1280 by 720."""
    ask(server, "POST", "events/locate", name)
    client.taps = getattr(client, "taps", 0) + 1
    x, y = map(float, server.wait_for("located", client.taps).split()[1:])
    for phase in ("began", "ended"):
        client.touch(phase, [0, x / 1280, 1 - y / 720])
    settle(client)


def test_a_viewer_of_1_0_gets_a_drawn_keyboard_even_if_the_scene_clears_its_overlay(serve):
    server = serve(ASKER + """sc.on_event("locate", function(name)
        local node = sc.clients()[1].overlay:find(name)
        print("located", node:to_world(node.width / 2, node.height / 2))
      end)""")
    with WebSocketClient(server, width=1280, height=720) as client:
        client.until("key", lambda *fields: "Name?" in json.dumps(fields))
        tap_node(server, client, "key d")
        ask(server, "POST", "events/clear")
        client.until("delta", lambda *fields: "Name?" in json.dumps(fields))
        for name in ("key a", "key m", "key done"):
            tap_node(server, client, name)
    assert server.wait_for("answer") == "answer Ada" and "question" not in nodes(server)


@pytest.mark.parametrize("call, message", [
    ('client:ask({ lable = "x" }, print)', "did you mean 'label'"),
    ('client:ask({ kind = "phone" }, print)', "text, number"),
    ("client:ask({ max = 2.5 }, print)", "whole number"),
    ("client:ask {}", "works only in a task"),
    ("client:kick(nil, { ban = -1 })", "ban: expected a number from 0"),
    ('sc.page { messages = { reconecting = "…" } }', "did you mean 'reconnecting'"),
    ('sc.page { icon = "missing.png" }', "missing.png"),
])
def test_a_wrong_call_names_its_mistake(serve, call, message):
    server = serve(f'local sc = require "scenecast"\nsc.on("join", function(client) {call} end)')
    with WebSocketClient(server):
        assert "main.lua:2" in server.wait_for(message)


IDENTITY = """local sc = require "scenecast"
sc.on("join", function(client) print("joined", client.uid, client.lang, client.density) end)
sc.on_event("ban", function(seconds) sc.clients()[1]:kick("be nice", { ban = seconds }) end)"""


def test_a_uid_follows_the_secret_across_runs(serve):
    joins = []
    for _ in range(2):
        server = serve(IDENTITY)
        for hello in ({"secret": "one", "lang": "de-CH", "density": 3}, {"secret": "two"}, {}):
            with WebSocketClient(server, **hello) as client:
                client.until("welcome")
        server.wait_for("joined", 3)
        joins += [line.split("\t")[1:] for line in lines(server, "joined")]
    # Scenes store uids, so this one is pinned: the start of the SHA-256 of "scenecast uid one".
    assert joins[0] == joins[3] == ["f88db4059a0e2b86239807fc8f586ff6", "de-CH", "3"]
    assert joins[1] == joins[4] and joins[1][1:] == ["", "1"] and len({uid for uid, _, _ in joins}) == 4


def admitted(server, secret):
    with WebSocketClient(server, secret=secret) as client:
        return client.next()[0] == "welcome"


def test_a_ban_covers_every_tab_and_ends_and_a_plain_kick_does_not_ban(serve):
    server = serve(IDENTITY)
    with WebSocketClient(server, secret="one") as first, WebSocketClient(server, secret="one") as second:
        server.wait_for("joined", 2)
        ask(server, "POST", "events/ban", 3600)
        assert first.wait_closed() == second.wait_closed() == (4200, "be nice")
    ask(server, "POST", "reload")
    assert not admitted(server, "one") and admitted(server, "two") and refusals(server, "banned") == 1
    [ban] = ask(server, "GET", "bans").json["bans"]
    assert ban["reason"] == "be nice" and 3000 < ban["seconds_left"] <= 3600
    assert [ask(server, "DELETE", f"bans/{ban['uid']}").status for _ in range(2)] == [204, 404]
    assert admitted(server, "one")
    ask(server, "POST", "clients/4/kick")
    assert admitted(server, "one")
    assert ask(server, "POST", "clients/5/kick", {"ban": -1}).status == 400
    assert ask(server, "POST", "clients/5/kick", {"reason": "x" * 1025}).status == 400
    assert ask(server, "POST", "clients/5/kick", {"ban": 0.3, "reason": "x" * 1024}).status == 204
    wait_until(lambda: admitted(server, "one"), "the ban to end")


def test_a_ban_and_its_lifting_last_through_a_power_cut(serve, tmp_path):
    flags, file = ("--state", tmp_path / "state"), tmp_path / "state/bans.json"
    server = serve(IDENTITY, *flags)
    assert admitted(server, "one") and not file.exists()
    ask(server, "POST", "clients/1/kick", {"ban": 3600, "reason": 'be "nice", Zoë'})
    wait_until(file.exists, "the ban to be saved")
    server.stop(signal.SIGKILL)
    server = serve(IDENTITY, *flags)
    assert not admitted(server, "one") and admitted(server, "two")
    [ban] = ask(server, "GET", "bans").json["bans"]
    assert ban["reason"] == 'be "nice", Zoë' and 3000 < ban["seconds_left"] <= 3600
    ask(server, "DELETE", f"bans/{ban['uid']}")
    assert server.stop() == 0
    assert admitted(serve(IDENTITY, *flags), "one")


def test_a_ban_with_the_longest_reason_lasts_through_a_restart(serve, tmp_path):
    scene = 'require("scenecast").on("join", function(client) client:kick(("é"):rep(512), { ban = 600 }) end)'
    server = serve(scene, "--state", tmp_path / "state")
    with WebSocketClient(server, secret="one") as client:
        client.wait_closed()
    assert server.stop() == 0
    [ban] = ask(serve(scene, "--state", tmp_path / "state"), "GET", "bans").json["bans"]
    assert ban["reason"] == "é" * 512


def test_saved_bans_survive_a_wrong_date_and_a_damaged_entry_but_not_a_newer_format(serve, tmp_path):
    file, ahead = tmp_path / "bans.json", 4e9  # The file seems to come from the future, as after a boot in 1970.
    file.write_text('{"format": 2}')
    refused = run(SERVER, "--port", 0, "--state", tmp_path)
    assert refused.returncode == 1 and "from a newer scenecast" in refused.stderr and file.exists()
    seconds_left = {"a" * 32: 600, "?": 9, "b" * 32: -1}
    bans = [{"uid": uid, "reason": "x", "until": ahead + left} for uid, left in seconds_left.items()]
    file.write_text(json.dumps({"format": 1, "saved": ahead, "bans": bans}))
    server = serve(None, "--state", tmp_path)
    [ban] = ask(server, "GET", "bans").json["bans"]
    assert ban["uid"] == "a" * 32 and 500 < ban["seconds_left"] <= 600
    assert "bans.json.damaged-" in ask(server, "GET", "status").json["errors"][0]["message"]
    assert server.stop() == 0 and len(json.loads(file.read_text())["bans"]) == 1


def test_a_tap_may_slide_24_css_pixels(serve):
    server = serve(LISTENER)
    for density, slide, taps in ((3, 70, 1), (3, 74, 1), (1, 26, 1), (1, 22, 2)):
        with WebSocketClient(server, width=1920, height=1080, density=density) as client:
            client.until("key")
            client.touch("began", [0, 0.1, 0.5])
            client.touch("ended", [0, 0.1 + slide / 1920, 0.5])
            client.say("text", f"after {slide}")
            server.wait_for(f"after {slide}")
        assert len(lines(server, "tap")) == taps


def test_a_phone_that_turned_while_away_is_back_in_its_new_shape(serve):
    server = serve("""local sc = require "scenecast"
        for _, event in ipairs { "join", "back", "resize" } do
          sc.on(event, function(client) print(event, client.overlay.width, client.hidden) end)
        end
        sc.on("away", function(client) print("away", client.hidden) end)""")
    with WebSocketClient(server, width=400, height=800) as client:
        token = client.until("welcome")[0]["token"]
        client.say("status", {"hidden": True})
    server.wait_for("away")
    with WebSocketClient(server, width=800, height=400, token=token):
        server.wait_for("resize")
    assert server.out[1:5] == ["join\t720\tfalse", "away\ttrue", "back\t1440\tfalse", "resize\t1440\tfalse"]


def test_a_bot_uses_every_input(serve, tmp_path):
    server = serve(LISTENER + ASKER + 'sc.on("join", function(client) print("uid", client.uid) end)')
    run_bot(server, tmp_path, r"""
        bot:connect { secret = "\xff\0 any bytes" }
        local question = bot:wait_until(function() return bot.question end)
        assert(question.label == "Name?" and question.value == "A" and question.max == 3 and question.kind == "text")
        bot:disconnect()
        assert(bot:answer "Zoë" and not bot.question and not bot:answer "again")
        assert(bot:connect())
        assert(bot:key "PageDown" and bot:key("W", true) and bot:type "hi" and bot:wheel("list", 0, 30))
        assert(bot:gamepad { a = true, left_x = 1 })
        bot:tap "list"
        bot:connect { fresh = true }""")
    server.wait_for("uid", 2)
    assert lines(server, "answer")[0] == "answer Zoë" and len(set(lines(server, "uid"))) == 1
    assert lines(server, "key") == ["key [PageDown] PageDown down", "key [PageDown] PageDown up",
                                    "key [W] KeyW down shift", "key [W] KeyW up"]
    assert {"text hi", "wheel 0 30 from 1", "pad\t1\ttrue\ttrue\t1"} <= set(server.out)


def test_real_keys_and_a_real_wheel_reach_the_scene_through_the_sdl_viewer(serve, tmp_path):
    server = serve(LISTENER + IDENTITY + '\nsc.page { title = "scenecast keys" }')
    env = {"XDG_STATE_HOME": str(tmp_path), "LANG": "de_CH.UTF-8", "LANGUAGE": ""}
    with Desktop() as desktop:
        window = desktop.open(server.url, size=(640, 360), env=env)
        window.until(lambda pixels: pixels[180, 100].min() == 255, "the scene")
        window.command("windowfocus", "--sync")
        assert desktop.xdotool("getwindowfocus", "getwindowname").strip() == "scenecast keys"
        window.mouse(100, 180, "click", 5, "click", 4, "click", 7, "key", "Next", "a", "exclam", "space", "F5")
        server.wait_for("key [F5] F5 up")
        window.stop()
        desktop.open(server.url, env=env)
        server.wait_for("joined", 2)
    assert lines(server, "wheel") == ["wheel 0 100 from 1", "wheel 0 -100 from 1", "wheel 100 0 from 1"]
    assert [line[4:-5] for line in lines(server, "key") if line.endswith(" down")] == [
        "[PageDown] PageDown", "[a] KeyA", "[ ] Space", "[F5] F5"]
    assert "key [!] Digit1 down shift" in server.out and lines(server, "text") == ["text a", "text !", "text  "]
    first, second = lines(server, "joined")
    assert first == second and first.endswith("de-CH\t1")


def test_a_real_keyboard_types_into_the_question_that_the_sdl_viewer_is_drawn(serve):
    server = serve(ASKER)
    with Desktop() as desktop:
        window = desktop.open(server.url)
        window.until(lambda pixels: centre_of(pixels, (0x3d, 0x6c, 0xf5)), "the keyboard")
        window.command("windowfocus", "--sync")
        desktop.xdotool("key", "BackSpace", "B", "o", "b", "b", "y", "Return")
        assert server.wait_for("answer") == "answer Bob"
        desktop.xdotool("key", "x")
        assert server.wait_for("the scene heard") == "the scene heard x"


def notice_of(client, wanted):
    return client.until("view", lambda tick, view: wanted(view.get("notice")))[1].get("notice")


def test_dev_shows_an_error_on_every_viewer_until_the_next_good_save(serve):
    start = 'local sc = require "scenecast"\nsc.stage.background = "#f00"\n'
    server = serve(start + "oops(", "--dev")
    with WebSocketClient(server) as client:
        assert "main.lua:3:" in notice_of(client, bool)
        server.scene.write_text(start)
        notice_of(client, lambda notice: not notice)
        server.scene.write_text(start + '\nsc.on("join", function() error("a typo \\xff") end)')
        assert notice_of(client, bool).endswith("main.lua:4: a typo ?")
        server.wait_for("a typo")
        assert "reloaded" not in server.err[-1]
        assert (screenshot(server.url, "--size", "320x180")[:, :, 1] > 100).any(), "the error is not drawn"
        server.scene.write_text(start)
        notice_of(client, lambda notice: not notice)


def test_dev_cuts_a_long_error_after_a_word_and_shows_that_it_did(serve):
    with WebSocketClient(serve('error(("préféré "):rep(99), 0)', "--dev")) as client:
        notice = notice_of(client, bool)
    assert notice.endswith("préféré préféré ...") and 280 < len(notice.encode()) <= 300


def test_without_dev_no_error_reaches_a_viewer(serve):
    server = serve('require("scenecast").on("join", function() error "a secret" end)')
    with WebSocketClient(server) as client:
        server.popen.send_signal(signal.SIGHUP)
        assert [client.until("view")[1].get("notice") for _ in range(2)] == [None, None]
    assert "--dev cannot be used with --ticks" in run_scene("", "--dev").stderr


def test_every_input_and_a_question_pass_through_a_relay(serve, tmp_path):
    with Broker() as broker:
        server = serve(LISTENER + ASKER, "--nats", broker.url)
        with Relay(broker.url) as relay:
            run_bot(relay, tmp_path, """bot:wait_until(function() return bot.question end, 60)
                bot:answer "Zoë"
                assert(bot:key "Home" and bot:type "hi" and bot:wheel("list", 0, 30) and bot:gamepad { a = true })
                bot:tap "list" """)
    assert {"answer Zoë", "key [Home] Home down", "text hi", "wheel 0 30 from 1"} <= set(server.out)
    assert lines(server, "pad\t1\ttrue\ttrue")
