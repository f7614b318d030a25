"""Formats, animated files, SVG, sc.load, renditions and tags, as docs/pictures.md and docs/content.md describe them."""

import hashlib
import io
import json
import os
import plistlib
import shutil
import signal
import struct

import numpy as np
import pytest
from PIL import Image, ImageSequence

from api_client import ask, metrics
from desktop import screenshot
from harness import ROOT, SERVER, run, scene_path, wait_until
from ws_client import WebSocketClient

HEAD = 'local sc = require "scenecast"; local A = sc.actions\n'
RED = (220, 40, 40)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" %s>%s</svg>'
DISC = SVG % ('viewBox="0 0 20 20"', '<circle cx="10" cy="10" r="9" fill="#fff"/>')


def play(folder, scene, ticks=1):
    result = run(SERVER, scene_path(folder, HEAD + scene), "--ticks", ticks)
    assert result.returncode == 0, result.stderr
    return result


def errors_of(folder, *names):
    lines = "".join(f'print(select(2, pcall(sc.sprite, {{ image = "{name}" }})))\n' for name in names)
    return dict(zip(names, play(folder, lines).stdout.splitlines()))


def pictures(server):
    """Returns the pictures of the stage's sprites, as a JSON client gets them."""
    with WebSocketClient(server) as client:
        return [node["content"]["pictures"] for node in client.until("key")[2]["nodes"] if node["kind"] == "sprite"]


def download(server, name):
    answer = ask(server, "GET", f"/assets/{name}")
    assert answer.status == 200, answer.body
    return Image.open(io.BytesIO(answer.body))


