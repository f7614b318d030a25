"""Makes clips whose frames carry their own numbers, and reads what viewers show and play."""

import fcntl
import json
import os
import struct
import subprocess
import threading
import time
import wave

import numpy

from api_client import ask
from harness import run

RATE = 48000
BITS = 8
FULL = "x = 960, y = 540, width = 1920, height = 1080"
CLICKS = """local sc = require "scenecast"
    local click = sc.actions.sound "click.wav"
    sc.every(0.5, function() sc.stage:run(click) end)"""
# The delay grows by 40 ms at every fourth click, so one gap in four is that much longer.
LENGTHENING_DELAY = """
    local screen = sc.screen("hall", {})
    sc.every(2, function() screen.audio_delay = math.min(screen.audio_delay + 0.04, 2) end)"""


def scene(settings, rest=""):
    return f"""local sc = require "scenecast"
        local video = sc.stage:add(sc.video {{ name = "clip", {FULL}, {settings} }})
        sc.on_event("set", function(settings) video:set(settings) end)
        {rest}"""


def change(server, **settings):
    assert ask(server, "POST", "events/set", settings).status < 300


def ffmpeg(*words):
    result = run("ffmpeg", "-y", "-v", "error", *words)
    assert result.returncode == 0, result.stderr


def numbered_clip(path, frames=60, *flags):
    """Writes a clip of 30 frames a second. Each frame's eight bars show its number, lowest bit first."""
    bits = (numpy.arange(frames)[:, None] >> numpy.arange(BITS)) & 1
    pictures = numpy.repeat(numpy.repeat((255 * bits).astype(numpy.uint8)[:, None], 40, axis=2), 180, axis=1)
    subprocess.run(["ffmpeg", "-y", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray", "-s", "320x180", "-r", "30",
                    "-i", "-", "-pix_fmt", "yuv420p", "-g", "15", *flags, path], input=pictures.tobytes(), check=True)


def pad(path, size):
    """Makes an MP4 file larger, with a box that players skip."""
    with open(path, "ab") as file:
        file.write(struct.pack(">I4s", size, b"free") + bytes(size - 8))


def damage(path, first, last, stream="v"):
    """Writes zeros over a file from the start of one packet to the end of another, as a failing disk would."""
    probe = run("ffprobe", "-v", "error", "-select_streams", stream, "-show_entries", "packet=pos,size", "-of", "json",
                path)
    packets = json.loads(probe.stdout)["packets"]
    start, end = int(packets[first]["pos"]), int(packets[last]["pos"]) + int(packets[last]["size"])
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(bytes(end - start))


def frame_number(pixels):
    """Reads the number from a picture that a numbered clip fills."""
    row = numpy.asarray(pixels)[len(pixels) * 3 // 4]
    return sum(int(row[len(row) * (2 * bit + 1) // (2 * BITS)][1] > 127) << bit for bit in range(BITS))


def click(path):
    """Writes a WAV file that is loud from its first sample, for 20 ms."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((16000 * numpy.cos(numpy.arange(RATE // 50) / 8)).astype("<i2").tobytes())


def is_regular(onsets):
    return len(onsets) >= 5 and abs(numpy.diff(onsets[-5:]) - 0.5).max() <= 0.005


def has_gap(onsets, seconds):
    return any(abs(numpy.diff(onsets) - seconds) <= 0.005)


class Loudspeaker:
    """Stands for a sound card: SDL's disk driver writes to a pipe, which this reads at the pace of real time."""

    def __init__(self, folder):
        path = folder / "loudspeaker"
        os.mkfifo(path)
        self.env = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": str(path), "SDL_DISKAUDIODELAY": "0"}
        self.heard = bytearray()
        # The pipe is made small before the viewer starts, since that fails once it holds more.
        descriptor = os.open(path, os.O_RDWR)
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 4096)
        threading.Thread(target=self.listen, args=(descriptor,), daemon=True).start()

    def listen(self, descriptor):
        with open(descriptor, "rb", buffering=0) as pipe:
            start = None
            while samples := pipe.read(4096):
                start = start or time.monotonic()
                self.heard += samples
                time.sleep(max(0, start + len(self.heard) / 8 / RATE - time.monotonic()))

    def samples(self):
        """Returns the left channel."""
        return numpy.frombuffer(bytes(self.heard[:len(self.heard) // 8 * 8]), "<f4")[::2]

    def onsets(self):
        """Returns the seconds at which a sound starts after silence."""
        loud = numpy.flatnonzero(abs(self.samples()) > 0.05)
        return loud[numpy.diff(loud, prepend=-RATE) > RATE // 10] / RATE
