"""Plays each trace with the C session and with the browser's. README.md describes the format."""

import json
import subprocess
from pathlib import Path

import msgpack
import pytest

from harness import BUILD, ROOT

TICK_MS = 20
SERVER_AHEAD_US = 5 * 10**12
LONGEST_RECONNECT_MS = 3000
WELCOME, VIEW, KEY, DELTA, CLOCK = 32, 33, 34, 35, 38
SENT = {1: "hello", 2: "touch", 3: "ping", 4: "ack", 5: "status", 6: "resync"}
PLAYERS = {"c": [BUILD / "tests/tools/play_trace"], "browser": ["node", ROOT / "tests/web/play_trace.mjs"]}


class Script:
    """Turns a trace into the players' commands, and collects its expectations."""

    def __init__(self, path):
        self.now, self.stream_id, self.joins = 0, 1, 0
        self.commands, self.expectations = [], []
        for number, line in enumerate(path.read_text().splitlines(), 1):
            command, _, argument = line.partition("#")[0].strip().partition(" ")
            value = json.loads(argument or "0")
            if command == "expect":
                self.expectations.append((f"{path.name}:{number}", value))
                self.commands.append("report 0")
            elif command in ("join", "stream", "receive", "pass"):
                getattr(self, "do_" + command)(value)
            elif command:
                self.commands.append(f"{command} {value}")

    def resolve(self, value):
        if isinstance(value, list):
            return [self.resolve(item) for item in value]
        return {"now": self.now // TICK_MS, "image": bytes(16)}.get(value, value) if isinstance(value, str) else value

    def do_pass(self, milliseconds):
        self.commands.append(f"pass {milliseconds}")
        self.now += milliseconds

    def do_receive(self, messages):
        self.stream_id = next((message[2]["stream"] for message in messages if message[0] == VIEW), self.stream_id)
        self.commands.append("receive " + b"".join(map(msgpack.packb, self.resolve(messages))).hex())

    def do_join(self, view):
        if self.joins:
            self.do_pass(LONGEST_RECONNECT_MS)
        self.joins += 1
        self.commands.append("open 0")
        welcome = {"id": 1, "token": f"token {self.joins}", "hz": 1000 // TICK_MS, "run": view.pop("run", "first")}
        view = {"stream": 1, **view}
        self.do_receive([[WELCOME, welcome], [CLOCK, 0, SERVER_AHEAD_US], [VIEW, "now", view],
                         [KEY, view["stream"], "now"]])

    def do_stream(self, argument):
        milliseconds, together = argument if isinstance(argument, list) else (argument, 1)
        for _ in range(milliseconds // (TICK_MS * together)):
            first = self.now // TICK_MS + 1
            self.do_pass(TICK_MS * together)
            self.do_receive([[DELTA, self.stream_id, tick, 1] for tick in range(first, first + together)])


def observations(output):
    """Yields, for each report, the state and the events since the report before it."""
    start, seen = 0, {}
    for line in output.splitlines():
        time, name, detail = line.split(" ", 2)
        if name == "state":
            yield {**seen, **json.loads(detail)}
            start, seen = int(time), {}
            continue
        unpacker = msgpack.Unpacker()
        unpacker.feed(bytes.fromhex(detail))
        for event, fields in [(SENT[kind], rest) for kind, *rest in unpacker] or [(name, None)]:
            seen.setdefault(event, []).append(int(time) - start)
            seen["last_" + event] = fields[0] if fields and len(fields) == 1 else fields


def matches(seen, wanted):
    if isinstance(wanted, dict) and "between" in wanted:
        return wanted["between"][0] <= (len(seen) if isinstance(seen, list) else seen) <= wanted["between"][1]
    if isinstance(wanted, dict):
        return all(matches(seen.get(name, []), value) for name, value in wanted.items())
    if isinstance(wanted, list):
        return len(seen) == len(wanted) and all(map(matches, seen, wanted))
    if isinstance(seen, list):
        return len(seen) == wanted
    return seen == (pytest.approx(wanted, abs=0.02) if type(wanted) in (int, float) else wanted)


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("trace", sorted(Path(__file__).parent.glob("*.trace")), ids=lambda path: path.stem)
def test_trace(trace, player):
    script = Script(trace)
    result = subprocess.run(PLAYERS[player], input="\n".join(script.commands) + "\n", capture_output=True, text=True,
                            timeout=120, check=False)
    assert result.returncode == 0, result.stderr
    for (where, wanted), seen in zip(script.expectations, observations(result.stdout), strict=True):
        assert matches(seen, wanted), f"{where}: saw { {name: seen.get(name) for name in wanted} }"
