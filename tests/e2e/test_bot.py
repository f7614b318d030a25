"""scenecast-bot against the real server."""

import asyncio
import itertools
import json
import os
import re
import resource
import signal
import socket
import sys

import msgpack
import pytest
import websockets

from harness import BOT, BUILD, ROOT, Process, run

VOTE = ROOT / "examples/vote"
SCENE = """
local sc = require "scenecast"
sc.stage:set { width = 1000, height = 500 }
sc.screen("right", { x = 500, y = 0, width = 500, height = 500 })
local group = sc.stage:add(sc.node { name = "group", x = 700, y = 100, rotation = 90 })
local count = sc.stage:add(sc.label { name = "count", text = "0" })
group:add(sc.rect { name = "button", x = -100, width = 20, height = 20, color = "#102030" }):on_touch {
  tap = function() count.text = tostring(tonumber(count.text) + 1) end }
sc.stage:add(sc.rect { name = "card", x = 600, y = 400, width = 50, height = 50 }):draggable {}
sc.stage:add(sc.rect { name = "secret", visible = false })
sc.stage:add(sc.rect { name = "once", x = 900, y = 50, width = 20, height = 20 }):on_touch {
  tap = function(node) node:remove() end }
sc.stage:add(sc.rect { name = "exit", x = 50, y = 450, width = 20, height = 20 }):on_touch {
  tap = function(_, touch) touch.client:kick "bye now" end }
sc.on("join", function(client)
  print("join", client.id, client.params.team, client.params.key, client.screen, client.width)
  client.overlay:add(sc.rect { name = "pad", x = 40, y = 680, width = 10, height = 10 }):on_touch {
    tap = function(node) node.opacity = 7 end }
end)
sc.on("back", function(client) print("back", client.id) end)
"""


def play(folder, url, body, *flags):
    """Runs `body` as each bot's function, and returns the process and its report."""
    script, report = folder / "böt script.lua", folder / "report.json"
    script.write_text(f"\ufeffreturn function(bot)\r\n{body}\r\nend\r\n", "utf-8")
    result = run(BOT, url, script, "--json", report, *flags)
    return result, json.loads(report.read_text())


def assert_clean(result, report):
    """A busy test machine may make a run invalid, which is the one fault that is let by."""
    assert (report["errors"], report["desyncs"]) == (0, 0), result.stderr
    assert result.returncode == (0 if report["valid"] else 1)


def test_the_vote_example_counts_every_vote_once(tmp_path):
    result = run(VOTE / "load-test", "--clients", 40, "--ramp", 0.5, "--json", tmp_path / "report.json",
                 env={**os.environ, "SCENECAST_BUILD": str(BUILD)})
    report = json.loads((tmp_path / "report.json").read_text())
    assert_clean(result, report)
    assert report["counters"] == {"votes": 40, "repeats": 40, "bots that saw the right total": 40}
    assert (report["joined"], report["resumed"], report["impaired"]["clients"]) == (40, 40, 2)
    assert report["touch_ms"]["count"] == 3 * 38 and report["hash_checks"] >= 40
    assert report["impaired"]["touch_ms"]["p50"] >= 300
    assert report["timings"]["vote to receipt"]["count"] == 40


def test_the_vote_script_notices_a_vote_counted_twice(serve):
    source = (VOTE / "main.lua").read_text()
    server = serve(source.replace("votes = votes + 1", "votes = votes + (votes == 1 and 2 or 1)"))
    result = run(BOT, server.url, VOTE / "bot.lua", "--clients", 3)
    assert result.returncode == 1
    assert "3 bots, but the scene counted 4 votes and 3 repeats" in result.stderr


def test_the_vote_script_does_not_wait_for_a_bot_that_was_refused(serve):
    result = run(BOT, serve(VOTE, "--max-clients", 2).url, VOTE / "bot.lua", "--clients", 3)
    assert result.returncode == 1 and "3 bots, but the scene counted 2 votes" in result.stderr


