"""scenecast-view --screenshot, against the real server and with no display."""

import socket

import numpy
import pytest
from PIL import Image

from desktop import centre_of, screenshot, view

HEAD = 'local sc = require "scenecast"\n'


def noise(width, height, seed=1):
    return numpy.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=numpy.uint8)


def test_six_screens_stitched_with_their_bezels_match_the_whole_stage(serve, tmp_path):
    Image.fromarray(noise(40, 30)).resize((240, 180), Image.BICUBIC).save(tmp_path / "fish.png")
    server = serve(HEAD + """
        sc.wall { columns = 3, rows = 2, panel_width = 320, panel_height = 180, bezel = 14 }
        sc.stage.background = "#123"
        sc.stage:add(sc.sprite { image = "fish.png", x = 327, y = 187, rotation = 33, scale = 1.2 })
        sc.stage:add(sc.circle { x = 660, y = 190, radius = 90, stroke = 7, color = "#f80", opacity = 180 })
        sc.stage:add(sc.label { text = "Across the seam", font_size = 48, x = 650.3, y = 320 })
        sc.stage:add(sc.label { text = "and turned", font_size = 40, x = 700, y = 150, rotation = -20 })
    """)
    whole = screenshot(server.url)
    assert whole.shape == (2 * 180 + 14, 3 * 320 + 2 * 14, 3)
    for row in range(2):
        for column in range(3):
            panel = screenshot(server.url, "--screen", f"r{row + 1}c{column + 1}", "--size", "320x180")
            assert len(numpy.unique(panel)) > 100, "the panel is nearly empty"
            assert abs(panel - whole[row * 194:, column * 334:][:180, :320]).max() <= 2


def test_f20_a_picture_larger_than_the_largest_texture_is_drawn_whole(serve, tmp_path):
    picture = noise(146, 55).repeat(40, axis=0).repeat(40, axis=1)
    Image.fromarray(picture).save(tmp_path / "wide.png", compress_level=1)
    server = serve(HEAD + """
        sc.stage:set { width = 5840, height = 2200 }
        sc.stage:add(sc.sprite { image = "wide.png", x = 2920, y = 1100 })
    """)
    assert numpy.array_equal(screenshot(server.url, "--max-texture", 2048), picture)


def test_every_kind_of_image_file_draws_its_colours(serve, tmp_path):
    rgba = Image.new("RGBA", (16, 16), (200, 100, 50, 128))
    keyed = Image.new("P", (16, 16), 1)
    keyed.putpalette([9, 9, 9, 255, 0, 0])
    files = {  # each with what it looks like over blue
        "alpha.png": (rgba, {}, (100, 50, 152)),
        "grey.png": (Image.new("L", (16, 16), 90), {}, (90, 90, 90)),
        "grey-alpha.png": (Image.new("LA", (16, 16), (200, 128)), {}, (100, 100, 227)),
        "deep.png": (Image.new("I;16", (16, 16), 0x8080), {}, (128, 128, 128)),
        "one-bit.png": (Image.new("1", (16, 16), 1), {}, (255, 255, 255)),
        "palette.png": (keyed, {}, (255, 0, 0)),
        "palette-key.png": (keyed, {"transparency": 1}, (0, 0, 255)),
        "palette-alpha.png": (keyed, {"transparency": b"\xff\x80"}, (128, 0, 127)),
        "rgb-key.png": (rgba.convert("RGB"), {"transparency": (200, 100, 50)}, (0, 0, 255)),
        "plain.jpg": (rgba.convert("RGB"), {}, (200, 100, 50)),
        "progressive.jpg": (rgba.convert("RGB"), {"progressive": True}, (200, 100, 50)),
        "grey.jpg": (Image.new("L", (16, 16), 90), {}, (90, 90, 90)),
        "lossy.webp": (rgba.convert("RGB"), {}, (200, 100, 50)),
        "lossless.webp": (rgba, {"lossless": True}, (100, 50, 152)),
        "lossy-alpha.webp": (rgba, {}, (100, 50, 152)),
    }
    scene = HEAD + f'sc.stage:set {{ width = {16 * len(files)}, height = 16, background = "#00f" }}\n'
    for index, (name, (image, options, _)) in enumerate(files.items()):
        image.save(tmp_path / name, **options)
        scene += f'sc.stage:add(sc.sprite {{ image = "{name}", x = {16 * index + 8}, y = 8 }})\n'
    drawn = screenshot(serve(scene).url)[8, 8::16]
    for pixel, (name, (_, _, expected)) in zip(drawn, files.items()):
        assert pixel.tolist() == pytest.approx(expected, abs=3), name


