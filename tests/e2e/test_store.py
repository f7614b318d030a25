"""The store: what it keeps, through reloads, kills and full disks, and the files that it refuses."""

import contextlib
import http.client
import itertools
import random
import resource
import shutil
import signal
import sqlite3
import threading

import pytest

from api_client import Subscriber, ask, connect, metrics
from harness import ROOT, SERVER, Server, run, run_scene

SCENE = """
local sc = require "scenecast"
sc.store.check("level", function(value)
  if value == "crash" then error "a bug in the check" end
  if math.type(value) ~= "integer" then return false, "a level is a whole number" end
end)
sc.store.watch("level", function(value) print("level " .. tostring(value)) end)
sc.on_event("set", function(pair) sc.store.set(pair[1], pair[2]) end)
"""


def test_put_get_delete_check_and_watch(serve, tmp_path):
    server = serve(SCENE, "--state", tmp_path / "new folder/état")
    assert ask(server, "GET", "store/level").status == 404
    assert ask(server, "PUT", "store/level", 3.0).status == 204
    refused = ask(server, "PUT", "store/level", "high")
    assert (refused.status, refused.json) == (422, {"error": "a level is a whole number"})
    assert ask(server, "PUT", "store/level", "crash").status == 422
    assert ask(server, "GET", "store/level").json == 3
    ask(server, "POST", "events/set", ["level", 4])
    assert ask(server, "DELETE", "store/level").status == 204
    server.wait_for("level nil")
    assert server.out[1:] == ["level 3", "level 4", "level nil"]
    assert ask(server, "PUT", "store/a/%C3%A9%20'b'%3B--%2B", {"k": None}).status == 204
    assert [entry["key"] for entry in ask(server, "GET", "store").json["keys"]] == ["a/é 'b';--+"]
    assert ask(server, "PUT", "store/" + "k" * 256, 1).status == 400


def test_what_a_script_sets_is_there_after_a_restart(tmp_path):
    counter = """local sc = require "scenecast"
                 print(sc.store.get "ticks")
                 sc.on("tick", function() sc.store.set("ticks", (sc.store.get "ticks" or 0) + 1) end)"""
    printed = [run_scene(counter, "--state", tmp_path, ticks=500).stdout for _ in range(3)]
    assert printed == ["nil\n", "500\n", "1000\n"]
    assert not (tmp_path / "token").exists()


def test_a_reload_that_fails_has_changed_nothing_outside(serve):
    effects = """local sc = require "scenecast"
                 sc.store.set("loads", (sc.store.get "loads" or 0) + 1)
                 sc.emit("loaded", sc.store.get "loads")\n"""
    server = serve(effects)
    with Subscriber(server) as events:
        server.scene.write_text(effects + "sc.tuio { port = 0 }; error 'too late'")
        assert ask(server, "POST", "reload").status == 422
        assert ask(server, "GET", "store/loads").json == 1 and "TUIO" not in server.output()
        server.scene.write_text(effects)
        assert ask(server, "POST", "reload").status == 200
        assert events.next()[0] == "reloaded" and events.next() == ("loaded", 2)


def put_until_killed(server, key, counter, acknowledged, progress):
    with contextlib.closing(connect(server)) as connection, contextlib.suppress(OSError, http.client.HTTPException):
        for n in counter:
            if ask(server, "PUT", f"store/{key}", [n, "x" * (n % 5000)], connection=connection).status == 204:
                acknowledged[key] = n
                progress.release()


def test_100_rounds_of_kill_9_lose_no_acknowledged_value(tmp_path):
    chance = random.Random(1)
    acknowledged, counter = {}, itertools.count(0, 997)
    for _ in range(100):
        with Server(tmp_path, None, "--state", tmp_path, "--hz", 240) as server:
            for key, least in acknowledged.items():
                n, padding = ask(server, "GET", f"store/{key}").json
                assert n >= least and padding == "x" * (n % 5000)
            progress = threading.Semaphore(0)
            writers = [threading.Thread(target=put_until_killed, args=(server, key, counter, acknowledged, progress))
                       for key in "abc"]
            for writer in writers:
                writer.start()
            for _ in range(chance.randint(1, 4)):
                assert progress.acquire(timeout=60)
            threading.Event().wait(chance.uniform(0, 0.008))  # so that kills fall in every part of a write
            assert server.stop(signal.SIGKILL) == -signal.SIGKILL
            for writer in writers:
                writer.join()
    assert len(acknowledged) == 3


def test_a_full_disk_fails_the_put_and_not_the_show(serve, tmp_path):
    server = serve(SCENE, "--state", tmp_path,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)))
    assert ask(server, "PUT", "store/k", "small").status == 204
    failed = ask(server, "PUT", "store/k", "x" * 500000)
    assert failed.status == 507 and "nothing has changed" in failed.json["error"]
    assert ask(server, "GET", "store/k").json == "small" and metrics(server)["store_failures_total"] == 1
    assert ask(server, "PUT", "store/level", 1).status == 204
    assert server.stop() == 0
    assert run_scene('print(require("scenecast").store.get "k")', "--state", tmp_path).stdout == "small\n"


@pytest.mark.parametrize("change, words", [("PRAGMA user_version = 2", "format 2, from a newer scenecast"),
                                           ("PRAGMA user_version = 2; PRAGMA journal_mode = WAL", "format 2"),
                                           ("PRAGMA application_id = 1", "another program's database"),
                                           (None, "file is not a database")])
def test_a_file_that_is_not_ours_to_use_is_refused_untouched(tmp_path, change, words):
    shutil.copy(ROOT / "tests/promises/release_1_0/state/store.sqlite", tmp_path)
    if change:
        with contextlib.closing(sqlite3.connect(tmp_path / "store.sqlite")) as database:
            database.executescript(change)
    else:
        (tmp_path / "store.sqlite").write_text("some notes\n" * 100)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(SERVER, "--port", 0, "--state", tmp_path)
    assert result.returncode == 1 and words in result.stderr and "store.sqlite" in result.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_two_servers_cannot_share_a_state_folder(serve, tmp_path):
    serve(None, "--state", tmp_path)
    second = run(SERVER, "--port", 0, "--state", tmp_path)
    assert second.returncode == 1 and "another server is using" in second.stderr