def test_the_manuals_python_client_and_bot_script_run(serve, tmp_path):
    server = serve(VOTE)
    page = (ROOT / "docs/load-testing.md").read_text()
    result = run(sys.executable, "-c", re.search(r"```python\n(.*?)```", page, re.S)[1], server.ws_url)
    assert result.stdout.startswith("20 votes"), result.stderr
    body = re.search(r"```lua bot\nreturn function\(bot\)\n(.*?)end\n```", page, re.S)[1]
    assert_clean(*play(tmp_path, server.url, body + 'assert(bot:find("total").text == "21")'))


def test_a_script_reads_and_touches_stage_and_overlay(serve, tmp_path):
    server = serve(SCENE, "--join-key", "sesame")
    result, report = play(tmp_path, server.url + "?key=sesame&team=red", """
        assert(bot:connect { screen = "right", params = { team = 7 }, width = 1600, height = 400 } == false)
        assert(bot:view() == 500 and bot.online and bot.index == 1 and bot.clients == 1)
        local button, count = bot:find "group/button", bot:find "count"
        assert(button.parent == bot:find "group" and button.parent:children()[1] == button and button.kind == "rect")
        assert(button.color[3] == 0x30 and button.x == -100 and not button.in_overlay and not bot:find "nothing")
        assert(bot:tap "button" and count.text == "1")
        assert(bot:tap(button:to_world(10, 10)) and count.text == "2")
        assert(bot:touch("began", 5, 700, 200) and bot:touch("ended", 5, button) and not bot:touch("moved", 5, 1, 1))
        bot:wait_until(function() return count.text == "3" end)
        assert(bot:drag("card", 800, 300, 0.1))
        local card, once = bot:find "card", bot:find "once"
        bot:wait_until(function() return math.abs(card.x - 800) + math.abs(card.y - 300) < 0.1 end)
        assert(bot:tap(once) and not once.alive)
        assert(bot:find("pad").in_overlay and bot:tap "pad")
        bot:wait_until(function() return bot:find("pad").opacity == 7 end)
        local id = bot.id
        bot:disconnect()
        assert(not bot.online and bot:connect() and bot.id == id)
        assert(not bot:connect { fresh = true } and bot.id ~= id)
        assert(select("#", bot:measure("nap", function() bot:wait(0.05) return 1, 2 end)) == 2)
        bot:count("halves", 0.5)
        bot:count "end" """)
    assert_clean(result, report)
    assert report["counters"] == {"halves": 0.5, "end": 1}
    assert report["timings"]["nap"]["p50"] >= 50
    assert server.wait_for("join").split("\t")[2:5] == ["7", "nil", "right"]


def test_a_bot_with_no_stage_touches_its_overlay(serve, tmp_path):
    server = serve(SCENE + 'sc.on("join", function(client) client:watch(nil) end)')
    assert_clean(*play(tmp_path, server.url, """
        assert(select(4, bot:view()) == 720 and not bot:find "card" and bot:tap(40, 680))
        bot:wait_until(function() return bot:find("pad").opacity == 7 end)"""))


def test_a_kick_ends_a_script_and_is_no_error(serve, tmp_path):
    result, report = play(tmp_path, serve(SCENE).url, 'bot:tap "exit" bot:wait(50) bot:count "late"')
    assert_clean(result, report)
    assert (report["kicked"], report["counters"]) == (1, {})


def test_a_kick_cuts_a_wait_short_and_closes_the_scripts_variables(serve, tmp_path):
    result, report = play(tmp_path, serve(SCENE).url, """
        local _ <close> = setmetatable({}, { __close = function() bot:count "closed" end })
        if bot.index == 2 then bot:touch("began", 1, "exit") bot:touch("ended", 1, "exit") bot:wait(5000) end
        if bot.index == 3 then error "on purpose" end""", "--clients", 3)
    assert (report["kicked"], report["errors"], report["counters"]) == (1, 1, {"closed": 3})


def test_connect_keeps_the_options_that_it_is_not_given(serve, tmp_path):
    server = serve(SCENE)
    assert_clean(*play(tmp_path, server.url, """
        bot:connect { screen = "right" }
        bot:connect { params = { team = "red" }, fresh = true }
        bot:connect { screen = "", fresh = true }"""))
    server.wait_for("join\t", 3)
    joins = [line.split("\t") for line in server.output().splitlines() if line.startswith("join\t")]
    assert [(join[2], join[4]) for join in joins] == [("nil", "right"), ("red", "right"), ("red", "nil")]


