"""Paths, styles and particles as commands set them, and as bots, JSON clients and viewers of 1.0 receive them."""

import base64
import gzip
import json
import plistlib
import sys

import pytest

from api_client import ask
from harness import BOT, ROOT, Server, run, run_scene
from ws_client import WebSocketClient

sys.path.insert(0, str(ROOT / "tests/promises/release_1_0"))
from viewer_1_0 import FLAGS, BinaryMirror  # noqa: E402

SCENE = """
local sc = require "scenecast"
local A, stage = sc.actions, sc.stage
sc.screen("wall", {})
sc.on("join", function(client) print("features", #client.features > 0, client.features.paths) end)
local ink = stage:add(sc.path { name = "ink", points = { { 0, 0 } }, smooth = true, stroke = 4, dash = { 3, 1 } })
sc.on("tick", function(tick) ink:append(tick % 500, 0.5) end)
local card = stage:add(sc.rect { name = "card", width = 90, height = 90, gradient = { "red", "#00f8" }, alt = "hi",
  shadow = { blur = 4 }, color = "#fff8", blend = "add", mask = sc.circle { name = "hole", radius = 9 } })
card.mask:run(A.forever(A.sequence(A.tween(0.3, { sweep = 10 }), A.tween(0.3, { sweep = 360 }))))
stage:add(sc.path { name = "icon", d = "M0 0h8v8z", x = 500, y = 500 }):on_touch { tap = function() print "tapped" end }
stage:add(sc.label { name = "title", markup = "<span background='navy' color='red'>a</span>b" })
stage:add(sc.particles { name = "sparks", rate = 300, life = { 0.2, 0.4 }, gravity = -600, end_size = 2, spin = 90 })
"""

BOT_SCRIPT = """
local card, ink, icon = bot:find "card", bot:find "ink", bot:find "icon"
assert(card.mask.name == "hole" and card.blend == "add" and card.alt == "hi" and card.shadow.blur == 4)
assert(card.color[4] == 136 and card.gradient[2][2][4] == 136 and card.gradient.angle == 180)
assert(icon.d == "M0 0L8 0L8 8Z" and icon.filled and ink.smooth and ink.dash[1] == 3 and not ink.filled)
local count = #ink.points
bot:wait_until(function() return #ink.points > count + 130 end)
assert(ink.points[count + 1][2] == 0.5 and ink.length > 100)
bot:tap "icon"
"""


@pytest.fixture(scope="module", name="server")
def drawing_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("drawing"), SCENE) as running:
        yield running


def test_a_bot_reads_the_drawing_and_agrees_with_both_hashes(server, tmp_path):
    (tmp_path / "bot.lua").write_text(f"return function(bot) {BOT_SCRIPT} end", "utf-8")
    result = run(BOT, server.url, tmp_path / "bot.lua", "--json", "-")
    report = json.loads(result.stdout)
    assert (report["errors"], report["desyncs"]) == (0, 0), result.stderr
    server.wait_for("tapped")
    server.wait_for("features\ttrue\ttrue")


def test_a_viewer_of_1_0_stays_in_step_and_is_reported_once(server):
    with WebSocketClient(server, binary=True, screen="wall") as client:
        mirror, hashes = BinaryMirror(), 0
        while hashes < 3:
            message = client.next()
            if message[0] in ("key", "delta"):
                mirror.apply(*message)
            for _, first, second in message[2] if message[0] == "heartbeat" else ():
                assert mirror.hash() == first and second
                hashes += 1
        [hole] = [node for node in mirror.slots.values() if node.name == "hole"]
        assert not hole.flags & 1 << FLAGS.index("visible") and len(mirror.slots) > 50
        line = server.wait_for("screen 'wall' lacks")
        assert "paths, arcs, alpha, gradients, shadows, blend, masks, text_colors" in line
        [report] = [each for each in ask(server, "GET", "clients").json["clients"] if each["screen"] == "wall"]
        assert report["features"] == [] and "paths" in report["missing_features"]
    assert server.output().count("lacks") == 1


def test_a_json_client_gets_the_drawing_and_each_new_point(server):
    with WebSocketClient(server) as client:
        nodes = {node["name"]: node for node in client.until("key")[2]["nodes"]}
        assert nodes["icon"]["content"]["verbs"] == "MLLZ" and nodes["icon"]["content"]["points"][2] == [8, -8]
        assert nodes["card"]["gradient"]["stops"] == [[0, [255, 0, 0, 255]], [1, [0, 0, 255, 136]]]
        assert nodes["card"]["style"]["blend"] == "add" and nodes["card"]["alpha"] == 136 and nodes["hole"]["is_mask"]
        assert "alpha" not in nodes["icon"] and "style" not in nodes["icon"]
        [ink] = [node for node in client.until("delta")[2]["nodes"] if node["id"] == nodes["ink"]["id"]]
        assert ink["appended"] == [[ink["appended"][0][0], 0.5]] and "content" not in ink


