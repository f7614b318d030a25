#!/usr/bin/env python3
"""Draws the teams' mascots. It needs Pillow; the example does not."""

from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageOps

SIDE, FINE = 760, 3  # drawn larger and then reduced, for smooth edges
INK = "#1d1633"
# A colour, and then an ellipse (x, y, two radii) or a polygon's corners. The picture runs from -100 to 100, y down.
# Only the right half is kept, and mirrored.
Shape = tuple[str, tuple[float, ...]]
MASCOTS: dict[str, tuple[str, list[Shape]]] = {
    "owl": ("#9d7bff", [
        ("#4a3591", (0, 90, 66, 70)), ("#e9defc", (0, 104, 40, 54)), ("#5d44b0", (18, -48, 64, -70, 58, -14)),
        ("#5d44b0", (0, 0, 66, 56)), ("#e9defc", (27, -2, 31, 31)), ("#ffc933", (27, -2, 19, 19)),
        (INK, (27, -2, 12, 12)), ("#ffffff", (31, -7, 4, 4)), ("#ff8a4c", (0, 8, 10, 17, 0, 38))]),
    "fox": ("#ffd2a6", [
        ("#d9581e", (0, 104, 54, 60)), ("#fff6ea", (0, 100, 24, 44)), ("#d9581e", (12, -36, 60, -76, 62, -4)),
        (INK, (30, -32, 53, -57, 54, -18)), ("#f4742f", (0, 0, 62, 46)), ("#f4742f", (0, 0, 56, -16, 76, 18, 0, 62)),
        ("#fff6ea", (0, 52, 18, 18, 76, 18, 0, 63)), (INK, (26, 2, 6, 8)), ("#ffffff", (28, -1, 2, 2)),
        (INK, (0, 54, 10, 8))]),
    "bear": ("#4cc9ff", [
        ("#d5e6f5", (0, 104, 74, 62)), ("#f5faff", (46, -46, 19, 19)), ("#b7cde3", (46, -46, 10, 10)),
        ("#f5faff", (0, 4, 63, 59)), ("#d5e6f5", (0, 28, 28, 24)), (INK, (25, -6, 6, 7)), ("#ffffff", (27, -8, 2, 2)),
        (INK, (0, 18, 13, 9)), (INK, (0, 20, 1.5, 20, 1.5, 36, 11, 39, 10, 42, 0, 39))]),
    "frog": ("#c4f7d8", [
        ("#1f9d5f", (0, 104, 58, 62)), ("#fbf7c6", (0, 108, 34, 46)), ("#35c47c", (0, 14, 72, 48)),
        (INK, (0, 22, 48, 22)), ("#35c47c", (0, 14, 54, 22)), ("#35c47c", (38, -32, 27, 27)),
        ("#ff5f45", (38, -33, 19, 19)), (INK, (38, -33, 8, 15)), ("#ffffff", (44, -40, 4, 4)), (INK, (7, 4, 2, 3))]),
}


def draw(background: str, shapes: list[Shape]) -> Image.Image:
    side = SIDE * FINE
    picture = Image.new("RGBA", (side, side), background)
    pen = ImageDraw.Draw(picture)
    for color, numbers in shapes:
        if len(numbers) == 4:
            x, y, across, down = numbers
            pen.ellipse([(n + 100) * side / 200 for n in (x - across, y - down, x + across, y + down)], color)
        else:
            pen.polygon([(n + 100) * side / 200 for n in numbers], color)
    picture.paste(ImageOps.mirror(picture.crop((side // 2, 0, side, side))))
    disc = Image.new("L", picture.size)
    ImageDraw.Draw(disc).ellipse((FINE, FINE, side - FINE, side - FINE), 255)
    picture.putalpha(ImageChops.multiply(picture.getchannel("A"), disc))
    return picture.reduce(FINE)


if __name__ == "__main__":
    for name, mascot in MASCOTS.items():
        draw(*mascot).save(Path(__file__).with_name(f"{name}.png"), optimize=True)
