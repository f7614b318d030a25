#!/usr/bin/env python3
"""Makes the kiosk's made-up collection: its photos, its spreadsheet and the attract video. It needs ffmpeg."""

import csv
import random
import subprocess
from pathlib import Path

import numpy
from numpy.typing import NDArray
from PIL import Image, ImageFilter

HERE = Path(__file__).parent
SIZE = 720
Color = tuple[int, int, int]

# Each form is its height and its radii from the rim down to the foot, as fractions of the photo.
FORMS = {
    "bowl": (0.34, [0.34, 0.33, 0.31, 0.27, 0.21, 0.12, 0.12]),
    "bottle": (0.76, [0.06, 0.035, 0.035, 0.04, 0.09, 0.18, 0.21, 0.18, 0.11]),
    "jar": (0.58, [0.13, 0.13, 0.25, 0.29, 0.29, 0.26, 0.2, 0.14]),
    "vase": (0.74, [0.07, 0.06, 0.2, 0.22, 0.2, 0.17, 0.14, 0.115, 0.125]),
    "beaker": (0.52, [0.2, 0.17, 0.15, 0.15, 0.16, 0.15, 0.12]),
    "gourd": (0.76, [0.04, 0.04, 0.11, 0.125, 0.07, 0.16, 0.21, 0.2, 0.11]),
}
# Each glaze is its colour where it is thin and where it is thick, and its gloss.
GLAZES: dict[str, tuple[Color, Color, float]] = {
    "celadon": ((186, 212, 190), (96, 152, 132), 0.7),
    "tenmoku": ((168, 96, 44), (44, 26, 22), 0.9),
    "cobalt": ((150, 176, 226), (22, 44, 140), 0.8),
    "copper": ((226, 190, 180), (140, 18, 34), 0.9),
    "ash": ((222, 206, 160), (128, 126, 72), 0.4),
    "unglazed": ((214, 132, 88), (176, 92, 56), 0.05),
}


def coordinates() -> list[NDArray[numpy.float64]]:
    """Returns each pixel's x from the middle and y from the top, as fractions of the photo."""
    return list(numpy.meshgrid(numpy.linspace(-0.5, 0.5, SIZE), numpy.linspace(0, 1, SIZE)))


def backdrop(shadow_radius: float, foot: float) -> NDArray[numpy.float64]:
    x, y = coordinates()
    light = 0.35 + 0.65 * numpy.exp(-(x * x + (y - 0.55) ** 2) * 5)
    shadow = 1 - 0.75 * numpy.exp(-((x - 0.03) / (1.5 * shadow_radius)) ** 4 - ((y - foot) / 0.03) ** 2)
    return numpy.asarray((light * shadow)[..., None] * numpy.array([92, 88, 86]))


def photograph(form: str, glaze: str) -> Image.Image:
    """Shades the form as a surface of revolution that is lit from the upper left."""
    (height, radii), (thin, thick, gloss) = FORMS[form], GLAZES[glaze]
    x, y = coordinates()
    top = 0.52 - height / 2
    outline = numpy.interp((y[:, 0] - top) / height, numpy.linspace(0, 1, len(radii)), radii)
    window = numpy.hanning(int(1.3 * SIZE * height / len(radii)))
    outline = numpy.convolve(outline, window / window.sum(), "same")
    radius, slope = outline[:, None] + 1e-6, numpy.gradient(outline)[:, None] * SIZE
    across = numpy.clip(x / radius, -1, 1)
    towards = numpy.sqrt(1 - across ** 2)
    down = (y - top - 0.1 * radius * towards) / height
    normal = numpy.stack([across, slope + 0 * across, towards], -1) / numpy.sqrt(1 + slope ** 2)[..., None]

    noise = numpy.random.default_rng(len(form + glaze)).integers(0, 256, (5, 60), dtype=numpy.uint8)
    runs = numpy.asarray(Image.fromarray(noise).resize((SIZE, SIZE), Image.Resampling.BICUBIC)) / 255
    thickness = numpy.clip(0.2 + 2.2 * down - 0.55 * runs + 0.04 * numpy.sin(down * 110), 0, 1)[..., None]
    color = numpy.where((down > 0.93 + 0.03 * runs)[..., None], numpy.array([190, 150, 116]),
                        numpy.array(thin) * (1 - thickness) + numpy.array(thick) * thickness)
    diffuse = 0.3 + 0.85 * numpy.clip(normal @ numpy.array([-0.5, 0.45, 0.74]), 0, 1)
    highlight = 235 * gloss * numpy.clip(normal @ numpy.array([-0.33, 0.2, 0.9225]), 0, 1) ** 70
    body = (abs(x) < radius) & (down >= 0) & (down <= 1)
    pixels = numpy.where(body[..., None], color * diffuse[..., None] + highlight[..., None],
                         backdrop(radii[-1], top + height))
    rim = numpy.interp(top, y[:, 0], outline)
    for inset, shade in ((0, 1.05), (0.008, 0.4)):
        pixels[(x / (rim - inset)) ** 2 + ((y - top) / (0.1 * rim - inset / 4)) ** 2 < 1] = numpy.array(thin) * shade
    return Image.fromarray(pixels.clip(0, 255).astype(numpy.uint8)).filter(ImageFilter.GaussianBlur(0.8))


def write_spreadsheet() -> None:
    chance = random.Random(1)
    with open(HERE / "objects.csv", "w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, delimiter=";")
        table.writerows([["A made-up collection"], [], ["Number", "Form", "Glaze", "Height", "Room", "Photo"]])
        for index in range(300):
            form, glaze = list(FORMS)[(index + index // 36) % 6], list(GLAZES)[(index + index // 6) % 6]
            height = round(FORMS[form][0] * chance.uniform(28, 52))
            table.writerow([f"C{index + 101}", form, glaze, height, chance.randint(1, 4), f"{form}-{glaze}.webp"])


def write_video(photos: list[Image.Image]) -> None:
    """The video pans along a shelf of photos by exactly the shelf's length, so it loops without a jump."""
    side, frame_width, step = 360, 1920, 4
    shelf = numpy.hstack([numpy.asarray(photo.resize((side, side))) for photo in photos])
    frames = b"".join(numpy.roll(shelf, -shift, 1)[:, :frame_width].tobytes()
                      for shift in range(0, shelf.shape[1], step))
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{frame_width}x{side}",
                    "-r", "30", "-i", "-", "-pix_fmt", "yuv420p", "-crf", "30", "-g", "270", "-movflags", "+faststart",
                    str(HERE / "attract.mp4")], input=frames, check=True)


if __name__ == "__main__":
    all_photos = {(form, glaze): photograph(form, glaze) for form in FORMS for glaze in GLAZES}
    for (form_name, glaze_name), picture in all_photos.items():
        picture.save(HERE / "photos" / f"{form_name}-{glaze_name}.webp", quality=82)
    write_spreadsheet()
    write_video([all_photos[pair] for pair in zip(FORMS, GLAZES)])
