"""Holds the conversation of release 1.1 with a live server, and reads its recordings."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack

from api_client import ask
from harness import PATIENCE_S
from promises.release_1_1.viewer_1_1 import BinaryMirror, JsonMirror
from ws_client import WebSocketClient

FOLDER = Path(__file__).parent / "conversation"
NAMES = dict(enumerate("hello touch ping ack status resync keyboard text wheel gamepad answer shown "
                       "captured".split(), 1))
NAMES |= dict(enumerate("welcome view key delta heartbeat pong clock touched preload identify bye listen ask page "
                        "capture offline".split(), 32))
NUMBERS = {name: number for number, name in NAMES.items()}


def recording(side, binary):
    return FOLDER / f"{side}.{'msgpack' if binary else 'jsonl'}"


def unpack(data):
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    return list(unpacker)


def named(data):
    return [[NAMES.get(number), *fields] for number, *fields in unpack(data)]


def recorded(side, binary):
    data = recording(side, binary).read_bytes()
    return named(data) if binary else [json.loads(line) for line in data.splitlines()]


class Hearing:
    """What a viewer makes of the server's messages. Both hashes that the server sends must be the mirror's."""

    def __init__(self, binary):
        self.binary, self.messages, self.view, self.tick, self.hashes = binary, [], {}, 0, 0
        self.mirrors = defaultdict(BinaryMirror if binary else JsonMirror)

    def hear(self, message):
        name, *fields = message
        self.messages.append(message)
        if name == "view":
            self.view = fields[1]
        elif name in ("key", "delta"):
            self.mirrors[fields[0]].apply(*message)
            self.tick = fields[1]
        elif name == "heartbeat":
            self.tick = fields[0]
            for stream, *hashes in fields[1] if self.binary else ():
                mirror = self.mirrors[stream]
                assert [mirror.hash(), mirror.second_hash()] == [*hashes, 0][:2], f"they differ at tick {self.tick}"
                self.hashes += 1

    def all(self, name):
        return [fields for heard, *fields in self.messages if heard == name]

    def nodes(self):
        """Returns the named nodes of all streams, by name."""
        return {node["name"]: node | {"parent": nodes.get(node["parent"], {}).get("name")}
                for mirror in self.mirrors.values() for nodes in [mirror.nodes] for node in nodes.values()
                if node["name"]}


class Talk(Hearing):
    """Says a client's messages. Only the ticks and ids, which differ from run to run, are replaced. `said` and `heard`
    are the WebSocket messages."""

    def __init__(self, server, binary, relay=None):
        super().__init__(binary)
        self.server, self.said, self.heard, self.capture = server, [], [], None
        self.peer = WebSocketClient(relay or server, binary, hello=False)

    def encode(self, name, *fields):
        return msgpack.packb([NUMBERS[name], *fields]) if self.binary else json.dumps([name, *fields])

    def send(self, name, *fields):
        self.said.append(self.encode(name, *fields))
        self.peer.send(self.said[-1])

    def until(self, condition):
        deadline = self.peer.loop.time() + PATIENCE_S
        while not condition():
            assert self.peer.loop.time() < deadline, self.messages[-5:]
            self.heard.append(self.peer.wait(self.peer.socket.recv()))
            for message in named(self.heard[-1]) if self.binary else [json.loads(self.heard[-1])]:
                self.hear(message)
                if message[0] == "heartbeat" and self.binary:
                    self.peer.send(self.encode("ack", self.tick))

    def say(self, pool, name, *fields):
        if name == "captured" and not self.capture:
            self.capture = pool.submit(ask, self.server, "GET", f"clients/{self.all('welcome')[0][0]['id']}/capture")
            self.until(lambda: self.all("capture"))
        self.send(name, *{
            "wheel": lambda: [self.tick, self.view["stream"], *fields[2:]],
            "answer": lambda: [self.all("ask")[0][0], *fields[1:]],
            "shown": lambda: [self.view["stream"], self.nodes()["card"]["shown"]],
            "captured": lambda: [self.all("capture")[0][0], *fields[1:]],
        }.get(name, lambda: fields)())
        if name == "hello":
            self.until(lambda: all(map(self.all, ("key", "listen", "ask", "page", "offline", "preload"))))

    def play(self, messages):
        """Says them all, and sees the show to its end."""
        with self.peer, ThreadPoolExecutor() as pool:
            for message in messages:
                self.say(pool, *message)
            ask(self.server, "POST", "events/perform")
            self.until(lambda: "settled" in self.nodes())
            hashes = self.hashes
            self.until(lambda: self.hashes > hashes or not self.binary)
        return self
