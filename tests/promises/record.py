"""Writes what tests/promises/release_1_1 keeps of that release, from the programs in the build folder:

    make pin-promises [PINS="names conversation relay state"]

It replaces those files, so it is for use only until the release. For the next one, copy the folder and import that."""

import base64
import io
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import msgpack
from PIL import Image

from api_client import ask
from harness import Server
from promises.public_names import public_names
from promises.release_1_1 import relay_1_1, test_operation
from promises.release_1_1.talk import FOLDER, Talk, recording
from ws_client import WebSocketClient

FEATURES = ("paths arcs alpha gradients shadows slices rounded_sprites filter blend masks text_colors outlines emoji "
            "keys ask video sound shown capture offline").split()


def client_messages():
    """The zeros stand for ticks and ids, which Talk fills in."""
    jpeg = io.BytesIO()
    Image.new("RGB", (8, 6), "teal").save(jpeg, "JPEG", optimize=True)
    capture = base64.b64encode(jpeg.getvalue()).decode()
    key = {"name": "A", "code": "KeyA"}
    return [
        ["hello", {"screen": "left", "width": 800, "height": 600, "secret": "one device", "density": 2.5,
                   "lang": "de-CH", "features": FEATURES, "device": "recorder", "version": "1.1.0"}],
        ["answer", 0, "Zoë"],
        ["keyboard", key | {"down": True, "shift": True}],
        ["keyboard", key | {"down": True, "repeated": True, "ctrl": True}],
        ["keyboard", key | {"alt": True}],
        ["text", "東京"],
        ["wheel", 0, 0, 0, None, 0.5, 0.4, 0.01, -0.1],
        # Each button is in another set of these five messages, so together they fix the bit of every button.
        *(["gamepad", 1, sum(1 << button for button in range(17) if button + 1 >> bit & 1), [100, -50, 25, -75, 10, 20]]
          for bit in range(5)),
        ["gamepad", 1],
        ["shown", 0, ""],
        ["captured", 0, capture[:200], 1],
        ["captured", 0, capture[200:], 0],
    ]


def record_names(_):
    lines = [f"{owner}: {' '.join(sorted(names))}\n" for owner, names in public_names(inherited=False).items()]
    (FOLDER.parent / "names.txt").write_text("".join(sorted(lines)), "utf-8")


def record_conversation(folder):
    for binary in (True, False):
        with Server(folder, FOLDER) as server:
            talk = Talk(server, binary).play(client_messages())
            printed = server.out[1:]
        for side, parts in (("client", talk.said), ("server", talk.heard)):
            recording(side, binary).write_bytes(b"".join(part if binary else part.encode() + b"\n" for part in parts))
    (FOLDER / "printed.txt").write_text("".join(line + "\n" for line in printed), "utf-8")


def record_relay(folder):
    relay_1_1.RECORDING.write_bytes(b"".join(map(msgpack.packb, relay_1_1.tap_a_show(folder))))


def record_state(folder):
    """Uploads the files that the state folder has already, and sets the values that its test expects."""
    kept, state = test_operation.HERE / "state", folder / "state"
    with Server(folder, test_operation.HERE, "--state", state, env={"SCENECAST_TOKEN": ""}) as server:
        headers = {"Authorization": "Bearer " + (state / "token").read_text().strip()}
        requests = [("PUT", f"media/{quote(file.name)}", file.read_bytes()) for file in kept.glob("media/files/*")]
        requests += [("PUT", f"controls/{name}", value) for name, value in test_operation.VALUES.items()]
        requests += [("POST", "events/store", None)]
        with WebSocketClient(server, secret=test_operation.BANNED_SECRET) as client:
            requests += [("POST", f"clients/{client.until('welcome')[0]['id']}/kick", test_operation.BAN)]
            for request in requests:
                answer = ask(server, *request, headers=headers)
                assert answer.status < 300, answer.body
            client.wait_closed()
    shutil.rmtree(kept)
    shutil.copytree(state, kept)


PINS = {"names": record_names, "conversation": record_conversation, "relay": record_relay, "state": record_state}

if __name__ == "__main__":
    for pin in sys.argv[1:] or PINS:
        with tempfile.TemporaryDirectory() as scratch:
            PINS[pin](Path(scratch))
        print(f"  pin  {pin}")
