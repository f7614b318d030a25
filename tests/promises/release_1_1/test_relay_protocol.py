"""The bytes between a server and its relays change only together with the protocol's version number."""

import hashlib
import json
from collections import defaultdict

import msgpack
import pytest

from api_client import metrics
from harness import wait_until
from promises.release_1_1.relay_1_1 import HZ, INPUTS, RECORDING, RECORDS, SHOW, read_traffic, tap_a_show
from promises.release_1_1.talk import FOLDER, named, recorded, unpack
from promises.release_1_1.viewer_1_1 import BinaryMirror
from relays import Broker

CLOCK_ERROR_US = 10000000  # A relay only estimates the server's clock.


def assert_packets_and_sessions(records, of):
    server, relay = of["TICK"][0].sender, of["UPLINK"][0].sender
    assert {(record.subject, record.sender) for record in records} == {
        (f"scenecast.{SHOW}.server", relay), (f"scenecast.{SHOW}.relays", server),
        (f"scenecast.{SHOW}.relay.{relay:x}", server)}
    numbers = [packet.number for packet in of["PACKET"] if packet.sender == relay and packet.part == 0]
    assert numbers == list(range(1, len(numbers) + 1)) and max(packet.parts for packet in of["PACKET"]) > 2

    steps = [(later.number - tick.number, later.due_us - tick.due_us, tick.hz)
             for tick, later in zip(of["TICK"], of["TICK"][1:])]
    assert min(steps) == (1, 1000000 // HZ, HZ)
    assert {(uplink.server, uplink.session) for uplink in of["UPLINK"]} == {(server, 1)}
    assert (of["UPLINK"][0].listed, of["UPLINK"][-1].listed, of["UPLINK"][-1].wants_resend) == (0, 1, 0)
    assert {(roster.relay, roster.session) for roster in of["ROSTER"]} == {(relay, 1)}
    assert [(goodbye.sender, goodbye.session) for goodbye in of["GOODBYE"]] == [(relay, 1), (server, 0)]

    batches, private, tick = {server: set(), relay: set()}, None, None
    for record in records:
        if record.type == "BATCH":
            batches[record.sender].add(record.number)
        elif record.type == "PRIVATE":
            private = (record.tick, record.session)
        elif record.type == "TICK":
            tick = record.number
        elif record.type == "ROSTER":
            assert record.has_private == (private == (tick, 1))
            assert batches[server] == set(range(record.batches_sent)) and record.batches_received <= len(batches[relay])
    assert 1 < of["UPLINK"][-1].batches_received <= len(batches[server]) and of["ROSTER"][-1].batches_received > 1

    assert {pong.sent_us for pong in of["PONG"]} <= {report.sent_us for report in of["REPORT"]}
    report = of["REPORT"][-1]
    assert report.url.startswith(b"http://127.0.0.1:") and report.url.endswith(b"/\0")
    assert of["REPORT"][0].bytes_sent == 0 < of["REPORT"][0].cpu_us and report.bytes_sent > 1000


def assert_clients(of):
    reader, viewer, late = of["HELLO"]
    assert (reader.json, viewer.json, viewer.peer) == (1, 0, b"127.0.0.1\0")
    assert viewer.message[0] == 1 and viewer.message[1].items() >= recorded("client", True)[0][1].items()
    assert {each.connection for each in of["DISCONNECT"]} == {reader.connection, viewer.connection, late.connection}
    assert viewer.connection in {each.connection for each in of["WELCOMED"]}
    for each in of["HELLO"] + of["DISCONNECT"]:
        assert of["TICK"][0].due_us - CLOCK_ERROR_US < each.time_us < of["TICK"][-1].due_us + CLOCK_ERROR_US
    assert {each.message[0] for each in of["MESSAGE"] if each.connection == viewer.connection} >= set(range(7, 14))
    delivered = {named(each.message)[0][0] for each in of["DELIVER"] if each.connection == viewer.connection}
    assert delivered >= {"welcome", "view", "ask", "capture", "offline"}
    assert {(named(each.message)[0][0], each.for_joiners) for each in of["SHARE"]} >= {("page", 1), ("preload", 1)}


def assert_streams(records, of):
    request = of["KEY_REQUEST"][-1]
    assert request.json == 0 and (request.stream, 0) in {(key.stream, key.json) for key in of["KEY_FRAME"]}
    mirrors, hashes, forms = {}, 0, set()
    for record in records:
        if record.type in ("KEY_FRAME", "DELTA"):
            [message] = [json.loads(record.bytes)] if record.json else named(record.bytes)
            assert message[:2] == ["key" if record.type == "KEY_FRAME" else "delta", record.stream] and record.complete
            forms.add((record.type, record.json))
            if record.type == "KEY_FRAME" and not record.json:
                mirrors[record.stream] = BinaryMirror()
            if record.stream in mirrors and not record.json:
                mirrors[record.stream].apply(*message)
        elif record.type == "HASH" and record.stream in mirrors:
            assert (record.high, record.low) == (mirrors[record.stream].second_hash(), mirrors[record.stream].hash())
            hashes += 1
    assert hashes and len(forms) == 4


def assert_assets(of):
    fetch, piece, clip = of["FETCH"][0], of["PIECE"][0], (FOLDER / "clip.mp4").read_bytes()
    assert fetch.path.startswith(b"/assets/" + hashlib.sha256(clip).hexdigest()[:32].encode()) and fetch.path[-1] == 0
    assert fetch.offset == 0
    assert (piece.id, piece.offset, piece.size, piece.status, piece.bytes) == (fetch.id, 0, len(clip), 200, clip)
    assert piece.media_type == b"video/mp4\0" and b"max-age" in piece.caching


def assert_is_version_1(packets):
    """Each field is checked for its meaning, since two fields that changed places would still be read."""
    records, of = read_traffic(packets), defaultdict(list)
    for record in records:
        of[record.type].append(record)
    assert of.keys() >= {layout.split()[0] for layout in [*RECORDS.values(), *INPUTS.values()]}
    assert_packets_and_sessions(records, of)
    assert_clients(of)
    assert_streams(records, of)
    assert_assets(of)


def test_the_recording_is_version_1():
    assert_is_version_1(unpack(RECORDING.read_bytes()))


def test_todays_packets_are_version_1_or_say_that_they_are_not(tmp_path):
    packets = tap_a_show(tmp_path)
    [(record_type, version)] = {tuple(msgpack.unpackb(payload)[:2]) for _, payload in packets}
    assert record_type == 1 and version >= 1
    if version > 1:
        pytest.skip(f"the relay protocol is at version {version}, which the release that brought it pins")
    assert_is_version_1(packets)


def test_a_packet_of_another_version_is_dropped_and_counted(serve):
    subject, payload = next(packet for packet in unpack(RECORDING.read_bytes()) if packet[0].endswith(".server"))
    with Broker() as broker:
        server = serve(None, "--nats", broker.url, "--show", SHOW)
        wait_until(lambda: metrics(server)["broker_connected"], "the broker")

        def is_counted():
            broker.publish(subject, msgpack.packb([1, 1000000, *msgpack.unpackb(payload)[2:]]))
            return metrics(server)["broker_malformed_total"]
        wait_until(is_counted, "the refusal")
        assert server.stop() == 0
