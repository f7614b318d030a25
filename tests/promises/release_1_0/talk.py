"""Holds the conversation with a live server, and reads its recordings."""

import json
from collections import defaultdict
from pathlib import Path

import msgpack

from outside import ask
from promises.release_1_0.viewer_1_0 import BinaryMirror, JsonMirror
from stranger import Stranger

FOLDER = Path(__file__).parent / "conversation"
NAMES = dict(enumerate("hello touch ping ack status resync".split(), 1)) | dict(enumerate(
    "welcome view key delta heartbeat pong clock touched preload identify bye".split(), 32))
NUMBERS = {name: number for number, name in NAMES.items()}


def recording(side, binary):
    return FOLDER / f"{side}.{'msgpack' if binary else 'jsonl'}"


def named(data):
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    return [[NAMES.get(number), *fields] for number, *fields in unpacker]


def recorded(side, binary):
    path = recording(side, binary)
    return named(path.read_bytes()) if binary else [json.loads(line) for line in path.read_bytes().splitlines()]


class Hearing:
    """What a viewer makes of the server's messages. Each hash that the server sends must be the mirror's."""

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
            for stream, state, *_ in fields[1] if self.binary else ():
                assert self.mirrors[stream].hash() == state, f"stream {stream} differs at tick {self.tick}"
                self.hashes += 1

    def all(self, name):
        return [fields for heard, *fields in self.messages if heard == name]

    def nodes(self):
        """Of all streams, by name."""
        return {node["name"]: node | {"parent": nodes.get(node["parent"], {}).get("name")}
                for mirror in self.mirrors.values() for nodes in [mirror.nodes] for node in nodes.values()}


class Talk(Hearing):
    """Says a client's messages, each once the one before has had its effect. Only ticks and stream ids, which differ
    from run to run, are replaced. `said` and `heard` are the WebSocket messages."""

    def __init__(self, server, binary):
        super().__init__(binary)
        self.server, self.said, self.heard = server, [], []
        self.peer = Stranger(server, binary, hello=False)

    def send(self, name, *fields):
        self.said.append(msgpack.packb([NUMBERS[name], *fields]) if self.binary else json.dumps([name, *fields]))
        self.peer.send(self.said[-1])

    def until(self, condition):
        deadline = self.peer.loop.time() + 60
        while not condition():
            assert self.peer.loop.time() < deadline, self.messages[-5:]
            data = self.peer.wait(self.peer.socket.recv())
            self.heard.append(data)
            for message in named(data) if self.binary else [json.loads(data)]:
                self.hear(message)
                if message[0] == "heartbeat" and self.binary and self.peer.socket.state.name == "OPEN":
                    self.peer.say("ack", self.tick)

    def say(self, name, *fields):
        stream, overlay, keys = self.view.get("stream"), self.view.get("overlay"), len(self.all("key"))
        self.send(name, *{
            "touch": lambda: [*fields[:2], self.tick, stream, overlay, *fields[5:]],
            "ack": lambda: [self.tick],
            "status": lambda: [fields[0] | {"ready_tick": self.tick}],
            "resync": lambda: [stream],
        }.get(name, lambda: fields)())
        self.until({
            "hello": lambda: {self.view.get("stream"), self.view.get("overlay")} <= set(self.mirrors),
            "touch": lambda: any(seq == fields[0] for seq, *_ in self.all("touched")),
            "ping": lambda: self.all("pong"),
            "resync": lambda: len(self.all("key")) > keys,
        }.get(name, lambda: True))

    def play(self, messages):
        """Says them all, sees the show to its end, and has the operator cause the messages that remain."""
        with self.peer:
            for message in messages:
                self.say(*message)
            self.until(lambda: "settled" in self.nodes())
            hashes = self.hashes
            self.until(lambda: self.hashes > hashes or not self.binary)
            [self.client] = ask(self.server, "GET", "clients").json["clients"]
            ask(self.server, "POST", "identify", {"screen": "left"})
            self.until(lambda: self.all("identify"))
            ask(self.server, "POST", "events/misplace")
            self.until(lambda: self.view.get("notice"))
            ask(self.server, "POST", f"clients/{self.client['id']}/kick", {"reason": "closing"})
            self.until(lambda: self.all("bye"))
            self.close_code = self.peer.farewell()[0]
        return self
