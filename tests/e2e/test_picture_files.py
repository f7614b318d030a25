"""Every scene under tests/files looks right in the SDL viewer and in a browser."""

import shutil

import numpy as np
import pytest

from browsers import BROWSERS
from desktop import screenshot
from harness import ROOT, wait_until

FILES = ROOT / "tests/files"
RED, BLUE = (255, 0, 0), (0, 0, 255)


def near(pixels, color, tolerance=3):
    return (abs(pixels - color) <= tolerance).all(axis=-1)


def span(mask):
    """Returns the first and last column, and the first and last row, that have a true pixel."""
    rows, columns = np.nonzero(mask)
    return (columns.min(), columns.max(), rows.min(), rows.max()) if len(rows) else None


def bar_width(shot):
    return round(shot[50, :, 0].sum() / 255 / 3)


def lean(shot):
    """Returns how far right the ink near the top of the bars is from that near their bottom."""
    upper, lower = (np.nonzero(shot[row, :, 0] > 128)[0] for row in (20, 70))
    return upper.mean() - lower.mean() if len(upper) and len(lower) else 0


def emoji_are_in_colour(shot):
    saturated = np.ptp(shot, axis=-1) > 60
    inked = np.append(shot.max(axis=(0, 2)) > 20, False)
    runs = np.split(np.arange(len(inked)), np.nonzero(np.diff(inked))[0] + 1)
    coloured = [run for run in runs if inked[run[0]] and saturated[:, run].sum() > 300]
    skin, flag = near(shot, (155, 100, 60), 25), near(shot, (0, 36, 125), 30)
    return len(coloured) == 3 and skin.sum() > 300 and flag.sum() > 300


# Each case has a folder, the size of its stage, changes to its scene, and a test of the picture.
CASES = {
    "profiles": ("icc-profile", (96, 32), {}, lambda shot: near(shot[16, 16::32], (220, 40, 40)).all()),
    "transparent grey": ("grey-trns-png", (96, 32), {}, lambda shot: (
        near(shot[16, 16::32], (136, 136, 136)).all() and near(shot[2, 2::32], (0, 96, 0)).all())),
    "mirrored": ("exif-mirrored", (128, 32), {}, lambda shot: (
        near(shot[16, 6::32], RED, 8).all() and near(shot[16, 26::32], BLUE, 8).all())),
    "no IEND": ("png-without-iend", (32, 32), {}, lambda shot: near(shot, RED).all()),
    "nearest": ("pixel-art", (128, 128), {"scale = 32": 'scale = 32, filter = "nearest"'}, lambda shot: (
        set(np.unique(shot)) == {0, 255} and shot.mean() == 127.5)),
    "padding": ("aseprite-inner-padding", (16, 16), {}, lambda shot: span(near(shot, RED)) == (4, 11, 4, 11)),
    "pivot and scale": ("sheet-pivot-scale", (128, 64), {
        '"pivot.json"': 'sc.sheet("pivot.json", { pivots = true })',
        '"half.json"': 'sc.sheet("half.json", { scale = true })',
    }, lambda shot: (span(shot[:, :64, 0] > 128), span(shot[:, 64:, 0] > 128)) == ((24, 39, 16, 31), (16, 47, 16, 47))),
    "regular": ("variable-font-thin", (200, 100), {}, lambda shot: bar_width(shot) == 11),
    "bold": ("variable-font-thin", (200, 100), {"bars.ttf": "bars.ttf Bold"}, lambda shot: bar_width(shot) == 20),
    "woff": ("variable-font-thin", (200, 100), {"bars.ttf": "bars.woff Bold"}, lambda shot: bar_width(shot) == 20),
    "woff2": ("variable-font-thin", (200, 100), {"bars.ttf": "bars.woff2"}, lambda shot: bar_width(shot) == 11),
    "layers": ("variable-font-thin", (200, 100), {'"bars.ttf"': '"layers.ttf"', "lll": "l"}, lambda shot: (
        near(shot[60, 80], BLUE) and near(shot[20, 120], RED))),
    "italic": ("variable-font-italic", (400, 100), {}, lambda shot: min(map(lean, np.hsplit(shot, 2))) > 8),
    "emoji": ("emoji-name", (640, 100), {}, emoji_are_in_colour),
    "emoji file": ("emoji-name", (640, 100), {
        "font_size = 64": 'font_size = 56, font = "emoji.ttf"',
        " \\u": "\\u{a0}\\u",
    }, emoji_are_in_colour),
}


@pytest.fixture(scope="module")
def browser():
    with BROWSERS["chromium"]() as chromium:
        yield chromium


def serve_case(serve, folder, name, changes=()):
    shutil.copytree(FILES / "fonts", folder, dirs_exist_ok=True)
    shutil.copytree(FILES / name, folder, dirs_exist_ok=True)
    (folder / "emoji.ttf").symlink_to("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf")
    scene = (folder / "main.lua").read_text()
    for old in changes:
        assert old in scene
        scene = scene.replace(old, changes[old])
    configuration = folder / "fonts.conf"
    return serve(scene, env={"FONTCONFIG_FILE": str(configuration)} if configuration.exists() else {})


@pytest.mark.parametrize("case", CASES)
def test_it_is_right_in_both_viewers(case, serve, tmp_path, browser):
    name, size, changes, is_right = CASES[case]
    server = serve_case(serve, tmp_path, name, changes)
    assert is_right(screenshot(server.url))
    browser.goto(server.url, *size)
    wait_until(lambda: is_right(np.array(browser.picture(), np.int16)[:, :, :3]), "the browser to show it")
    assert not server.complaints()


def test_unused_pivots_and_scales_are_logged_once_each(serve, tmp_path):
    server = serve_case(serve, tmp_path, "sheet-pivot-scale", {"x = 96, y = 32 })": """x = 96, y = 32 })
        sc.sprite { sheet = sc.sheet "pivot.json", fit = "cover" }
        sc.after(0, function() print "running" end)"""})
    server.wait_for("running")
    assert span(screenshot(server.url)[:, :, 0] > 128) == (24, 103, 24, 39)
    assert [("pivots = true" in line, "scale = true" in line) for line in server.complaints()] == [
        (True, False), (False, True)]


def test_flip_x_on_a_mirrored_photo_is_logged_once(serve, tmp_path):
    server = serve_case(serve, tmp_path, "exif-mirrored", {"\nend": """
        end
        local photos = { sc.sprite { image = "o2.jpg", flip_x = true }, sc.sprite { image = "o2.jpg" } }
        sc.after(0.05, function() photos[2].flip_x = true end)
        sc.after(0.1, function() print "running" end)"""})
    server.wait_for("running")
    server.wait_for("'o2.jpg' is stored mirrored")
    assert server.output().count("mirrored") == 1


def test_a_glyph_past_the_limit_is_a_box(serve, tmp_path):
    server = serve_case(serve, tmp_path, "variable-font-thin", {"bars.ttf": "dense.ttf"})
    server.wait_for("shows as a box; the limit is 16384")
    ink = screenshot(server.url)[:, 55:130, 0] > 128
    left, right, top, bottom = span(ink)
    assert ink[top + 1, left:right].all() and ink[top:bottom, left + 1].all() and not ink[50, left + 9:right - 9].any()
