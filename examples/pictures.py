#!/usr/bin/env python3
"""Draws the pictures of examples/demo, wall and gallery. It needs Pillow and NumPy; the examples do not."""

import json
import math
import wave
from pathlib import Path
from typing import Any, Sequence, Union

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter

HERE = Path(__file__).resolve().parent
FINE = 3  # drawn this many times as large and then reduced, for smooth edges
Point = tuple[float, float]
Field = NDArray[Any]  # a number, or a colour, for each pixel
Color = Union[str, Field]


def rgb(color: Color) -> Field:
    return np.array(ImageColor.getrgb(color), float) if isinstance(color, str) else color


def ramp(field: Field, low: float, high: float) -> Field:
    t = np.clip((field - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a: Color, b: Color, amount: Field) -> Field:
    return np.asarray(rgb(a) + (rgb(b) - rgb(a)) * amount[..., None])


class Canvas:
    """Paint is laid on through masks, which are fields from 0 to 1. y points down."""

    def __init__(self, width: int, height: int, fine: int = FINE) -> None:
        self.size, self.fine = (width, height), fine
        self.y, self.x = (np.mgrid[:height * fine, :width * fine] + 0.5) / fine
        self.pixels = np.zeros((*self.x.shape, 4))  # premultiplied

    def paint(self, mask: Field, color: Color) -> None:
        self.pixels *= 1 - mask[..., None]
        self.pixels[..., :3] += rgb(color) * mask[..., None]
        self.pixels[..., 3] += 255 * mask

    def distance(self, x: float, y: float) -> Field:
        return np.asarray(np.hypot(self.x - x, self.y - y))

    def disc(self, x: float, y: float, radius: float) -> Field:
        return ramp(self.distance(x, y), radius + 0.4, radius - 0.4)

    def shape(self, points: Sequence[Point]) -> Field:
        """Inside a smooth, closed curve near the points. A point given twice is a corner."""
        corners = np.array(points, float) * self.fine
        for _ in range(4):
            after = np.roll(corners, -1, 0)
            corners = np.stack([0.75 * corners + 0.25 * after, 0.25 * corners + 0.75 * after], 1).reshape(-1, 2)
        mask = Image.new("L", self.x.shape[::-1])
        ImageDraw.Draw(mask).polygon([tuple(corner) for corner in corners], 255)
        return np.array(mask) / 255

    def blur(self, mask: Field, radius: float) -> Field:
        image = Image.fromarray((mask * 255).astype(np.uint8))
        return np.array(image.filter(ImageFilter.GaussianBlur(radius * self.fine))) / 255

    def noise(self, grain: float, seed: int) -> Field:
        cells = [max(2, round(side / grain)) for side in self.size[::-1]]
        coarse = Image.fromarray(np.random.default_rng(seed).random(cells, np.float32))
        return np.array(coarse.resize(self.x.shape[::-1], Image.BICUBIC))

    def image(self, sway: Union[Field, float] = 0) -> Image.Image:
        """`sway` moves each pixel down by that much."""
        rows, columns = np.indices(self.x.shape)
        rows = np.clip(np.rint(rows - sway * self.fine).astype(int), 0, len(rows) - 1)
        data = np.clip(self.pixels[rows, columns], 0, 255).round().astype(np.uint8)
        return Image.frombytes("RGBa", self.x.shape[::-1], data.tobytes()).reduce(self.fine).convert("RGBA")


def save_sheet(path: Path, frames: dict[str, Image.Image], width: int) -> None:
    """Trims the frames and packs them in rows, as TexturePacker's JSON (Hash)."""
    atlas, entries = Image.new("RGBA", (width, 4096)), {}
    x = y = bottom = 2
    for name, frame in frames.items():
        box = frame.getchannel("A").getbbox()
        w, h = box[2] - box[0], box[3] - box[1]
        if x + w + 2 > width:
            x, y = 2, bottom + 4
        atlas.paste(frame.crop(box), (x, y))
        entries[name] = {"frame": {"x": x, "y": y, "w": w, "h": h}, "trimmed": True,
                         "spriteSourceSize": {"x": box[0], "y": box[1], "w": w, "h": h},
                         "sourceSize": {"w": frame.width, "h": frame.height}}
        x, bottom = x + w + 4, max(bottom, y + h)
    image = path.with_suffix(".webp")
    atlas.crop((0, 0, width, bottom + 2)).save(image, quality=88)
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    path.write_text(f'{{"frames": {{\n{lines}\n}}, "meta": {{"image": "{image.name}"}}}}\n')


def shadow(image: Image.Image, radius: float) -> Image.Image:
    dark = Image.new("RGBA", image.size, "#021a22")
    dark.putalpha(image.getchannel("A").filter(ImageFilter.GaussianBlur(radius)))
    return dark


def caustics(canvas: Canvas, gap: int, seed: int) -> Field:
    """The net of light that waves cast: bright where the two nearest of some points are equally far."""
    grain = gap * 0.7
    x, y = (axis + grain * 0.6 * canvas.noise(grain, seed + i) for i, axis in enumerate((canvas.x, canvas.y)))
    nearest = second = np.full(x.shape, np.inf)
    spots = np.mgrid[0:canvas.size[0] + 2 * gap:gap, 0:canvas.size[1] + 2 * gap:gap].reshape(2, -1).T
    for point in spots + np.random.default_rng(seed).uniform(-0.42, 0.42, spots.shape) * gap:
        distance = np.hypot(x - point[0], y - point[1])
        nearest, second = np.minimum(nearest, distance), np.minimum(second, np.maximum(nearest, distance))
    return np.asarray(np.exp((nearest - second) / 5) * ramp(canvas.noise(grain * 4, seed + 2), 0.1, 0.9))


# ---- The pond, from above.

def koi(base: str, patches: Sequence[tuple[str, int, float]]) -> Canvas:
    c = Canvas(240, 130)

    def both(points: Sequence[Point]) -> Field:
        half = c.shape([(x, 65 + y) for x, y in points])
        return np.maximum(half, half[::-1])

    for root, fin in ((178, [(186, 12), (186, 12), (182, 38), (158, 52), (150, 38), (168, 14)]),
                      (122, [(130, 10), (130, 10), (122, 28), (102, 33), (104, 22), (116, 10)]),
                      (72, [(80, -1), (80, -1), (58, 10), (36, 26), (12, 30), (12, 30), (24, 12), (38, -1), (38, -1)])):
        rays = np.sin(np.arctan2(abs(c.y - 65), root + 8 - c.x) * 46)
        c.paint(both(fin) * (0.9 + 0.08 * rays - 0.55 * ramp(c.distance(root, 65), 12, 62)), base)
    body = both([(226, -1), (226, -1), (225, 11), (198, 21), (156, 24), (108, 14), (62, 3), (62, -1), (62, -1)])
    c.paint(body, base)
    for color, seed, level in patches:
        blots = c.noise(24, seed) + 0.16 * c.noise(7, seed) - abs(c.y - 65) / 110
        c.paint(body * ramp(blots, level, level + 0.04), color)
    scales = np.sin((c.x + c.y) * 0.85) * np.sin((c.x - c.y) * 0.85) * ramp(c.x, 198, 180)
    c.paint(body * ramp(scales, 0.2, 1) * 0.1, "#ffffff")
    c.paint(body * ramp(c.blur(body, 5), 1, 0.3) * ramp(c.x, 60, 110) * 0.42, "#0c4a55")
    c.paint(c.blur(both([(170, 0), (140, 2), (100, 0)]), 1) * 0.45, "#ffffff")
    c.paint(np.maximum(c.disc(210, 52.5, 2.1), c.disc(210, 77.5, 2.1)), "#12242b")
    return c


def lily_pad() -> Image.Image:
    c = Canvas(220, 220)
    radius, angle = c.distance(110, 110), np.arctan2(c.y - 110, c.x - 110)
    edge = 90 + 2 * np.sin(angle * 5) + 1.2 * np.sin(angle * 9 + 1)
    leaf = ramp(radius - edge, 0.4, -0.4) * ramp(abs(angle) * radius - 0.0024 * radius ** 2, 0, 1)
    c.paint(leaf, mix("#8fcf72", "#3c9463", ramp(radius + 36 * c.noise(50, 4), 10, 125)))
    veins = ramp(abs(np.sin(angle * 7.5)) * radius / 7.5, 1.3, 0) * ramp(radius, 92, 20)
    c.paint(leaf * veins * 0.5, "#d3f0a5")
    c.paint(leaf * ramp(c.blur(leaf, 2), 0.95, 0.5) * 0.6, "#b9e38c")
    return c.image()


def lotus() -> Image.Image:
    c = Canvas(130, 130)
    for ring, (count, length, tip) in enumerate([(9, 58, "#ee6f9f"), (8, 46, "#f79abd"), (6, 31, "#ffc9dc")]):
        for i in range(count):
            turn = np.exp(2j * math.pi * (i + ring * 0.45) / count) * length
            outline = [turn * point for point in (0, 0.4 + 0.3j, 0.75 + 0.22j, 1, 1, 0.75 - 0.22j, 0.4 - 0.3j)]
            petal = c.shape([(65 + point.real, 65 + point.imag) for point in outline])
            c.paint(c.blur(petal, 2) * 0.35, "#7a2450")
            c.paint(petal, mix("#fff6f4", tip, ramp(c.distance(65, 65), length * 0.3, length)))
    c.paint(c.disc(65, 65, 9), mix("#ffe27a", "#f5a623", ramp(c.distance(65, 65), 2, 10)))
    return c.image()


def draw_pond(folder: Path) -> None:
    kinds = {"red": koi("#fff8ee", [("#f04a23", 3, 0.42)]),
             "gold": koi("#ffc94d", [("#ff9020", 8, 0.45)]),
             "calico": koi("#fff8ee", [("#ff7a2b", 12, 0.4), ("#1c2733", 5, 0.68)])}
    frames = {}
    for name, fish in kinds.items():
        for i in range(12):
            sway = np.sin(fish.x / 38 + i * math.tau / 12) * (1 + 15 * ((200 - fish.x) / 200) ** 2)
            frames[f"{name}/{i + 1}"] = fish.image(sway)
    save_sheet(folder / "koi.json", frames, 1340)
    kinds["red"].image().save(folder / "fish.png", optimize=True)
    shadow(kinds["red"].image(), 6).save(folder / "fish-shadow.png", optimize=True)
    pad = lily_pad()
    pad.save(folder / "pad.png", optimize=True)
    shadow(pad, 6).save(folder / "pad-shadow.png", optimize=True)
    lotus().save(folder / "lotus.png", optimize=True)

    c = Canvas(1280, 720, 1)
    c.paint(np.ones(c.x.shape), mix("#16858c", "#06303f", ramp(c.distance(720, 300) + 200 * c.noise(260, 1), 0, 950)))
    random = np.random.default_rng(2)
    for x, y, radius in random.random((170, 3)) * (1280, 720, 26) + (0, 0, 9):
        stone = ramp(np.hypot((c.x - x) / 1.25, c.y - y + (c.x - x) * random.uniform(-0.4, 0.4)) - radius, 3, -3)
        far = ramp(np.hypot((x - 680) / 1.6, y - 340), 170, 440)
        c.paint(np.pad(stone, (5, 0), "edge")[:-5, :-5] * far * 0.2, "#021a22")
        c.paint(stone * far * 0.3, mix("#2b8288", "#0a3a47", ramp(c.y - y + c.x - x, -2 * radius, 2 * radius)))
    c.image().convert("RGB").save(folder / "water.jpg", quality=92)
    c = Canvas(800, 480, 1)
    c.paint(c.blur(caustics(c, 62, 6), 1.2), "#c9fff0")
    c.image().save(folder / "light.webp", quality=70, alpha_quality=85)


# ---- The tank, from the side. What the scene tints is drawn in greys.

def reef_fish() -> Canvas:
    c = Canvas(300, 220)
    rays = np.sin(np.arctan2(c.y - 110, 130 - c.x) * 50)
    for fin in ([(104, 110), (70, 72), (18, 46), (24, 86), (44, 110), (24, 134), (18, 174), (70, 148)],
                [(226, 62), (196, 14), (134, 16), (104, 46), (118, 84)],
                [(190, 160), (164, 204), (122, 196), (112, 172), (124, 140)]):
        c.paint(c.shape(fin) * 0.92, mix("#b4b4b4", "#f4f4f4", ramp(c.distance(150, 110) + 6 * rays, 50, 135)))
    body = c.shape([(292, 116), (264, 58), (186, 34), (112, 74), (66, 110), (112, 146), (186, 184), (262, 166)])
    c.paint(body, mix("#ffffff", "#c4c4c4", ramp(c.y, 70, 185)))
    bands = np.sin((c.x + (c.y - 110) ** 2 / 330) / 7.4 + 0.5)
    c.paint(body * ramp(bands, 0.25, 0.4) * ramp(c.x + (c.y - 110) ** 2 / 330, 226, 222) * 0.24, "#303030")
    near_fin = c.shape([(212, 126), (212, 126), (184, 116), (160, 130), (176, 156), (200, 146)])
    c.paint(c.blur(near_fin, 3) * 0.3, "#303030")
    c.paint(near_fin, "#f8f8f8")
    smile = ramp(abs(c.distance(273, 112) - 20), 2, 1) * ramp(c.y - (273 - c.x) * 0.5, 118, 119)
    c.paint(body * smile * 0.6, "#303030")
    return c


def eye() -> Image.Image:
    c = Canvas(40, 40)
    c.paint(c.disc(20, 20, 17), "#ffffff")
    c.paint(c.disc(23, 20, 10.5), "#10222e")
    c.paint(c.disc(26, 16, 3.6), "#ffffff")
    return c.image()


def kelp() -> Image.Image:
    c = Canvas(240, 900, 2)
    stem = 120 + 22 * np.sin(c.y / 120)
    for i, y in enumerate(range(874, 140, -52)):
        x, side = float(stem[y * c.fine, 0]), (-1) ** i * (0.55 + y / 1900)
        leaf = c.shape([(x, y), (x, y), (x + 62 * side, y - 18), (x + 92 * side, y - 84), (x + 84 * side, y - 140),
                        (x + 84 * side, y - 140), (x + 52 * side, y - 96), (x + 14 * side, y - 62)])
        c.paint(leaf, mix("#a8a8a8", "#ffffff", ramp(c.y, y + 10, y - 130)))
    c.paint(ramp(abs(c.x - stem) - c.y / 200, 2, 1) * ramp(c.y, 130, 150), "#b0b0b0")
    return c.image()


def coral() -> Image.Image:
    c, random = Canvas(520, 440, 2), np.random.default_rng(5)
    mask = Image.new("L", c.x.shape[::-1])
    pen = ImageDraw.Draw(mask)

    def branch(at: complex, angle: float, width: float, depth: int) -> None:
        bend = -angle * 0.004
        for _ in range(int(random.uniform(30, 55) + depth * 14)):
            at, angle = at + complex(math.sin(angle), -math.cos(angle)), angle + bend
            pen.ellipse([2 * n for n in (at.real - width, at.imag - width, at.real + width, at.imag + width)], 255)
        for side in (-1, 1) if depth else ():
            fork = random.uniform(0.9, 1.1) * (0.62 if depth == 4 else 0.44)
            branch(at, angle + side * fork, width * 0.72, depth - 1)

    branch(260 + 450j, 0, 22, 4)
    c.paint(np.array(mask) / 255 * (c.y < 420), mix("#8c8c8c", "#ffffff", ramp(c.distance(260, 440), 40, 380)))
    for x, width, height in ((310, 60, 62), (236, 86, 92), (170, 40, 42)):
        rock = c.shape([(x - width, 438), (x - width, 438 - height / 2), (x, 438 - height),
                        (x + width, 438 - height / 2), (x + width, 438)])
        c.paint(rock, mix("#a0a0a0", "#5a5a5a", ramp(c.y, 438 - height, 450)))
    return c.image()


def bubble() -> Image.Image:
    c = Canvas(64, 64)
    c.paint(c.disc(32, 32, 30) * (0.08 + 0.6 * ramp(c.distance(32, 32), 20, 31)), "#e6ffff")
    c.paint(c.disc(22, 20, 5) * 0.9, "#ffffff")
    return c.image()


def draw_tank(folder: Path) -> None:
    fish = reef_fish()
    frames = {f"swim/{i + 1}": fish.image(np.sin(fish.x / 60 + i * math.tau / 10) * 16 * ramp(fish.x, 190, 0))
              for i in range(10)}
    frames.update(eye=eye(), bubble=bubble(), coral=coral(), kelp=kelp())
    save_sheet(folder / "tank.json", frames, 1400)

    c = Canvas(1460, 550, 1)
    water = mix("#2cc3d4", "#0b5f9b", ramp(np.hypot((c.x - 730) / 2.4, c.y + 60), 0, 470))
    c.paint(np.ones(c.x.shape), mix(water, "#072b5c", ramp(c.y, 200, 640)))
    for seed, (top, haze) in enumerate([(300, 0.2), (380, 0.3)]):
        ridge = top + 130 * c.noise(150, seed)[0] + 22 * c.noise(30, seed)[0] - 90 * (abs(c.x - 730) / 730) ** 2
        c.paint(ramp(c.y - ridge, -2, 2) * haze, "#062752")
    c.image().convert("RGB").save(folder / "water.jpg", quality=94)

    c = Canvas(2920, 220, 1)
    for seed, (top, light, dark) in enumerate([(10, "#2a7397", "#124577"), (90, "#7fb3b2", "#2b628b")]):
        depth = c.y - top - 70 * c.noise(330, seed + 7)[0]
        c.paint(ramp(depth, -1, 1), mix(light, dark, ramp(depth, -30, 120)))
    c.image().save(folder / "sand.webp", quality=92)

    c = Canvas(128, 512, 1)
    c.paint(ramp(abs(c.x - 64) / (20 + c.y / 12), 1, 0) * ramp(c.y, 512, 0), "#e2fffb")
    c.image().save(folder / "ray.webp", quality=90)


def draw_chomper(folder: Path) -> None:
    """White, to take any tint, and unlike its mirror images, to show the flips."""
    for frame, gape in enumerate([0.6, 0.35, 0.05, 0.85], 1):
        c = Canvas(96, 96)
        body = (np.hypot(c.x - 48, c.y - 48) < 46) & (abs(np.arctan2(c.y - 48, c.x - 42)) > gape)
        c.paint(body * (np.hypot(c.x - 46, c.y - 22) > 7.5) * 1.0, "#fff")
        c.image().save(folder / f"chomp{frame}.png", optimize=True)


def draw_gallery(folder: Path) -> None:
    """Draws a landscape to mask, a speech bubble to slice, and pixel art to enlarge. It also makes a pop."""
    c = Canvas(320, 180)
    c.paint(np.ones_like(c.x), mix("#4a3b8f", "#ffab6b", ramp(c.y, -20, 130)))
    c.paint((np.hypot(c.x - 176, c.y - 84) < 26) * 1.0, "#fff1c2")
    for top, period, color in (108, 31, "#8a4a7d"), (132, 47, "#4d2f63"), (156, 23, "#261c40"):
        c.paint((c.y > top + 13 * np.sin(c.x / period + top)) * 1.0, color)
    c.image().convert("RGB").save(folder / "dusk.png", optimize=True)

    c = Canvas(56, 52)
    outside = np.hypot(np.maximum(abs(c.x - 28) - 13, 0), np.maximum(abs(c.y - 21) - 6, 0)) - 14
    outside = np.minimum(outside, np.maximum(np.maximum(14 - c.x, 30 - c.y), (c.x + c.y - 65) * 0.7))
    c.paint((outside < 0) * 1.0, mix("#eef4fb", "#4fc3f7", ramp(outside, -3.2, -2.8)))
    c.image().save(folder / "bubble.png", optimize=True)

    half = ["..#...", "...#..", "..####", ".##.##", "######", "#.####", "#.#...", "...##."]
    lit = np.array([[cell == "#" for cell in row + row[-2::-1]] for row in half])
    Image.fromarray(np.dstack([lit * 0 + 255, lit * 255]).astype("uint8")).save(folder / "invader.png", optimize=True)

    time = np.arange(2400) / 24000
    pop = np.sin(2 * math.pi * (400 + 3000 * time) * time) * ramp(time, 0, 0.004) * ramp(time, 0.1, 0)
    with wave.open(str(folder / "pop.wav"), "wb") as sound:
        sound.setparams((1, 2, 24000, 0, "NONE", ""))
        sound.writeframes((pop * 24000).astype("<i2").tobytes())


if __name__ == "__main__":
    draw_pond(HERE / "demo")
    draw_tank(HERE / "wall")
    draw_chomper(HERE / "gallery")
    draw_gallery(HERE / "gallery")
