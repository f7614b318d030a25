"""A viewer of 1.0 and a later server understand each other, and so do a later viewer and a server of 1.0."""

import json

import pytest

from harness import BUILD, ROOT, TOKEN, run
from outside import ask
from promises.release_1_0.talk import FOLDER, NAMES, Hearing, Talk, recorded, recording
from promises.release_1_0.viewer_1_0 import CHANNELS, KINDS
from stranger import Stranger

both_forms = pytest.mark.parametrize("binary", [True, False], ids=["binary", "json"])


def replayed(binary):
    hearing = Hearing(binary)
    for message in recorded("server", binary):
        hearing.hear(message)
    return hearing


def assert_shows_what_was_recorded(hearing):
    got, want = hearing.nodes(), replayed(binary=False).nodes()
    assert got.keys() == want.keys()
    for name, node in want.items():
        free = {"id", "arrival", "jump", "content"} | ({"width", "height"} if node["kind"] == "label" else set())
        fixed = {key: value for key, value in node.items() if key not in free}
        assert {key: got[name][key] for key in fixed} == pytest.approx(fixed, abs=0.05), name
        if node["kind"] == "qr":  # one text has several valid codes, all with this corner
            assert [row[:7] for row in got[name]["content"]["rows"][:2]] == ["1111111", "1000001"]
        else:
            assert holds(got[name]["content"], node["content"]), name

    def order(nodes):
        return sorted(nodes, key=lambda name: (nodes[name]["parent"] or name, nodes[name]["z"], nodes[name]["arrival"]))
    assert order(got) == order(want)


def holds(got, want):
    """Equal, but for the keys that a later release has added."""
    if isinstance(want, dict):
        return isinstance(got, dict) and all(holds(got.get(key), value) for key, value in want.items())
    if isinstance(want, list):
        return isinstance(got, list) and len(got) == len(want) and all(map(holds, got, want))
    return got == want


def test_the_recording_has_every_message_kind_and_section():
    hearing = replayed(binary=True)
    assert {name for name, *_ in hearing.messages + recorded("client", True)} == set(NAMES.values())
    assert {node["kind"] for node in hearing.nodes().values()} == set(KINDS)
    codes = {section[0] for frame in hearing.all("key") + hearing.all("delta") for section in frame
             if isinstance(section, list)}
    assert {code for code in codes if code < 32} == {1, 2, 3, 4, *range(16, 24)}
    assert {code % 8 for code in codes if code >= 32} == set(range(5))
    assert {code // 8 - 4 for code in codes if code >= 32} == set(range(len(CHANNELS)))
    assert hearing.hashes >= 4
    assert_shows_what_was_recorded(hearing)


@both_forms
def test_the_server_understands_the_recorded_client_and_answers_in_kind(serve, binary):
    server = serve(FOLDER)
    talk, then = Talk(server, binary).play(recorded("client", binary)), replayed(binary)
    assert_shows_what_was_recorded(talk)
    server.wait_for("ended")
    assert server.out[1:] == ["join left 200x300 Zoë recorder 1.0.0", "resize 400x600", "began 0 at 200,300",
                              "began 70000 at 100,375", "moved 0 at 500,900", "cancelled 0 at 500,900",
                              "ended 70000 at 100,375"]
    assert holds(talk.client, {"ready": True, "fps": 50, "rtt_ms": 25, "asset_errors": 2, "desyncs": 3})

    assert {name for name, *_ in talk.messages} >= {name for name, *_ in then.messages} - {"heartbeat"}
    welcome = talk.all("welcome")[0][0]
    assert (welcome["id"], welcome["hz"], bool(welcome.get("resumed"))) == (talk.client["id"], 60, False)
    assert isinstance(welcome["token"], str) and isinstance(welcome["run"], str)
    view = {"rect": [0, 0, 400, 600], "rotate": 90, "delay": 0.25, "transparent": True, "screen": "left"}
    assert holds(talk.all("view")[0][1], view)
    assert talk.all("pong")[0][0] == 1234.5 and all(number >= 0 for number in talk.all("clock")[0][:2])
    assert talk.all("preload")[0][0] == then.all("preload")[0][0]
    assert "left" in talk.all("identify")[0][0] and talk.all("identify")[0][1] > 0
    assert talk.all("bye")[0][:2] == [4200, "closing"] and talk.close_code == 4200

    [asset] = talk.all("preload")[0][0]
    answer = ask(server, "GET", f"/assets/{asset.hex() if binary else asset}", headers={})
    assert answer.body == (FOLDER / "tiles.png").read_bytes()


@both_forms
def test_the_other_hellos(serve, binary):
    server = serve(FOLDER)
    with Stranger(server, binary) as first:
        welcome = first.until("welcome")[0]
        with Stranger(server, binary, token=welcome["token"]) as second:
            assert holds(second.until("welcome")[0], {"id": welcome["id"], "run": welcome["run"], "resumed": True})
            assert first.farewell()[0] == 4201
    with Stranger(server, binary, preview="left", control=TOKEN) as console:
        assert console.until("view")[1]["rect"] == [0, 0, 400, 600]
    with Stranger(server, binary, screen="left", key="wrong") as refused:
        assert refused.farewell()[0] == 4101


@pytest.mark.parametrize("reader", [[BUILD / "tests/tools/replay_conversation"],
                                    ["node", ROOT / "tests/web/replay_conversation.mjs"]], ids=["c", "typescript"])
def test_todays_viewers_understand_the_recorded_server(reader):
    """A reader prints each message in the JSON form. For a frame, that is its head and the mirror's hash after it."""
    result = run(*reader, recording("server", binary=True))
    assert result.returncode == 0, result.stderr[-2000:]
    hearing = Hearing(binary=True)
    for line, message in zip(result.stdout.splitlines(), recorded("server", True), strict=True):
        hearing.hear(message)
        name, *fields = message
        if name in ("key", "delta"):
            fields = [*fields[:2], hearing.mirrors[fields[0]].hash()]
        elif name == "preload":
            fields = [[asset.hex() for asset in fields[0]]]
        elif name == "touched":
            fields = fields[1:]  # a viewer needs only the tick
        elif name == "welcome":
            fields = [{key: fields[0][key] for key in ("id", "token", "hz", "run")}]
        assert holds(json.loads(line), [name, *fields]), line