def test_commands_draw_and_a_wrong_batch_changes_nothing(tmp_path):
    with Server(tmp_path, "") as server:
        def post(*commands):
            return ask(server, "POST", "commands", list(commands))

        def tree():
            return ask(server, "GET", "scene").json

        assert post(["add", None, "rect", {"name": "a", "gradient": {"stops": ["red", "blue"], "radial": True}}],
                    ["add", "a", "path", {"name": "cut", "closed": True, "color": "#1234"}],
                    ["append", "cut", 1, 2], ["set", "a", {"mask": "cut", "shadow": {"y": -2}}],
                    ["add", None, "particles", {"name": "p", "emitting": False, "life": 1000}],
                    ["burst", "p", 7]).status == 200
        before = tree()["stages"][0]["children"]
        rect, particles = before
        assert rect["mask"] == "cut" and rect["gradient"]["stops"][1] == [1, [0, 0, 255]] and rect["shadow"]["y"] == -2
        assert rect["children"][0]["points"] == [[1, 2]] and rect["children"][0]["color"] == "#11223344"
        assert particles["count"] == 7
        nested = [["add", f"n{i - 1}" if i else "a", "node", {"name": f"n{i}", "flatten": True}] for i in range(4)]
        for commands, cause in [([["set", "p", {"mask": "cut"}]], "no child named 'cut'"),
                                ([["append", "a", 1, 1]], "kind path"),
                                ([["set", "cut", {"d": "M0 0 L"}]], "character 7"), (nested, "at most 4 deep")]:
            response = post(["append", "cut", 5, 5], *commands)
            assert response.status == 400 and cause in response.json["error"]
        assert tree()["stages"][0]["children"] == before


# ---- Particle files.

PICTURE = (ROOT / "examples/gallery/chomp1.png").read_bytes()
EMITTER = {"maxParticles": 20, "particleLifespan": 1000.0, "duration": -1, "angle": 0, "speed": "0",
           "startParticleSize": 30, "finishParticleSize": -1, "startColorRed": 1, "startColorAlpha": 1.0,
           "finishColorRed": 1, "finishColorAlpha": 1, "blendFuncSource": 770, "blendFuncDestination": 1,
           "textureFileName": "C:\\art\\dot.png", "textureImageData": base64.b64encode(gzip.compress(PICTURE)).decode()}


def emitter_file(**changes):
    return plistlib.dumps(EMITTER | changes)


@pytest.mark.parametrize("changes, side", [
    ({"speed": 100, "angle": 90}, lambda p: p["y"] > 0 and abs(p["x"]) < 0.1),
    ({"gravityx": -100}, lambda p: p["x"] < 0 and p["y"] == 0),
    ({"speed": 10, "tangentialAcceleration": 50}, lambda p: p["y"] > 0),
    ({"emitterType": 1, "maxRadius": 80, "minRadius": -1, "rotatePerSecond": 10},
     lambda p: abs(abs(complex(p["x"], p["y"])) - 80) < 0.01 and p["y"] < 0),
])
def test_particles_from_a_file_move_as_it_says(tmp_path, changes, side):
    (tmp_path / "é fx.plist").write_bytes(emitter_file(**changes))
    scene = """local sc = require "scenecast"
        sc.preload "é fx.plist"
        local p = sc.stage:add(sc.particles { file = "é fx.plist", emitting = false }):burst(50)
        assert(p.count == 20 and p.blend == "add" and p.file == "é fx.plist")
        sc.after(0.1, function() print "moving" end)"""
    with Server(tmp_path, scene) as server:
        server.wait_for("moving")
        with WebSocketClient(server) as client:
            sprites = [node for node in client.until("key")[2]["nodes"] if node["kind"] == "sprite"]
    assert len(sprites) == 20
    assert all(side(p) and (p["red"], p["green"]) == (255, 0) and p["width"] * p["scale_x"] == 30 for p in sprites)


@pytest.mark.parametrize("file, error", [
    (b"\xef\xbb\xbf" + emitter_file().replace(b"\n", b"\r\n"), None),
    (emitter_file().decode().encode("utf-16"), None),
    (emitter_file(textureImageData=""), None),
    (emitter_file(textureImageData=base64.b64encode(PICTURE).decode()), None),
    (emitter_file(textureImageData="", textureFileName="gone.png"), "gone.png"),
    (emitter_file(textureImageData=EMITTER["textureImageData"][:80]), "textureImageData is damaged"),
    (emitter_file(textureImageData="bm8gcGljdHVyZQ=="), "its textureImageData"),
    (emitter_file(speed="fast"), "'speed' must be a number"),
    (emitter_file(emitterType=2), "emitterType"),
    (plistlib.dumps({"frames": {}}), "maxParticles"),
    (plistlib.dumps(EMITTER, fmt=plistlib.FMT_BINARY), "binary plist"),
    (emitter_file()[:300], "not a whole"),
], ids=range(12))
def test_a_particle_file_loads_or_says_what_is_wrong(tmp_path, file, error):
    (tmp_path / "fx.plist").write_bytes(file)
    (tmp_path / "dot.png").write_bytes(PICTURE)
    (tmp_path / "main.lua").write_text('require("scenecast").particles { file = "fx.plist" }', "utf-8")
    result = run_scene(tmp_path)
    assert result.returncode == (1 if error else 0), result.stderr
    assert not error or error in result.stderr and "particle file 'fx.plist'" in result.stderr


def test_a_width_on_a_label_points_to_max_width_once():
    result = run_scene('local sc = require "scenecast" for _ = 1, 2 do sc.label { text = "a", width = 9 } end')
    assert result.returncode == 0 and result.stderr.count("max_width") == 1
