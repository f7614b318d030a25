"""The program: its flags, its output, its signals and its failures."""

import os
import signal
import socket

import pytest
import websockets

from harness import PATIENCE_S, ROOT, SERVER, Process, run, run_scene
from ws_client import WebSocketClient

SC = 'local sc = require "scenecast" '


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_serving_is_the_first_line_and_a_signal_ends_it_cleanly(serve, how):
    server = serve(SC + 'print("loading") io.write("still ") sc.after(0, function() print("ticking") end)')
    server.wait_for("ticking")
    assert server.stop(how) == 0
    assert server.out == [f"serving http://127.0.0.1:{server.port}/", "loading", "still ticking"]


def test_a_signal_ends_ticks_too(tmp_path):
    (tmp_path / "main.lua").write_text('print("running")')
    with Process(SERVER, tmp_path, "--ticks", 10 ** 12) as process:
        process.wait_for("running")


def test_without_a_scene_the_stage_is_empty(serve):
    with WebSocketClient(serve(None, "--hz", 25)) as client:
        assert client.until("welcome")[0]["hz"] == 25
        [stage] = client.until("key")[2]["nodes"]
        assert (stage["width"], stage["height"]) == (1920, 1080)


def test_a_scene_that_does_not_load_is_named_with_its_line(tmp_path):
    (tmp_path / "main.lua").write_text('print("before")\nlocal x = nil + 1')
    for flags in (["--port", 0], ["--ticks", 1]):
        result = run(SERVER, tmp_path, *flags)
        assert (result.returncode, result.stdout) == (1, "before\n") and "main.lua:2:" in result.stderr


def test_a_missing_scene_is_named(tmp_path):
    for scene, named in ((tmp_path / "nowhere.lua", "nowhere.lua"), (tmp_path, "main.lua"), ("", "scene")):
        result = run(SERVER, scene, "--port", 0)
        assert result.returncode == 1 and named in result.stderr and "No such file" in result.stderr


def test_a_port_in_use_is_named(serve):
    port = serve().port
    result = run(SERVER, "--port", port)
    assert result.returncode == 1 and str(port) in result.stderr and "in use" in result.stderr


@pytest.mark.parametrize("words, message", [
    (["--tls-cert", "a"], "--tls-key"), (["--watch"], "needs a SCENE"), (["a", "--watch", "--ticks=1"], "--ticks"),
    (["--join-key", ""], "--join-key"), (["--public-url", "example.org"], "--public-url"),
    (["--max-clients", "0"], "--max-clients"), (["--ticks", "-1"], "--ticks"), (["a", "--init", "b"], "--init"),
])
def test_flags_that_do_not_fit_exit_2(words, message):
    result = run(SERVER, *words)
    assert result.returncode == 2 and message in result.stderr


def test_ticks_hz_and_args():
    result = run_scene(SC + 'print(table.unpack(sc.args)) sc.on("tick", print)', "--hz", 4, "--", "-x", "y z", ticks=2)
    assert (result.returncode, result.stdout, result.stderr) == (0, "-x\ty z\n0\t0.25\n1\t0.25\n", "")


def test_ticks_go_on_after_an_error_and_exit_1():
    result = run_scene(SC + 'sc.on("tick", function(tick) print(tick) error("oops") end)', ticks=3)
    assert (result.returncode, result.stdout) == (1, "0\n1\n2\n")
    assert result.stderr.count("stack traceback") == 1 and "3 errors" in result.stderr


def test_seed():
    first, again, other, unseeded, unseeded_again = (
        run_scene("print(math.random(1 << 60))", *flags).stdout
        for flags in (["--seed", 5], ["--seed", 5], ["--seed", 0], [], []))
    assert first == again and len({first, other, unseeded, unseeded_again}) == 4


def test_a_seed_repeats_a_run_of_random_calls():
    first, again, other = (run_scene(ROOT / "tests/scenes/test_random_calls.lua", "--seed", seed, ticks=600).stdout
                           for seed in (2, 2, 3))
    assert "done" in first and "done" in other
    assert first == again != other


def test_join_url(serve):
    scene = SC + 'print("join at", sc.join_url)'
    server = serve(scene)
    assert server.wait_for("join at") == f"join at\t{server.url}"
    flags = ["--public-url", "https://example.org/wall", "--join-key", "a b&é"]
    wanted = "join at\thttps://example.org/wall/?key=a%20b%26%C3%A9"
    assert serve(scene, *flags).wait_for("join at") == wanted == run_scene(scene, *flags).stdout.strip()


def test_listen_and_allow_origin(serve):
    server = serve(None, "--listen", "127.0.0.2", "--allow-origin", "https://friend.example")
    assert server.url.startswith("http://127.0.0.2:")
    with WebSocketClient(server, connect={"origin": "https://friend.example"}) as client:
        client.until("welcome")
    with pytest.raises(websockets.WebSocketException):
        with WebSocketClient(server, connect={"origin": "https://foe.example"}) as client:
            client.until("welcome")


def test_systemd_hears_of_readiness_and_of_the_ticks(serve):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"scenecast-test-{os.getpid()}"
        systemd.bind("\0" + name)
        systemd.settimeout(PATIENCE_S)
        serve(env={"NOTIFY_SOCKET": "@" + name, "WATCHDOG_USEC": "100000"})
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_dropped_time_is_announced(serve):
    server = serve(SC + """sc.on("join", function() sc.after(0.05, function() os.execute("sleep 0.3") end) end)""")
    with WebSocketClient(server) as client:
        tick, time_us = client.until("clock")
        client.until("clock", lambda later, later_us: later_us - time_us - (later - tick) * 1e6 / 60 > 200000)
    server.wait_for("the server fell behind")