def test_a_script_that_prints_leaves_a_report_on_stdout_whole(serve, tmp_path):
    (tmp_path / "talk.lua").write_text('return function(bot) print "hello" bot:view() end')
    result = run(BOT, serve().url, tmp_path / "talk.lua", "--json", "-")
    assert json.loads(result.stdout)["joined"] == 1 and "hello" in result.stderr


def test_a_misspelt_screen_fails_the_run(serve):
    result = run(BOT, serve(SCENE).url + "?screen=rihgt", "--duration", 0.1)
    assert result.returncode == 1 and 'no screen named "rihgt"' in result.stderr


def test_a_server_that_goes_for_good_fails_a_run_of_impaired_bots(serve, tmp_path):
    server = serve(SCENE)
    (tmp_path / "slow.lua").write_text('return function(bot) bot:network { delay = 0.01 } bot:view() print "in" '
                                       "io.stdout:flush() bot:wait_until(function() return not bot.online end) end")
    with Process(BOT, server.url, tmp_path / "slow.lua") as bots:
        bots.wait_for("in")
        server.stop()
        assert bots.stop(None) == 1
    assert "could not come back: nothing accepts connections" in bots.output()


def test_with_no_script_and_churn_the_counts_add_up(serve):
    server = serve(SCENE)
    result = run(BOT, f"localhost:{server.port}", "--clients", 20, "--duration", 2.5, "--churn", 0.5, "--json", "-")
    report = json.loads(result.stdout)
    assert_clean(result, report)
    assert report["joined"] == 20 and report["touch_ms"]["count"] > 0 and report["touches_lost"] == 0
    assert report["resumed"] == report["connections"] - 20 > 0
    assert "20 of 20 joined" in result.stderr


def test_f5_a_bot_that_stops_reading_skips_to_now(serve, tmp_path):
    server = serve(ROOT / "tests/bench/swarm.lua")
    result, report = play(tmp_path, server.url, """
        bot:network { bytes_per_s = 0 }
        bot:touch("began", 1, 5, 5)
        bot:wait(3)
        bot:network {}
        assert(bot:tap(5, 5))""")
    assert_clean(result, report)
    assert report["key_frames"] > 1 and report["connections"] == 1
    assert report["impaired"]["touch_ms"]["max"] >= 3000 and report["touch_ms"]["count"] == 0


def test_each_mistake_in_a_script_gives_file_and_line(serve, tmp_path):
    mistakes = {
        'bot:tap "buton"': "no node named 'buton'; did you mean 'button'?",
        'bot:tap "secret"': "the node 'secret' is hidden",
        "bot:tap(0 / 0, 1)": "x must be from",
        "bot:tap {}": "expected a node's name, a node, or x and y, not table",
        "bot:tapp()": "did you mean 'tap'?",
        "bot.wait(1)": "with a colon",
        'bot:key "enter"': "no key named 'enter'",
        "bot:wait(-1)": "the time to wait must be from 0",
        "bot:network { dealy = 1 }": "did you mean 'delay'?",
        'bot:touch("begun", 1, 1, 1)': "did you mean 'began'?",
        'bot:find("card").x = 1': "read-only",
        "bot:wait_until(function() end, 0.1)": "did not happen in 0.1 s",
        "bot:disconnect() bot:tap(1, 1)": "this bot is disconnected",
        "coroutine.wrap(function() bot:wait(1) end)()": "only a bot's own function",
        'bot:count "\\xff"': "must be UTF-8",
        "error {}": "not a string",
    }
    body = "\n".join(f"if bot.index == {i} then {code} end" for i, code in enumerate(mistakes, 1))
    result, report = play(tmp_path, serve(SCENE).url, body, "--clients", len(mistakes))
    assert (result.returncode, report["errors"]) == (1, len(mistakes))
    for line, expected in enumerate(mistakes.values(), 2):
        assert any(f"script.lua:{line}:" in text and expected in text for text in report["error_messages"]), expected


