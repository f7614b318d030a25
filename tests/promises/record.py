"""Made the recordings of release_1_0/conversation. Copy it for a release that adds to the protocol:

    PYTHONPATH=tests python3 tests/promises/record.py

It replaces no recording."""

import tempfile

from harness import Server
from promises.release_1_0.talk import FOLDER, Talk, recording

RECT = [0, 0, 400, 600]
# The zeros stand for ticks and streams, which Talk fills in.
MESSAGES = [
    ["hello", {"screen": "left", "key": "k", "width": 200, "height": 300, "params": {"name": "Zoë"},
               "device": "recorder", "version": "1.0.0"}],
    ["ping", 1234.5],
    ["ack", 0],
    ["status", {"width": 400, "height": 600, "ready_tick": 0, "fps": 50, "rtt": 0.025, "asset_errors": 2, "desyncs": 3,
                "hidden": False}],
    ["touch", 1, 0, 0, 0, 0, RECT, [[0, 0.5, 0.5], [70000, 0.25, 0.375]]],
    ["touch", 2, 1, 0, 0, 0, RECT, [[0, 1.25, -0.5]]],
    ["touch", 3, 3, 0, 0, 0, RECT, [[0, 1.25, -0.5]]],
    ["touch", 4, 2, 0, 0, 0, RECT, [[70000, 0.25, 0.375]]],
    ["resync", 0],
]
PHASES = ["began", "moved", "ended", "cancelled"]


def record(binary):
    messages = [[name, fields[0], PHASES[fields[1]], *fields[2:]] if name == "touch" and not binary else [name, *fields]
                for name, *fields in MESSAGES]
    with tempfile.TemporaryDirectory() as folder, Server(folder, FOLDER) as server:
        talk = Talk(server, binary).play(messages)
    for side, parts in (("client", talk.said), ("server", talk.heard)):
        with open(recording(side, binary), "xb") as file:
            file.writelines(part if binary else part.encode() + b"\n" for part in parts)


if __name__ == "__main__":
    record(binary=True)
    record(binary=False)