def photo(width, height, seed=0):
    noise = np.random.default_rng(seed).integers(0, 256, (height // 8, width // 8, 3), np.uint8)
    return Image.fromarray(noise).resize((width, height), Image.BILINEAR)


def blurred_share(shot):
    """Returns the share of a white disc's pixels that are neither inside it nor outside."""
    return ((shot[:, :, 0] > 30) & (shot[:, :, 0] < 225)).sum() / max((shot[:, :, 0] > 128).sum(), 1)


# ---- Formats


def write_formats(folder):
    red = Image.new("RGB", (64, 48), RED)
    for name in ("a.png", "a.gif", "a.tiff", "a.webp"):
        red.save(folder / name, lossless=True)
    for name in ("a.heic", "a.avif"):
        shutil.copy(ROOT / "tests/files/formats" / name, folder)
    (folder / "a.svg").write_text(SVG % ('width="64" height="48"', '<rect width="64" height="48" fill="#dc2828"/>'))
    return sorted(path.name for path in folder.glob("a.*"))


def test_every_format_is_served_as_plain_srgb(serve, tmp_path):
    names = write_formats(tmp_path)
    Image.new("CMYK", (64, 48), (0, 255, 255, 0)).save(tmp_path / "print.jpg")
    Image.new("I;16", (64, 48), 0x8888).save(tmp_path / "deep.png")
    colors = {**dict.fromkeys(names, RED), "print.jpg": (237, 28, 36), "deep.png": (136, 136, 136)}
    server = serve(HEAD + "".join(f'sc.stage:add(sc.sprite {{ image = "{name}" }})\n' for name in colors))
    for (name, color), [picture] in zip(colors.items(), pictures(server), strict=True):
        image = download(server, picture["asset"])
        assert image.format in ("PNG", "WEBP") and image.size == (64, 48) and "icc_profile" not in image.info
        # The red of print depends on the profile that libvips assumes for it.
        tolerance = 30 if name == "print.jpg" else 3
        assert abs(np.array(image.convert("RGB").getpixel((9, 9))) - color).max() <= tolerance, name


def test_half_of_any_file_is_refused_by_name(tmp_path):
    frames = [photo(64, 48, seed) for seed in range(4)]
    for name in ("b.gif", "b.webp", "b.png"):
        frames[0].save(tmp_path / name, save_all=True, append_images=frames[1:])
    names = [*write_formats(tmp_path), "b.gif", "b.webp", "b.png"]
    for name in names:
        data = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(data[:len(data) * 3 // 4])
    for name, error in errors_of(tmp_path, *names).items():
        assert f"'{name}'" in error and "still being copied" in error, error


def test_limits_are_checked_before_decoding(tmp_path):
    def gif(side, frames):
        frame = b",\0\0\0\0\1\0\1\0\0\2\2D\1\0"
        return b"GIF89a" + struct.pack("<HH", side, side) + b"\x80\0\0\0\0\0\xff\xff\xff" + frame * frames + b";"
    (tmp_path / "long.gif").write_bytes(gif(1, 4097))
    (tmp_path / "large.gif").write_bytes(gif(2000, 100))
    (tmp_path / "page.svg").write_text("<html><body/></html>")
    (tmp_path / "flat.svg").write_text(SVG % ('width="0" height="9"', ""))
    errors = errors_of(tmp_path, "long.gif", "large.gif", "page.svg", "flat.svg")
    assert "4097 frames; the limit is 4096" in errors["long.gif"]
    assert "100 frames of 2000 x 2000 pixels; the limit" in errors["large.gif"]
    assert "not an SVG image" in errors["page.svg"]
    assert "0 x 9 pixels" in errors["flat.svg"]


def test_an_svg_that_needs_too_much_memory_is_refused_and_the_next_is_drawn(tmp_path):
    # A filter keeps each named result, and each of these takes 16 MiB.
    floods = "".join(f'<feFlood flood-color="red" result="r{n}"/>' for n in range(200))
    body = f'<filter id="f">{floods}</filter><rect width="2048" height="2048" filter="url(#f)"/>'
    (tmp_path / "greedy.svg").write_text(SVG % ('width="2048" height="2048"', body))
    (tmp_path / "disc.svg").write_text(DISC)
    errors = errors_of(tmp_path, "greedy.svg", "disc.svg")
    assert "'greedy.svg': decoding it took more than the limit of 768 MiB of memory" in errors["greedy.svg"]
    assert errors["disc.svg"].startswith("sprite: 0x")


# ---- Animated files

FRAME_CHANGES = """
    local shown
    sc.on("tick", function() if sprite.frame ~= shown then shown = sprite.frame print(sc.tick, shown) end end)
"""


def frame_changes(result):
    return [tuple(map(int, line.split())) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_an_animated_file_plays_with_its_own_times(name, tmp_path):
    frames = [Image.new("RGB", (8, 8), color) for color in ("red", "lime", "blue")]
    frames[0].save(tmp_path / name, save_all=True, append_images=frames[1:], duration=[500, 100, 200], loop=0)
    changes = frame_changes(play(tmp_path, f'local sprite = sc.stage:add(sc.sprite {{ image = "{name}" }})'
                                 + FRAME_CHANGES, 90))
    assert [frame for _, frame in changes] == [0, 1, 2, 0, 1, 2]
    assert np.diff([tick for tick, _ in changes[1:]]).tolist() == [6, 12, 30, 6]


def test_an_animation_that_plays_once_stops_and_can_be_played_again(tmp_path):
    frames = [Image.new("RGB", (8, 8), color) for color in ("red", "blue")]
    frames[0].save(tmp_path / "a.png", save_all=True, append_images=frames[1:], duration=100, loop=1)
    changes = frame_changes(play(tmp_path, """local sprite = sc.stage:add(sc.sprite { image = "a.png" })
        sc.after(1, function() assert(not sprite.playing) sprite.playing = true end)""" + FRAME_CHANGES, 120))
    assert [frame for _, frame in changes] == [0, 1, 0, 1] and changes[2][0] >= 60


@pytest.mark.parametrize("disposal, blend", [(0, 0), (1, 0), (2, 0), (0, 1)])
def test_the_frames_of_an_apng_are_put_together(disposal, blend, serve, tmp_path):
    frames = [Image.new("RGBA", (16, 16), (0, 90, 0, 255)) for _ in range(3)]
    for i, frame in enumerate(frames):
        frame.paste((255, 80 * i, 0, 255), (4 * i, 2, 4 * i + 3, 9))
    frames[0].save(tmp_path / "a.png", save_all=True, append_images=frames[1:], disposal=disposal, blend=blend)
    server = serve(HEAD + 'sc.stage:add(sc.sprite { image = "a.png" })')
    wanted = [np.array(frame) for frame in ImageSequence.Iterator(Image.open(tmp_path / "a.png"))]
    for picture, pixels in zip(pictures(server)[0], wanted, strict=True):
        assert (np.array(download(server, picture["asset"])) == pixels).all()


# ---- SVG


def test_an_svg_has_a_raster_for_its_box_that_follows_the_box(serve, tmp_path):
    (tmp_path / "disc.svg").write_text(DISC, "utf-16")
    server = serve(HEAD + """
        local disc = sc.stage:add(sc.sprite { image = "disc.svg", width = 300, height = 300 })
        assert(sc.sprite { image = "disc.svg" }.width == 20)
        sc.on_event("grow", function() disc:set { width = 700, height = 700 } end)""")
    [[picture]] = pictures(server)
    assert download(server, picture["asset"]).size == (picture["width"], picture["height"]) == (300, 300)
    ask(server, "POST", "/api/v1/events/grow", "1")
    wait_until(lambda: pictures(server)[0][0]["width"] == 700, "a larger raster")


def test_an_svg_reads_only_the_scenes_folder(serve, tmp_path):
    folder = tmp_path / "show"
    (folder / "art").mkdir(parents=True)
    Image.new("RGB", (4, 4), "lime").save(folder / "in side.png")
    Image.new("RGB", (4, 4), "red").save(tmp_path / "outside.png")
    (folder / "art/link.png").symlink_to(tmp_path / "outside.png")
    (tmp_path / "outside.xml").write_text('<rect xmlns="http://www.w3.org/2000/svg" width="70" height="9" fill="red"/>')
    other = serve(None)
    links = ["../in%20side.png", "../../outside.png", "link.png", tmp_path / "outside.png",
             f"file://{tmp_path}/outside.png", f"{other.url}healthz"]
    images = "".join(f'<image x="{10 * i}" width="10" height="10" xlink:href="{url}"/>' for i, url in enumerate(links))
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{tmp_path}/outside.xml"><fallback/></include>'
    (folder / "art/a.svg").write_text(SVG % ('width="70" height="10"', images + include))
    (folder / "art/broken.svg").write_text(SVG % ("", '<image href="gone.png"/>'))
    server = serve(scene_path(folder, HEAD + """sc.stage:add(sc.sprite { image = "art/a.svg" })
        print(select(2, pcall(sc.sprite, { image = "art/broken.svg" })))"""))
    pixels = np.array(download(server, pictures(server)[0][0]["asset"]))
    assert pixels[5, 5].tolist() == [0, 255, 0, 255] and not pixels[:, 11:].any()
    server.wait_for("outside the scene's folder")
    server.wait_for("'art/broken.svg': it links to 'gone.png'")


def test_a_helper_that_dies_is_an_error_and_is_replaced(serve, tmp_path):
    for seed in range(2):
        photo(8, 8, seed).save(tmp_path / f"{seed}.png")
    server = serve(HEAD + """sc.sprite { image = "0.png" }
        sc.on_event("load", function() sc.load("1.png", function(ok) print("loaded", ok) end) end)""")
    [helper] = open(f"/proc/{server.popen.pid}/task/{server.popen.pid}/children").read().split()
    os.kill(int(helper), signal.SIGKILL)
    wait_until(lambda: " Z " in open(f"/proc/{helper}/stat").read(), "the helper to end")
    ask(server, "POST", "/api/v1/events/load", "1")
    assert server.wait_for("loaded").endswith("true")


# ---- Renditions

GALLERY = HEAD + """
    sc.stage:set { width = 800, height = 400 }
    sc.stage:add(sc.sprite { image = "disc.svg", x = 200, y = 200, scale = 19 })
    sc.stage:add(sc.sprite { image = "photo.jpg", x = 600, y = 275, width = 256, height = 192 })
    sc.stage:add(sc.sprite { image = "far.jpg", x = 600, y = -5000, width = 256, height = 192 })
    sc.stage:add(sc.sprite { image = "p3.jpg", x = 500, y = 50 })
"""


def write_gallery(folder):
    (folder / "disc.svg").write_text(DISC)
    photo(256, 192).resize((2048, 1536), Image.BILINEAR).save(folder / "photo.jpg", quality=90)
    photo(1024, 768, 1).save(folder / "far.jpg")
    shutil.copy(ROOT / "tests/files/icc-profile/p3.jpg", folder)


def shows_gallery(shot):
    photo_error = abs(shot[29:221, 472:728] - np.array(photo(256, 192), np.int16)).mean()
    return 0 < blurred_share(shot[:, :400]) < 0.015 and photo_error < 8 and abs(shot[350, 500] - RED).max() <= 3


def test_the_sdl_viewer_fetches_what_is_near_at_the_size_drawn(serve, tmp_path):
    write_gallery(tmp_path)
    server = serve(GALLERY)
    assert shows_gallery(screenshot(server.url, "--cache", tmp_path / "cache"))
    fetched = sorted(Image.open(file).size for file in (tmp_path / "cache").iterdir())
    assert fetched == [(32, 32), (256, 192), (640, 640)]
    for file in (tmp_path / "cache").iterdir():
        os.truncate(file, file.stat().st_size * 3 // 4)
    assert shows_gallery(screenshot(server.url, "--cache", tmp_path / "cache"))


def test_a_browser_fetches_what_is_near_at_the_size_drawn(serve, tmp_path, page):
    write_gallery(tmp_path)
    server = serve(GALLERY)
    page.goto(server.url, 800, 400)
    wait_until(lambda: shows_gallery(np.array(page.picture(), np.int16)[:, :, :3]), "the gallery")
    fetched = page.evaluate('performance.getEntriesByType("resource").map((entry) => entry.name)')
    assert sorted(name.rsplit("/")[-1][32:] for name in fetched if "/assets/" in name) == ["", "_-5", "_3"]


def test_what_shows_is_blurred_to_fit_the_memory(serve, tmp_path):
    for seed in range(2):
        Image.new("RGB", (2000, 2000), (255, seed, 0)).save(tmp_path / f"{seed}.jpg")
    server = serve(HEAD + """sc.stage:set { width = 1100, height = 1100 }
        for i = 0, 1 do sc.stage:add(sc.sprite { image = i .. ".jpg", x = 550, y = 550 }) end""")
    assert (screenshot(server.url, "--memory", 16, "--cache", tmp_path / "cache")[:, :, 0] > 250).all()
    assert {Image.open(file).size for file in (tmp_path / "cache").iterdir()} == {(1000, 1000)}


def test_only_the_levels_that_a_picture_lists_are_served(serve, tmp_path):
    photo(1000, 600).save(tmp_path / "a.png")
    server = serve(HEAD + 'sc.stage:add(sc.sprite { image = "a.png" })')
    [[picture]] = pictures(server)
    assert (picture["finest"], picture["coarsest"]) == (0, 3)
    assert [download(server, f"{picture['asset']}_{level}").size for level in (1, 3)] == [(500, 300), (125, 75)]
    for suffix in ("_0", "_4", "_-1", "_", "_11", "_1x"):
        assert ask(server, "GET", f"/assets/{picture['asset']}{suffix}").status == 404


# ---- Loading


def test_load_reads_afresh_and_a_bad_file_changes_nothing(serve, tmp_path):
    photo(8, 8).save(tmp_path / "a.png")
    server = serve(HEAD + """
        local sprite = sc.stage:add(sc.sprite { image = "a.png" })
        sc.preload "a.png"
        sc.on_event("load", function()
          sc.load("a.png", function(ok, err)
            local before = sprite.width
            sprite.image = "a.png"
            print("loaded", ok, before, sprite.width, err)
          end)
        end)
        sc.on_event("unload", function() sc.unload "a.png" end)""")
    with WebSocketClient(server) as client:
        client.until("preload")
        photo(16, 8).save(tmp_path / "a.png")
        new = (tmp_path / "a.png").read_bytes()
        ask(server, "POST", "/api/v1/events/load", "1")
        assert server.wait_for("loaded").split() == ["loaded", "true", "8", "16", "nil"]
        assert client.until("preload") == [[hashlib.sha256(new).hexdigest()[:32]]]
        (tmp_path / "a.png").write_bytes(new[:60])
        ask(server, "POST", "/api/v1/events/load", "1")
        assert server.wait_for("loaded", 2).split()[1:4] == ["false", "16", "16"]
        ask(server, "POST", "/api/v1/events/unload", "1")
        assert client.until("preload") == [[]]


def test_a_file_of_any_type_can_be_loaded_again(tmp_path):
    Image.new("RGB", (4, 4), RED).save(tmp_path / "dot.png")
    (tmp_path / "fire.plist").write_bytes(plistlib.dumps({"maxParticles": 9, "textureFileName": "dot.png"}))
    (tmp_path / "dot.json").write_text(json.dumps({"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}}}))
    result = play(tmp_path, """sc.task(function()
        for _, path in ipairs { "dot.png", "dot.json", "fire.plist" } do assert(sc.load(path)) assert(sc.load(path)) end
        print(select(2, pcall(sc.video, { file = "dot.json" })))
        print(select(2, pcall(sc.sheet, "fire.plist")))
    end)""", ticks=20)
    assert "'dot.json' is a sheet" in result.stdout and "'fire.plist' is a particle file" in result.stdout


def bytes_read(server):
    return int(open(f"/proc/{server.popen.pid}/task/{server.popen.pid}/io").read().split()[1])


def test_a_reload_reads_only_the_files_that_changed(serve, tmp_path):
    photo(1024, 1024).save(tmp_path / "a.png", compress_level=0)
    photo(8, 8).save(tmp_path / "b.png")
    server = serve(HEAD + 'sc.stage:add(sc.sprite { image = "a.png" }) sc.stage:add(sc.sprite { image = "b.png" })')
    first = pictures(server)
    # A file that was read within moments of its last change is not trusted to be unchanged, so it is read once more.
    assert ask(server, "POST", "/api/v1/reload").status == 200
    status = (tmp_path / "b.png").stat()
    photo(8, 8, 1).save(tmp_path / "b.png")
    os.utime(tmp_path / "b.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    before = bytes_read(server)
    assert ask(server, "POST", "/api/v1/reload").status == 200
    assert bytes_read(server) - before < 1_000_000
    second = pictures(server)
    assert second[0] == first[0] and second[1] != first[1]


def test_loads_that_are_under_way_end_with_their_show(serve, tmp_path):
    photo(1024, 1024).save(tmp_path / "a.tiff")
    server = serve(HEAD + 'for _ = 1, 50 do sc.load("a.tiff", function(ok) assert(ok) end) end')
    for _ in range(3):
        assert ask(server, "POST", "/api/v1/reload").status == 200
    assert not any(value for name, value in metrics(server).items() if "script_errors" in name)


def test_conversions_are_cached_under_state_and_a_damaged_cache_is_ignored(serve, tmp_path):
    photo(1024, 1024).save(tmp_path / "a.tiff")
    scene, state = HEAD + 'sc.stage:add(sc.sprite { image = "a.tiff" })', tmp_path / "state"
    seen = []
    for damaged in (False, False, True):
        if damaged:
            [file] = (state / "picture-cache").iterdir()
            os.truncate(file, 100)
        server = serve(scene, "--state", state)
        helpers = open(f"/proc/{server.popen.pid}/task/{server.popen.pid}/children").read().split()
        seen.append((len(helpers), pictures(server)))
        assert server.stop() == 0
    assert seen == [(1, seen[0][1]), (0, seen[0][1]), (1, seen[0][1])]


# ---- Sheets


def frame(x, **more):
    return {"frame": {"x": x, "y": 0, "w": 8, "h": 8}, **more}


def test_tags_keep_their_durations_and_directions(tmp_path):
    shutil.copytree(ROOT / "tests/files/aseprite-durations-tags", tmp_path, dirs_exist_ok=True)
    sheet = json.loads((tmp_path / "lamp.json").read_text())
    orders = {"reverse": [2, 1, 0], "pingpong": [0, 1, 2, 1], "pingpong_reverse": [2, 1, 0, 1]}
    sheet["meta"]["frameTags"] += [{"name": name, "from": 0, "to": 2, "direction": name} for name in orders]
    (tmp_path / "lamp.json").write_text(json.dumps(sheet))

    def changes(tag, settings=""):
        return frame_changes(play(tmp_path, f"""
            local sprite = sc.stage:add(sc.sprite {{ sheet = "lamp.json", {settings} }})
            sprite:run(A.forever(sprite:animation "{tag}"))""" + FRAME_CHANGES, 140))
    ticks, frames = zip(*changes("flash"))
    assert frames == (0, 1, 2, 0, 1, 2, 0)
    assert abs(np.array(ticks) - np.cumsum([0, 900, 60, 60, 900, 60, 60]) * 0.06).max() <= 1.5
    for tag, order in orders.items():
        assert [frame for _, frame in changes(tag, 'image = "1"')][:len(order)] == order
    assert [frame for _, frame in changes("flash", 'frames = { "2", "1", "0" }')][:3] == [2, 1, 0]
    errors = play(tmp_path, """local sprite = sc.sprite { sheet = "lamp.json" }
        print(select(2, pcall(sprite.animation, sprite, "flsh")))
        print(select(2, pcall(sprite.animation, sc.rect {}, "flash")))""").stdout
    assert "did you mean 'flash'" in errors and "only a sprite that has a `sheet`" in errors


def test_multipacks_and_phasers_textures(serve, tmp_path):
    for i, color in enumerate(("red", "blue")):
        Image.new("RGB", (8, 8), color).save(tmp_path / f"{i}.png")
        (tmp_path / f"pack-{i}.json").write_text(json.dumps({
            "frames": {color: frame(0)}, "animations": {"both": ["red", "blue"]},
            "meta": {"image": f"{i}.png", "related_multi_packs": [f"pack-{1 - i}.json"]}}))
    (tmp_path / "phaser.json").write_text(json.dumps({"textures": [
        {"image": f"{i}.png", "size": {"w": 8, "h": 8}, "scale": 1, "frames": [frame(0, filename=color)]}
        for i, color in enumerate(("red", "blue"))]}))
    (tmp_path / "0.plist").write_bytes(plistlib.dumps({
        "frames": {"red": {"x": 0, "y": 0, "width": 8, "height": 8}}, "metadata": {"format": 0, "size": "{512,512}"}}))
    server = serve(HEAD + """sc.stage:set { width = 32, height = 8 }
        for i, file in ipairs { "pack-1.json", "phaser.json" } do
          for k, name in ipairs { "red", "blue" } do
            sc.stage:add(sc.sprite { sheet = file, image = name, x = 16 * i + 8 * k - 20, y = 4 })
          end
        end
        local sheet = sc.sheet "pack-0.json"
        assert(#sheet.frames == 2 and #sheet.tags == 1)
        assert(sc.sprite { sheet = sheet }:animation("both", 2).duration == 4)
        sc.sheet "0.plist" """)
    assert screenshot(server.url)[4, 4::8].tolist() == [[255, 0, 0], [0, 0, 255]] * 2
    assert not server.complaints()
