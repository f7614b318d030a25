"""Reads version 1 of the relay protocol, as release 1.1's docs/relay-protocol.md describes it, and taps a broker."""

import contextlib
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

from api_client import ask
from harness import PATIENCE_S, Server, wait_until
from promises.release_1_1.talk import FOLDER, Talk, recorded, unpack
from relays import Broker, Relay
from ws_client import WebSocketClient

RECORDING = Path(__file__).with_name("relay.msgpack")
SHOW, HZ, MAX_PAYLOAD = "pinned", 50, 1024
RECORDS = {
    1: "PACKET version sender number part parts bytes",
    2: "TICK number due_us hz",
    3: "PRIVATE tick session",
    4: "UPLINK server session listed batches_received wants_resend",
    5: "PONG sent_us server_us",
    6: "PIECE id offset size status media_type caching headers bytes",
    7: "ROSTER relay session batches_received batches_sent has_private",
    8: "BATCH number bytes",
    9: "DELTA stream json complete bytes",
    10: "HASH stream high low",
    11: "KEY_FRAME stream json complete bytes",
    12: "KEY_REQUEST stream json",
    13: "REPORT sent_us url cpu_us bytes_sent skips gaps",
    14: "FETCH id offset path",
    15: "GOODBYE session",
    16: "DELIVER connection message",
    17: "SHARE for_joiners message",
}
INPUTS = {
    1: "HELLO connection message time_us json peer",
    2: "MESSAGE connection message",
    3: "WELCOMED connection",
    7: "DISCONNECT connection time_us",
}
# A relay sends these only under overload, and each has the one field.
RARE_INPUTS = {4: "TOUCHES_LOST connection", 5: "FELL_BEHIND connection", 6: "CAUGHT_UP connection"}


def read_records(data, layouts):
    records = []
    for number, *values in unpack(data):
        name, *fields = layouts[number].split()
        records.append(SimpleNamespace(type=name, **dict(zip(fields, values, strict=True))))
    return records


def read_traffic(packets):
    """Returns every record in order, each with its `subject` and `sender`. A batch is followed by what it holds,
    unless it is a repeat."""
    records, parts, batches = [], {}, set()
    for subject, payload in packets:
        [packet] = read_records(payload, RECORDS)
        assert (packet.type, packet.version, packet.part) == ("PACKET", 1, len(parts.setdefault(packet.sender, [])))
        parts[packet.sender].append(packet.bytes)
        found = [packet]
        if packet.part + 1 == packet.parts:
            for record in read_records(b"".join(parts.pop(packet.sender)), RECORDS):
                found.append(record)
                if record.type == "BATCH" and (packet.sender, record.number) not in batches:
                    batches.add((packet.sender, record.number))
                    layouts = INPUTS | RARE_INPUTS if subject.endswith(".server") else RECORDS
                    found += read_records(record.bytes, layouts)
        for record in found:
            record.subject, record.sender = subject, packet.sender
        records += found
    return records


class Tap:
    """Gathers each packet that passes the broker as [subject, payload], until the broker ends."""

    def __init__(self, broker):
        self.packets, self.link = [], socket.create_connection(("127.0.0.1", broker.port), PATIENCE_S)
        self.subscribed = threading.Event()
        self.link.sendall(b'CONNECT {"verbose":false}\r\nSUB > 1\r\nPING\r\n')
        threading.Thread(target=self.read, daemon=True).start()
        assert self.subscribed.wait(PATIENCE_S)

    def read(self):
        with contextlib.suppress(ConnectionError), self.link, self.link.makefile("rb") as stream:
            while words := stream.readline().split():
                if words[0] == b"MSG":
                    self.packets.append([words[1].decode(), stream.read(int(words[-1]) + 2)[:-2]])
                elif words[0] == b"PING":
                    self.link.sendall(b"PONG\r\n")
                elif words[0] == b"PONG":
                    self.subscribed.set()


def resync(relay):
    """Asks for a key frame once the relay's own is too old to reuse, so that the relay must ask the server."""
    with WebSocketClient(relay, binary=True) as client:
        stream, key_tick, *_ = client.until("key")
        client.until("heartbeat", lambda tick, *_: tick > key_tick + HZ // 3)
        client.say("resync", stream)
        client.until("key")


def tap_a_show(folder):
    """Plays the conversation through a relay, and returns the packets. The broker's packets are small, so that some
    messages need several."""
    (folder / "nats.conf").write_text(f"host: 127.0.0.1\nmax_payload: {MAX_PAYLOAD}\n")
    with Broker(configuration=folder / "nats.conf") as broker:
        tap = Tap(broker)
        with Server(folder, FOLDER, "--hz", HZ, "--nats", broker.url, "--show", SHOW) as server:
            with Relay(broker.url, "--show", SHOW) as relay:
                with WebSocketClient(relay) as reader:
                    reader.until("key")
                    talk = Talk(server, binary=True, relay=relay).play(recorded("client", binary=True))
                    resync(relay)
                video = talk.nodes()["video"]["media"]
                assert ask(relay, "GET", f"/assets/{video['asset']}.mp4").body == (FOLDER / "clip.mp4").read_bytes()
                wait_until(lambda: ask(server, "GET", "clients").json["connected"] == 0, "the clients to be away")
            wait_until(lambda: not ask(server, "GET", "status").json["broker"]["relays"], "the relay's goodbye")
        broker.publish("end", b"")
        wait_until(lambda: ["end", b""] in tap.packets, "the last packet")
    return [packet for packet in tap.packets if packet[0] != "end"]
