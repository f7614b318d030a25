"""A WebSocket client for either subprotocol. It uses python3-websockets, and shares no code with the product."""

import asyncio
import json
import re
import urllib.request

import msgpack
import websockets

from harness import PATIENCE_S, TOKEN

NUMBERS = dict(zip("hello touch ping ack status resync keyboard text wheel gamepad answer".split(), range(1, 12)))
NUMBERS |= dict(zip("welcome view key delta heartbeat pong clock touched preload identify bye listen ask page".split(),
                    range(32, 46)))
NAMES = {number: name for name, number in NUMBERS.items()}
PHASES = ["began", "moved", "ended", "cancelled"]


class WebSocketClient:
    """Sends hello with the given fields, unless `hello` is false. Messages are lists that start with their name."""

    def __init__(self, server, binary=False, hello=True, connect=None, **fields):
        self.binary, self.waiting, self.view, self.seq = binary, [], {}, 0
        self.loop = asyncio.new_event_loop()
        options = {"subprotocols": ["scenecast.v1" + ("" if binary else ".json")], "max_size": None, "max_queue": None}

        async def open_socket():
            return await websockets.connect(server.ws_url, **options, **(connect or {}))
        try:
            self.socket = self.wait(open_socket())
        except BaseException:
            self.loop.close()
            raise
        if hello:
            self.say("hello", fields)

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, PATIENCE_S))

    def send(self, data):
        self.wait(self.socket.send(data))

    def say(self, name, *fields):
        self.send(msgpack.packb([NUMBERS[name], *fields]) if self.binary else json.dumps([name, *fields]))

    def touch(self, phase, *fingers):
        self.seq += 1
        self.say("touch", self.seq, PHASES.index(phase), 0, self.view.get("stream", 0), self.view.get("overlay", 0),
                 self.view.get("rect"), fingers)

    def next(self):
        while not self.waiting:
            data = self.wait(self.socket.recv())
            if self.binary:
                unpacker = msgpack.Unpacker()
                unpacker.feed(data)
                self.waiting = [[NAMES[number], *fields] for number, *fields in unpacker]
            else:
                self.waiting = [json.loads(data)]
        message = self.waiting.pop(0)
        if message[0] == "view":
            self.view = message[2]
        if message[0] == "heartbeat" and self.binary and self.socket.state.name == "OPEN":
            self.say("ack", message[1])
        return message

    def until(self, name, wanted=lambda *fields: True):
        """Returns the fields of the next message that has this name and passes `wanted`."""
        deadline = self.loop.time() + PATIENCE_S
        while (message := self.next())[0] != name or not wanted(*message[1:]):
            assert self.loop.time() < deadline, f"no {name} came"
        return message[1:]

    def wait_closed(self):
        """Waits for the server to close, and returns the code and the reason."""
        self.wait(self.socket.wait_closed())
        return self.socket.close_code, self.socket.close_reason

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait(self.socket.close())
        self.loop.close()


def fetch(server, path):
    request = urllib.request.Request(server.url + path, headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.urlopen(request, timeout=PATIENCE_S) as response:
        return response.read()


def refusals(server):
    """Returns the count of each cause of refusal that has occurred."""
    found = re.findall(r'refusals_total\{cause="(\w+)"\} ([1-9]\d*)', fetch(server, "metrics").decode())
    return {cause: int(count) for cause, count in found}
