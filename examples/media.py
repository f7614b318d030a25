#!/usr/bin/env python3
"""Makes the video of examples/wall and the sounds of pong and quiz. It needs ffmpeg, Pillow and NumPy."""

import subprocess
import wave
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
SAMPLE_RATE = 22050


def water() -> None:
    """Lets light play over the still water. Every wave makes whole turns, so the last frame leads into the first."""
    width, height, frames = 976, 368, 144
    still = np.array(Image.open(HERE / "wall/water.jpg").resize((width, height)), float)
    y, x = np.mgrid[:height, :width] / 20
    command = (f"ffmpeg -y -v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r 24 -i - "
               "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -crf 27 -g 48 -movflags +faststart")
    with subprocess.Popen([*command.split(), HERE / "wall/water.mp4"], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for t in np.linspace(0, 2 * np.pi, frames, endpoint=False):
            u, v = x + 0.9 * np.sin(0.8 * y + 0.3 * x + t), 1.7 * y + 0.9 * np.sin(0.63 * x - t)
            ripple = np.sin(u + t) + np.sin(v - t) + np.sin(0.71 * u + 0.53 * v + t)
            light = np.exp(-2.5 * ripple**2) * np.exp(-y / 5)
            ffmpeg.stdin.write(np.clip(still + light[..., None] * (34, 42, 30), 0, 255).astype(np.uint8).tobytes())


def notes(name: str, seconds: float, *pitches: float) -> None:
    """Writes plucked notes that each last so many seconds."""
    t = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    envelope = np.minimum(t / 0.002, 1) * (1 - t / seconds) ** 2
    samples = np.concatenate([np.tanh(2 * np.sin(2 * np.pi * pitch * t)) * envelope for pitch in pitches])
    with wave.open(str(HERE / name), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((12000 * samples).astype("<i2").tobytes())


if __name__ == "__main__":
    water()
    notes("pong/paddle.wav", 0.09, 494)
    notes("pong/wall.wav", 0.07, 247)
    notes("pong/point.wav", 0.11, 523, 659, 784)
    notes("quiz/fanfare.wav", 0.15, 392, 523, 659, 784, 784, 659, 784, 1047)