@pytest.mark.parametrize("source, expected", [
    ("\nreturn function(", "bad.lua:2:"),
    ("local x = 1", "bad.lua returns nil"),
    ("return function()\nwhile true do pcall(function() while true do end end) end end", "bad.lua:2: stopped after"),
    ("return function() local s = ('x'):rep(2^30) end", "bad.lua: out of memory"),
])
def test_a_script_that_cannot_run_exits_1(serve, tmp_path, source, expected):
    (tmp_path / "bad.lua").write_text(source)
    result = run(BOT, serve().url, "bad.lua", "--clients", 100, cwd=tmp_path)
    assert result.returncode == 1 and expected in result.stderr


def test_refusals_are_errors_that_give_the_reason(serve, tmp_path):
    server = serve(SCENE, "--join-key", "sesame", "--max-clients", 2)
    result, report = play(tmp_path, server.url, "bot:view()", "--key", "wrong")
    assert (result.returncode, report["joined"]) == (1, 0) and re.search("refused by the server: .*key", result.stderr)
    result, report = play(tmp_path, server.url, "bot:view()", "--key", "sesame", "--clients", 3)
    assert (result.returncode, report["joined"], report["errors"]) == (1, 2, 1)


def against_a_liar(*words):
    """Runs the bot against a server whose hashes are wrong, and which answers no touch."""
    async def lie(connection, *_):
        await connection.recv()
        view = {"stream": 1, "rect": [0, 0, 9, 9]}
        for message in ([32, {"id": 1, "token": "t", "hz": 60, "run": "r"}], [33, 0, view], [34, 1, 0]):
            await connection.send(msgpack.packb(message))
        for tick in itertools.count(1):
            await connection.send(msgpack.packb([36, tick, [[1, 12345]]]))
            await asyncio.sleep(0.05)

    async def main():
        async with websockets.serve(lie, "127.0.0.1", 0, subprotocols=["scenecast.v1"]) as server:
            url = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
            bot = await asyncio.to_thread(Process, BOT, url, *words)
            return await asyncio.to_thread(bot.stop, None), bot.output()

    return asyncio.run(main())


def test_a_mirror_that_differs_fails_the_run():
    status, output = against_a_liar("--duration", 0.2)
    assert status == 1 and "FAILED: 0 errors, 1 desyncs" in output


def test_a_touch_that_is_never_answered_is_an_error(tmp_path):
    (tmp_path / "touch.lua").write_text('return function(bot) assert(bot:touch("began", 1, 0, 0)) end')
    _, output = against_a_liar(tmp_path / "touch.lua")
    assert "the server had not answered a touch by the end" in output or "INVALID" in output


def test_a_server_that_is_not_there_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        result = run(BOT, address)
    assert result.returncode == 1 and f"cannot reach {address}/: nothing accepts connections" in result.stderr


def test_the_descriptor_limit_is_raised_or_explained(serve, tmp_path):
    url = serve().url
    (tmp_path / "join.lua").write_text("return function(bot) bot:view() end")
    command = BOT, url, tmp_path / "join.lua", "--clients", 100
    assert "100 of 100 joined" in run(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 500))).stdout
    result = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)))
    assert result.returncode == 1 and "the hard limit is 80" in result.stderr


def test_f26_a_generator_that_falls_behind_marks_its_run_invalid(serve, tmp_path):
    result, report = play(tmp_path, serve().url, 'bot:view() os.execute "sleep 1"')
    assert (result.returncode, report["valid"], report["errors"]) == (1, False, 0)
    assert "INVALID" in result.stdout and report["generator"]["lag_ms"]["max"] >= 900


def test_a_signal_ends_the_run_with_its_report(serve):
    server = serve(SCENE)
    with Process(BOT, server.url, "--duration", 1000) as bots:
        server.wait_for("join")
        bots.stop(signal.SIGINT)
    assert "1 of 1 joined" in bots.output()


@pytest.mark.parametrize("words", ["ftp://x", "x:1 --clients 0", "x:1 --ramp 9 --duration 1", ""])
def test_wrong_usage_exits_2(words):
    assert run(BOT, *words.split()).returncode == 2
