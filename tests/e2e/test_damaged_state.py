"""A damaged state folder does not keep a display dark."""

import random
import sqlite3
import struct
from contextlib import closing

import pytest

from api_client import ask
from harness import SERVER, Server, run, run_scene

PAGE = 4096
VALUES = {f"k{n}": f"{n} " * 400 for n in range(60)} | {"long": "x" * 20000}


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    folder = tmp_path_factory.mktemp("intact")
    with Server(folder, None, "--state", folder) as server:
        for key, value in VALUES.items():
            assert ask(server, "PUT", f"store/{key}", value).status == 204
    return (folder / "store.sqlite").read_bytes()


def zeroed(data, page):
    start = page * PAGE % len(data)
    return data[:start] + bytes(PAGE) + data[start + PAGE:]


def stored(server):
    return {entry["key"]: ask(server, "GET", f"store/{entry['key']}").json
            for entry in ask(server, "GET", "store").json["keys"]}


@pytest.mark.parametrize("damage, least_kept", [
    (lambda data: data[:len(data) // 2 + 100], 25),
    (lambda data: zeroed(data, 10), 55),
    (lambda data: zeroed(zeroed(data, 6), 12), 50),
    (lambda data: zeroed(data, 0), 61),
    (lambda data: zeroed(data, 2), 61),
    (lambda data: zeroed(data, -1), 55),
    (lambda data: random.Random(1).randbytes(len(data)), 0),
], ids=["truncated", "a-page", "two-pages", "the-header", "the-index", "the-last-page", "all"])
def test_a_damaged_store_is_set_aside_and_what_can_be_read_is_kept(serve, tmp_path, intact, damage, least_kept):
    (tmp_path / "store.sqlite").write_bytes(damage(intact))
    server = serve(None, "--state", tmp_path)
    kept = stored(server)
    assert len(kept) >= least_kept and kept.items() <= VALUES.items()
    [aside] = tmp_path.glob("store.sqlite.damaged-*")
    assert aside.read_bytes() == damage(intact)
    [report] = ask(server, "GET", "status").json["errors"]
    assert str(aside) in report["message"] and report["message"].endswith(f"kept: {len(kept)}")
    assert ask(server, "PUT", "store/new", 1).status == 204
    assert server.stop() == 0 and report["message"] in server.output()
    again = serve(None, "--state", tmp_path)
    assert stored(again) == kept | {"new": 1} and ask(again, "GET", "status").json["errors"] == []


def test_the_show_starts_whatever_bytes_of_the_stores_pages_have_changed(tmp_path, intact):
    chance = random.Random(1)
    for attempt in range(12):
        data = bytearray(intact)
        for _ in range(chance.choice((1, 5, 50))):
            # A page's structure is described at its start.
            data[chance.randrange(len(data) // PAGE) * PAGE + chance.randrange(24)] = chance.randrange(256)
        state = tmp_path / str(attempt)
        state.mkdir()
        (state / "store.sqlite").write_bytes(intact[:100] + data[100:])
        result = run_scene('require("scenecast").store.set("a", 1)', "--state", state)
        assert result.returncode == 0, result.stderr
        with closing(sqlite3.connect(state / "store.sqlite")) as database:
            assert database.execute("SELECT value FROM store WHERE key = 'a'").fetchall() == [("1",)]


def test_a_damaged_store_of_a_newer_format_is_still_refused_untouched(tmp_path, intact):
    newer = (intact[:60] + struct.pack(">I", 2) + intact[64:])[:len(intact) // 2]
    (tmp_path / "store.sqlite").write_bytes(newer)
    result = run(SERVER, "--port", 0, "--state", tmp_path)
    assert result.returncode == 1 and "from a newer scenecast" in result.stderr
    assert (tmp_path / "store.sqlite").read_bytes() == newer and not list(tmp_path.glob("*damaged*"))


@pytest.mark.parametrize("content", [b"", bytes(41), b"\xff" * 41, b"a" * 9000], ids=len)
def test_a_damaged_token_is_set_aside_and_replaced(serve, tmp_path, content):
    (tmp_path / "token").write_bytes(content)
    server = serve(None, "--state", tmp_path, env={"SCENECAST_TOKEN": ""})
    [aside] = tmp_path.glob("token.damaged-*")
    token = (tmp_path / "token").read_text().strip()
    status = ask(server, "GET", "status", headers={"Authorization": f"Bearer {token}"})
    assert aside.read_bytes() == content and str(aside) in status.json["errors"][0]["message"]
    server.wait_for("a new token was made")
