"""Images, sheets and font files, as a scene loads them and a viewer draws them."""

import hashlib
import io
import json
import os
import plistlib
import re
import shutil
import signal
import struct
import unicodedata
import urllib.error
import urllib.request
import zlib

import numpy as np
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from desktop import screenshot
from harness import SERVER, TOKEN, run, scene_path

HEAD = 'local sc = require "scenecast"\n'


def lua(text):
    return '"' + "".join(f"\\{byte:03}" for byte in text.encode()) + '"'


def attempt(folder, *expressions):
    """Each Lua expression's value as text, or its error. One scene runs them all."""
    lines = "".join(f"print((select(2, pcall(function() return {code} end))))\n" for code in expressions)
    size = 'local function size(node) return ("%gx%g"):format(node.width, node.height) end\n'
    result = run(SERVER, scene_path(folder, HEAD + size + lines), "--ticks", 1)
    assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) == len(expressions), result.stdout
    return result.stdout.splitlines()


def expect(folder, cases):
    for (code, pattern), got in zip(cases.items(), attempt(folder, *cases)):
        assert re.search(pattern, got), f"{code} gave: {got}"


def sprite(path):
    return f"size(sc.sprite {{ image = {lua(path)} }})"


def noise(width, height, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(40, 256, (height, width, 3), np.uint8))


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_images_are_told_by_content_and_f18_half_of_one_is_refused(tmp_path):
    picture, cases = noise(48, 32), {}
    kinds = [("PNG", {}), ("JPEG", {}), ("JPEG", {"progressive": True}), ("WEBP", {}), ("WEBP", {"lossless": True})]
    for i, (kind, options) in enumerate(kinds):
        data = encoded(picture, kind, **options)
        (tmp_path / f"{i}.gif").write_bytes(data)
        cases[sprite(f"{i}.gif")] = "^48x32$"
        for size in (0, 14, len(data) // 2, len(data) - (14 if kind == "PNG" else 2)):
            (tmp_path / f"{i}-{size}.png").write_bytes(data[:size])
            cases[sprite(f"{i}-{size}.png")] = f"main.lua:.*'{i}-{size}.png'.*still being copied"
    expect(tmp_path, cases)


def test_what_is_wrong_with_an_image_is_named(tmp_path):
    png = encoded(noise(48, 32), "PNG")

    def claiming(width, height):
        header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
        return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]

    jpeg = encoded(noise(48, 32), "JPEG")
    frame = jpeg.index(b"\xff\xc0") + 5
    files = {
        "flipped": (png[:200] + bytes([png[200] ^ 1]) + png[201:], "damaged PNG"),
        "huge": (claiming(9000, 9000), "9000 x 9000 pixels; the limit"),
        "long": (claiming(2000000, 1), "2000000 x 1 pixels; the limit"),
        "huge-jpeg": (jpeg[:frame] + struct.pack(">HH", 30000, 30000) + jpeg[frame + 4:], "30000 x 30000 pixels"),
        "bmp": (encoded(noise(4, 4), "BMP"), "a BMP image, not a PNG, JPEG, WebP, GIF"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    expect(tmp_path, {sprite(name): f"'{name}'.*{cause}" for name, (_, cause) in files.items()})


def test_paths(tmp_path):
    folder = tmp_path / "my show"
    (folder / "Art").mkdir(parents=True)
    for path, width in (("Art/Big Fish.PNG", 1), (unicodedata.normalize("NFD", "Łódź é.png"), 2), ("twin.png", 3),
                        ("Twin.png", 4), ("../outside.png", 5)):
        noise(width, 1).save(folder / path, "PNG")
    (folder / "linked.png").symlink_to(tmp_path / "outside.png")
    os.mkfifo(folder / "pipe.png")
    expect(folder, {sprite(path): pattern for path, pattern in {
        "Art/Big Fish.PNG": "^1x1$", "art\\big fish.png": "^1x1$", "./Art//../Art/Big Fish.PNG": "^1x1$",
        "łódź É.png": "^2x1$", "Twin.png": "^4x1$", "linked.png": "^5x1$",
        "TWIN.png": "could be '[Tt]win.png' or", "Art/Big Fsh.PNG": "did you mean 'Big Fish.PNG'",
        "../outside.png": "outside the scene's folder", "Art/../..\\outside.png": "outside the scene's folder",
        str(tmp_path / "outside.png"): "absolute path", "C:\\art\\fish.png": "absolute path",
        "Art": "it is a folder", "pipe.png": "not a plain file", "": "names no file", "x" * 1025: "limit of 1024",
    }.items()})


def test_photos_are_turned_upright(serve, tmp_path):
    stored = noise(3, 2).resize((48, 32), Image.NEAREST)
    scene, wanted = HEAD + "sc.stage:set { width = 512, height = 192 }\n", {}
    for row, kind in enumerate(("PNG", "JPEG", "WEBP")):
        for column in range(8):
            exif, path = Image.Exif(), tmp_path / f"{row}-{column}"
            exif[0x112] = column + 1
            stored.save(path, kind, exif=exif.tobytes(), lossless=True, quality=100, subsampling=0)
            wanted[row, column] = np.array(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))
            scene += (f'sc.stage:add(sc.sprite {{ image = "{path.name}", x = {64 * column}, y = {192 - 64 * row}, '
                      'anchor_x = 0, anchor_y = 1 })\n')
    server = serve(scene)
    shot = screenshot(server.url)
    for (row, column), pixels in wanted.items():
        drawn = shot[64 * row:, 64 * column:][:pixels.shape[0], :pixels.shape[1]]
        assert abs(drawn - pixels).max() <= 3, f"orientation {column + 1} in row {row}"
    assert "mirrored" not in server.output()


def fetch(server, data):
    try:
        with urllib.request.urlopen(f"{server.url}assets/{hashlib.sha256(data).hexdigest()[:32]}") as reply:
            return reply.headers["Content-Type"], reply.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code


def test_a_photo_is_served_without_its_metadata(serve, tmp_path):
    exif, text = Image.Exif(), PngInfo()
    exif[0x8825] = {0x12: "my home"}  # a field of the GPS data
    text.add_itxt("XML:com.adobe.xmp", "my home")
    picture, bare = noise(16, 16).convert("RGB"), {}
    for kind in ("PNG", "JPEG"):
        bare[kind] = encoded(picture, kind)
        picture.save(tmp_path / kind, kind, exif=exif.tobytes(), pnginfo=text)
    with open(tmp_path / "JPEG", "ab") as file:
        file.write(b"a film of my home")
    picture.save(tmp_path / "WEBP", "WEBP", exif=exif.tobytes(), xmp=b"my home")
    whole, chunk = (tmp_path / "WEBP").read_bytes(), encoded(picture, "WEBP")[12:]
    bare["WEBP"] = b"RIFF" + (22 + len(chunk)).to_bytes(4, "little") + whole[8:20] + b"\0" + whole[21:30] + chunk
    server = serve(HEAD + 'sc.preload("PNG", "JPEG", "WEBP")')
    for kind, data in bare.items():
        assert b"my home" in (tmp_path / kind).read_bytes()
        assert fetch(server, data) == (f"image/{kind.lower()}", data)


def test_f17_what_is_served_was_loaded_and_matches_its_hash(serve, tmp_path):
    old, new, unused = (encoded(noise(8, 8, seed), "WEBP") for seed in range(3))
    (tmp_path / "a.png").write_bytes(old)
    (tmp_path / "unused.png").write_bytes(unused)
    server = serve(HEAD + 'sc.preload "a.png"; sc.after(0, function() print "running" end)')
    (tmp_path / "a.png").write_bytes(new)
    assert fetch(server, old) == ("image/webp", old)
    assert fetch(server, new) == fetch(server, unused) == 404
    server.wait_for("running")
    server.popen.send_signal(signal.SIGHUP)
    server.wait_for("running", 2)
    assert fetch(server, new) == ("image/webp", new)


def test_images_that_nothing_uses_are_let_go(serve, tmp_path):
    names = ("preloaded", "shown", "old", "a", "b", "c", "new")
    files = {name: encoded(noise(2, 2, seed), "PNG") for seed, name in enumerate(names)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    for name in "abc":
        os.truncate(tmp_path / name, 86 << 20)
    server = serve(HEAD + """
        sc.preload "preloaded"
        sc.stage:add(sc.sprite { image = "shown" })
        local slide = sc.stage:add(sc.sprite {})
        for _, name in ipairs { "old", "a", "b", "c", "new" } do slide.image = name end
    """)
    assert fetch(server, files["old"]) == 404
    for name in ("preloaded", "shown", "new"):
        assert fetch(server, files[name]) == ("image/png", files[name])


# ---- Sheets. One picture, off centre in its frame by an odd number of pixels, packed in four ways.

WHOLE, INK = (24, 16), (3, 2, 14, 9)


def pack(folder):
    whole = Image.new("RGBA", WHOLE)
    whole.paste(noise(*INK[2:]), INK[:2])
    atlas, frames = Image.new("RGBA", (128, 32), "magenta"), {}
    for i, name in enumerate(("plain", "trimmed", "rotated", "both")):
        left, top, width, height = INK if i % 2 else (0, 0, *WHOLE)
        part = whole.crop((left, top, left + width, top + height))
        atlas.paste(part.rotate(-90, expand=True) if i > 1 else part, (32 * i + 2, 3))
        frames[name] = dict(x=32 * i + 2, y=3, w=width, h=height, left=left, top=top, rotated=i > 1,
                            dx=left + width / 2 - WHOLE[0] / 2, dy=WHOLE[1] / 2 - top - height / 2)
    atlas.save(folder / "atlas.png")
    return whole, frames


def json_frame(f):
    return {"frame": {key: f[key] for key in "xywh"}, "rotated": f["rotated"], "trimmed": f["left"] > 0,
            "spriteSourceSize": {"x": f["left"], "y": f["top"], "w": f["w"], "h": f["h"]},
            "sourceSize": {"w": WHOLE[0], "h": WHOLE[1]}}


def plist_frame(name, f, version):
    rect, offset = "{{%(x)d, %(y)d}, {%(w)d,%(h)d}}" % f, "{%(dx)g,%(dy)g}" % f
    return [{"x": f["x"], "y": f["y"], "width": f["w"], "height": f["h"], "offsetX": f["dx"], "offsetY": f["dy"],
             "originalWidth": WHOLE[0], "originalHeight": -WHOLE[1]},
            {"frame": rect, "offset": offset, "sourceSize": "{%d,%d}" % WHOLE},
            {"frame": rect, "offset": offset, "sourceSize": "{%d,%d}" % WHOLE, "rotated": f["rotated"]},
            {"textureRect": rect, "spriteSize": "{%(w)d,%(h)d}" % f, "spriteOffset": offset, "aliases": [f"{name}!"],
             "spriteSourceSize": "{%d,%d}" % WHOLE, "textureRotated": f["rotated"]}][version]


def write_sheets(folder, frames):
    """Returns each file's name, with the names to ask it for."""
    meta = {"image": "atlas.png", "size": {"w": 128, "h": 32}}
    hashed = json.dumps({"frames": {name: json_frame(f) for name, f in frames.items()}, "meta": meta}, indent=1)
    listed = [{"filename": name, **json_frame(f), "duration": 100} for name, f in frames.items()]
    files = {
        "hash.json": hashed.encode(),
        "windows.json": hashed.replace("\n", "\r\n").encode("utf-8-sig"),
        "utf16.json": hashed.encode("utf-16"),
        "array.json": json.dumps({"frames": listed, "meta": meta}).encode(),
        "aseprite.json": json.dumps({"frames": listed, "meta": {"image": "C:\\Art\\Atlas.png", "layers": []}}).encode(),
    }
    names = {file: list(frames) for file in files}
    for version, file in enumerate(("atlas.plist", "1.plist", "2.plist", "3.plist")):
        kept = {name: plist_frame(name, f, version) for name, f in frames.items() if version > 1 or not f["rotated"]}
        root = {"frames": kept, "metadata": {"format": version, "textureFileName": "atlas.png"} if version else {}}
        files[file], names[file] = plistlib.dumps(root, sort_keys=False), list(kept)
    files["alias.plist"] = files["3.plist"]
    files["windows.plist"] = b"\xef\xbb\xbf" + files["3.plist"].replace(b"\n", b"\r\n")
    names["alias.plist"], names["windows.plist"] = [f"{name}!" for name in frames], [name.upper() for name in frames]
    for file, data in files.items():
        (folder / file).write_bytes(data)
    return names


def test_f19_a_frame_draws_the_same_however_it_was_packed(serve, tmp_path):
    whole, frames = pack(tmp_path)
    sheets = write_sheets(tmp_path, frames)
    scene, places = HEAD + f"sc.stage:set {{ width = 512, height = {32 * len(sheets)} }}\n", {}
    for row, (file, names) in enumerate(sheets.items()):
        for column in range(4 * len(names)):
            name, flip_x, flip_y = names[column // 4], bool(column & 1), bool(column & 2)
            places[32 * column, 32 * row] = (file, name, flip_x, flip_y)
            scene += (f'sc.stage:add(sc.sprite {{ sheet = sc.sheet "{file}", image = "{name}", x = {32 * column + 16}, '
                      f'y = {32 * (len(sheets) - row) - 16}, flip_x = {str(flip_x).lower()}, '
                      f'flip_y = {str(flip_y).lower()} }})\n')
    shot = screenshot(serve(scene).url)
    cell = Image.new("RGB", (32, 32))
    cell.paste(whole, (4, 8), whole)
    for (x, y), (file, name, flip_x, flip_y) in places.items():
        wanted = np.array(cell)[::-1 if flip_y else 1, ::-1 if flip_x else 1]
        assert abs(shot[y:y + 32, x:x + 32] - wanted).max() <= 1, (file, name, flip_x, flip_y)


def test_a_bad_sheet_names_the_file_and_the_frame(tmp_path):
    _, frames = pack(tmp_path)
    good = json_frame(frames["both"])

    def sheet(frame=good, image="atlas.png"):
        return json.dumps({"frames": {"fine": good, "hero": frame}, "meta": {"image": image}}, indent=1).encode()

    def plist(frame, version=2):
        return plistlib.dumps({"frames": {"hero": frame}, "metadata": {"format": version}})

    files = {
        "outside": (sheet({**good, "frame": {"x": 0, "y": 20, "w": 14, "h": 9}}), r"'hero'.*\(9, 34\).*128 x 32"),
        "no-width": (sheet({"frame": {"x": 0, "y": 0, "h": 9}}), "'hero'.*needs a number \"w\""),
        "negative": (sheet({"frame": {"x": -1, "y": 0, "w": 1, "h": 1}}), "'hero'.*x is -1"),
        "quoted": (sheet({**good, "rotated": "true"}), "'hero'.*true or false"),
        "no-image": (sheet(image="gone.png"), "'gone.png'"),
        "half": (sheet()[:200], r"line \d+.*not valid JSON"),
        "latin": (sheet().replace(b"hero", b"h\xe9ro"), r"line \d+.*not UTF-8"),
        "twice": (json.dumps({"frames": [{"filename": "hero", **good}] * 2}).encode(), "'hero'.*two frames"),
        "empty": (b" \n", "it is empty"),
        "no-frames": (b'{"frames": []}', "no frames"),
        "picture": ((tmp_path / "atlas.png").read_bytes(), "starts with neither"),
        "rect": (plist({"frame": "{{1,2},{3}}"}), "'hero'.*'frame' like"),
        "nan": (plist({"frame": "{{1,2},{nan,4}}"}), "'hero'.*width is nan"),
        "future": (plist({}, 4), "format 4"),
        "half-plist": (plist({"frame": "{{1,2},{3,4}}"})[:-60], "not a whole, valid plist"),
        "binary": (plistlib.dumps({"frames": {}}, fmt=plistlib.FMT_BINARY), "binary plist; make it XML"),
        "nul": (plist({"frame": "{{1,2},{3,4}}"}).replace(b"hero", b"he\0o"), "NUL bytes"),
        "nul-entity": (plist({"frame": "{{1,2},{3,4}}"}).replace(b"hero", b"he&#0;o"), "valid plist"),
        "deep": (b"<plist>" + b"<array>" * 100000, "nested deeper"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "good").write_bytes(sheet())
    expect(tmp_path, {
        **{f'sc.sheet "{name}"': f"sheet '{name}'.*{cause}" for name, (_, cause) in files.items()},
        'table.concat(sc.sheet "good".frames, " ")': "^fine hero$",
        'sc.sprite { sheet = "good", image = "hreo" }': "'good'.*did you mean 'hero'",
        'sc.sprite { image = "good" }': "is a sheet, not an image",
    })


def test_settings_read_back_and_a_refusal_changes_nothing(tmp_path):
    write_sheets(tmp_path, pack(tmp_path)[1])
    result = run(SERVER, scene_path(tmp_path, HEAD + """
        local s = sc.sprite { fit = "cover" }
        s.image = "atlas.png"
        assert(s.fit == "cover" and s.width == 128 and s.frames == nil and s.sheet == nil)
        s:set { sheet = sc.sheet "hash.json", frames = { "both", "plain" } }
        assert(s.image == nil and s.frames[2] == "plain" and s.sheet == "hash.json" and s.width == 24)
        assert(not pcall(s.set, s, { x = 5, image = "nothing" }) and s.x == 0 and #s.frames == 2)
        assert(not pcall(s.set, s, { image = "both", frames = { "both" } }))
        s:set { sheet = false, image = "atlas.png" }
        assert(s.sheet == nil and s.width == 128)

        local label = sc.label { text = 42, font_size = 20, align = "right" }
        local width = label.width
        label.font_size = 40
        assert(label.text == "42" and label.align == "right" and math.abs(label.width - 2 * width) < 1e-9)
        for name, bad in pairs { text = "\\xe9", align = "centre", font_size = -1, lang = "en GB", font = "Sans 12" } do
          local ok, message = pcall(label.set, label, { [name] = bad })
          assert(not ok and message:find(name), message)
        end
        label.font_size = nil
        assert(label.text == "42" and label.font_size == 32)

        local code = sc.qr { text = "a" }
        code.text = ("b"):rep(100)
        assert(code.width == 256 and #code.text == 100)
        for _ = 1, 2 do sc.label { text = "\\u{10FFF0}" .. _, font = "No Such Font" } end
    """), "--ticks", 1)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("U+10FFF0") == result.stderr.count("'No Such Font' is not installed") == 1


def font_file(family):
    return run("fc-match", "--format=%{file}", family).stdout


def test_font_files(tmp_path):
    shutil.copy(font_file("DejaVu Sans Mono"), tmp_path / "My Font.ttf")
    whole = (tmp_path / "My Font.ttf").read_bytes()
    (tmp_path / "half.ttf").write_bytes(whole[:len(whole) // 2])
    (tmp_path / "page.otf").write_text("<html>" * 100)
    widths = [f'sc.label {{ text = "iii 東", font = "{font}" }}.width'
              for font in ("my font.TTF", "DejaVu Sans Mono", "DejaVu Sans", "half.ttf", "page.otf", "gone.ttf")]
    from_file, installed, other, half, page, gone = attempt(tmp_path, *widths)
    assert float(from_file) == float(installed) != float(other)
    assert re.search("'half.ttf'.*still being copied", half)
    assert re.search("'page.otf'.*not a TrueType or OpenType font", page)
    assert "there is no 'gone.ttf'" in gone


def test_f17_f18_a_font_may_be_overwritten_during_the_show(serve, tmp_path):
    font = "own.ttf"
    shutil.copy(font_file("DejaVu Sans Mono"), tmp_path / font)
    server = serve(HEAD + f"""
        local label = sc.stage:add(sc.label {{ text = "i", font = "{font}" }})
        print("width", label.width)
        sc.on_event("letters", function()
          for code = 0x100, 0x17f do label.text = utf8.char(code) end
          print "set"
        end)
    """)
    first = server.wait_for("width")
    (tmp_path / font).write_bytes(b"")
    urllib.request.urlopen(urllib.request.Request(f"{server.url}api/v1/events/letters", b"{}", {
        "Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"})).close()
    server.wait_for("set")
    shutil.copy(font_file("DejaVu Serif"), tmp_path / font)
    server.popen.send_signal(signal.SIGHUP)
    assert server.wait_for("width", 2) != first
