"""A viewer of 1.1 and a later server understand each other, and so do a later viewer and a server of 1.1."""

import base64
import json

import pytest

from api_client import ask
from harness import BUILD, ROOT, run
from promises.release_1_0.test_conversation import holds
from promises.release_1_1.talk import FOLDER, NAMES, Hearing, Talk, recorded, recording
from promises.release_1_1.viewer_1_1 import CHANNELS, FLAGS, KINDS, ROLES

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
        free = {"id", "arrival", "jump", "shown"} | ({"width", "height"} if node["kind"] == "label" else set())
        for key in node.keys() - free:
            if isinstance(node[key], dict):
                assert holds(got[name][key], expected_of(node[key])), (name, key)
            else:
                assert got[name][key] == pytest.approx(node[key], abs=0.005), (name, key)


def expected_of(value):
    """The tick at which a video stopped differs from run to run, and a converted picture's id follows its encoder."""
    if isinstance(value, dict):
        return {key: expected_of(each) for key, each in value.items() if key not in ("tick", "take", "asset")}
    if isinstance(value, list):
        return list(map(expected_of, value))
    return pytest.approx(value) if isinstance(value, float) else value


def test_the_recording_has_every_new_message_kind_and_section():
    hearing = replayed(binary=True)
    new_messages = {name for number, name in NAMES.items() if 7 <= number < 32 or number >= 43}
    assert {name for name, *_ in hearing.messages + recorded("client", True)} >= new_messages
    nodes = hearing.nodes().values()
    assert {node["kind"] for node in nodes} >= set(KINDS[7:])
    assert all(any(node[flag] for node in nodes) for flag in FLAGS.values())
    codes = {section[0] for frame in hearing.all("key") + hearing.all("delta") for section in frame
             if isinstance(section, list)}
    assert codes >= {5, 6, 7, 8, 9, 15, 24, *ROLES}
    assert {code // 8 - 4 for code in codes} >= set(CHANNELS)
    assert hearing.hashes >= 1
    assert_shows_what_was_recorded(hearing)


@both_forms
def test_the_server_understands_the_recorded_client_and_answers_in_kind(serve, binary):
    server, said = serve(FOLDER), recorded("client", binary)
    talk, then = Talk(server, binary).play(said), replayed(binary)
    assert_shows_what_was_recorded(talk)
    printed = (FOLDER / "printed.txt").read_text("utf-8").splitlines()
    server.wait_for(printed[-1])
    assert server.out[1:] == printed

    assert holds(talk.all("view")[-1][1], {"volume": 0.5, "audio_delay": 0.25, "rate": 30})
    assert talk.all("listen")[-1][0] & 15 == 15
    assert holds(talk.all("ask")[0][1], {"label": "Name?", "value": "Z", "kind": "email", "max": 20})
    for name in ("page", "offline"):
        assert holds(talk.all(name)[-1][:len(then.all(name)[-1])], then.all(name)[-1]), name
    assert holds(talk.all("preload")[-1][1], then.all("preload")[-1][1])

    capture = talk.capture.result()
    assert capture.headers["Content-Type"] == "image/jpeg"
    assert capture.body == base64.b64decode("".join(fields[1] for name, *fields in said if name == "captured"))
    video = talk.nodes()["video"]["media"]
    part = ask(server, "GET", f"/assets/{video['asset']}.{video['format']}", headers={"Range": "bytes=4-11"})
    assert (part.status, part.body) == (206, (FOLDER / "clip.mp4").read_bytes()[4:12])


@pytest.mark.parametrize("reader", [[BUILD / "tests/tools/replay_conversation"],
                                    ["node", ROOT / "tests/web/replay_conversation.mjs"]], ids=["c", "typescript"])
def test_todays_viewers_understand_the_recorded_server(reader):
    """A reader prints each message in the JSON form. For a frame, that is its head and the mirror's hashes after it."""
    result = run(*reader, recording("server", binary=True), encoding="utf-8")
    assert result.returncode == 0, result.stderr[-2000:]
    hearing, as_json = Hearing(binary=True), replayed(binary=False)
    for line, message in zip(result.stdout.splitlines(), recorded("server", True), strict=True):
        hearing.hear(message)
        name, *fields = message
        heard = json.loads(line)
        if name in ("key", "delta"):
            mirror = hearing.mirrors[fields[0]]
            assert [*heard, 0][:5] == [name, *fields[:2], mirror.hash(), mirror.second_hash()]
        elif name in ("view", "listen", "ask", "page", "capture"):
            assert holds(heard[:len(message)], message), line
        elif name == "offline":
            assert holds(heard[:3], [name, *as_json.all(name)[len(hearing.all(name)) - 1]]), line