def test_f15_rotation_letterbox_overlay_and_transparency(serve):
    server = serve(HEAD + """
        sc.stage:set { width = 200, height = 100, background = "#00f" }
        sc.stage:add(sc.rect { x = 20, y = 80, width = 20, height = 20, color = "#f00" })
        sc.stage:add(sc.rect { x = 150, y = 50, width = 20, height = 20, color = "#fff", opacity = 102 })
        sc.screen("portrait", { rotate = 90 })
        sc.screen("stream", { transparent = true })
        sc.on("join", function(client)
          if not client.params.pad then return end
          client.overlay:add(sc.rect { x = 36, y = 36, width = 72, height = 72, color = "#0f0" })
        end)
    """)
    upright = screenshot(server.url + "?pad=1", "--size", "200x200")
    assert centre_of(upright, (255, 0, 0)) == (19.5, 69.5)
    assert centre_of(upright, (0, 255, 0)) == (9.5, 189.5), "the overlay covers the bars too"
    assert not upright[:50].any() and upright[50, 100].tolist() == [0, 0, 255]
    for turns in (1, 2, 3):
        turned = screenshot(server.url + "?pad=1", "--size", "200x200", "--rotate", 90 * turns)
        assert numpy.array_equal(turned, numpy.rot90(upright, -turns))
    assert numpy.array_equal(screenshot(server.url, "--screen", "portrait"), numpy.rot90(upright[50:150], -1))
    keyed = screenshot(server.url, "--screen", "stream")
    assert keyed[20, 20].tolist() == [255, 0, 0, 255]
    assert keyed[50, 150].tolist() == [255, 255, 255, 102]
    assert keyed[90, 90].tolist() == [0, 0, 0, 0]


def test_a_client_that_is_only_a_pad_has_its_overlay_as_its_picture(serve):
    server = serve(HEAD + """
        sc.on("join", function(client)
          client:watch(nil)
          client.overlay:add(sc.rect { x = 50, y = 50, width = 100, height = 100, color = "#0f0" })
        end)
    """)
    pad = screenshot(server.url)
    assert min(pad.shape[:2]) == 720 and centre_of(pad, (0, 255, 0)) == (49.5, len(pad) - 50.5)


def test_a_screenshot_that_gets_no_scene_fails_and_says_why(serve, tmp_path):
    server = serve(None, "--join-key", "sesame")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for arguments, words in [
            ([f"127.0.0.1:{unheard.getsockname()[1]}", "--timeout", 0.3], "within 0.3 s"),
            ([server.url, "--key", "wrong"], "key"),
            ([server.url, "--key", "sesame", "--screen", "lobby"], "lobby"),
        ]:
            result = view(*arguments, "--screenshot", tmp_path / "shot.png")
            assert result.returncode == 1 and "no scene from" in result.stderr
            assert words in result.stderr.splitlines()[-1]
    assert not (tmp_path / "shot.png").exists()
    result = view(server.url, "--key", "sesame", "--size", "8x8", "--screenshot", tmp_path / "nowhere" / "shot.png")
    assert result.returncode == 1 and "nowhere/shot.png: No such file" in result.stderr


@pytest.mark.parametrize("flag, value", [("--size", "1280"), ("--size", "0x5"), ("--size", "99999999999x1"),
                                         ("--position", "3;4"), ("--rotate", "45"), ("--max-texture", "8")])
def test_a_wrong_value_is_named(flag, value):
    result = view("127.0.0.1:1", flag, value)
    assert result.returncode == 2 and flag in result.stderr and value in result.stderr


def test_an_overlay_does_not_pass_for_a_screen_that_is_not_declared(serve, tmp_path):
    server = serve("""local sc = require "scenecast"
        sc.on("join", function(client) client.overlay:add(sc.label { text = "Hello" }) end)""")
    result = view(server.url + "?screen=hall", "--screenshot", tmp_path / "shot.png")
    assert result.returncode == 1 and 'no screen named "hall"' in result.stderr, result.stderr
    assert not (tmp_path / "shot.png").exists()
