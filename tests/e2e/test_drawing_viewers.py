"""Every viewer draws tests/web/every_drawing.lua alike, and a wall's panels stitch.

The reference is a screenshot of scenecast-view, which tests/unit/test_view_vectors.c holds to Cairo's own drawing.
"""

import shutil

import numpy
import pytest
from PIL import Image

from desktop import Desktop, screenshot
from harness import ROOT, Server, wait_until
from web_scenes import draw_images

# The tolerances are out of 255 levels: the mean difference, and the share of pixels that differ by more than 48.
WHOLE, CELL = (0.5, 0.001), (2, 0.01)
VIEWS = {"whole": ("", 800, 600), "turned": ("turned", 600, 750)}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("every_drawing")
    draw_images(folder)
    frame = Image.new("RGBA", (32, 24), "gold")
    for color, box in (("teal", (10, 0, 20, 24)), ("crimson", (0, 8, 32, 18)), ("#fff8", (10, 8, 20, 18))):
        frame.paste(color, box)
    frame.save(folder / "frame.png")
    levels = [[(x * 36, y * 36, (x + y) % 2 * 255) for x in range(7)] for y in range(7)]
    Image.fromarray(numpy.array(levels, "uint8")).save(folder / "pixels.png")
    shutil.copy(ROOT / "tests/web/every_drawing.lua", folder / "main.lua")
    with Server(folder, folder / "main.lua") as server:
        server.references = {
            name: screenshot(server.url, "--size", f"{width}x{height}", *(["--screen", screen] if screen else []))
            for name, (screen, width, height) in VIEWS.items()}
        yield server


def faults(picture, reference):
    """Lists where a picture is outside the tolerance: as a whole, or in a square of 100 pixels."""
    difference = abs(numpy.asarray(picture, int)[:, :, :3] - reference)
    parts = {"whole": (difference, WHOLE)}
    for y in range(0, difference.shape[0], 100):
        for x in range(0, difference.shape[1], 100):
            parts[x, y] = difference[y:y + 100, x:x + 100], CELL
    figures = {name: (part.mean(), (part.max(axis=2) > 48).mean(), most) for name, (part, most) in parts.items()}
    return [f"{name}: mean {mean:.2f}, outliers {outliers:.4f}" for name, (mean, outliers, most) in figures.items()
            if mean > most[0] or outliers > most[1]]


def wait_until_alike(take, reference, folder):
    found = []

    def alike():
        picture = numpy.asarray(take())
        found[:] = faults(picture, reference)
        for name, pixels in (("drawn", picture), ("reference", reference)):
            Image.fromarray(pixels.astype("uint8")).save(folder / f"{name}.png", compress_level=1)
        return not found
    wait_until(alike, lambda: f"the pictures in {folder} to match: {found}")


def test_every_cell_of_the_scene_has_a_picture(scene):
    cells = scene.references["whole"].reshape(6, 100, 8, 100, 3)
    assert ((abs(cells - (0x33, 0x47, 0x5f)).max(axis=4) > 24).mean(axis=(1, 3)) > 0.02).all()


@pytest.mark.parametrize("view", VIEWS)
def test_a_browser_draws_what_the_native_viewer_draws(scene, page, view, tmp_path):
    screen, width, height = VIEWS[view]
    page.goto(f"{scene.url}?screen={screen}", width, height)
    wait_until_alike(page.picture, scene.references[view], tmp_path)


@pytest.mark.parametrize("driver, flags", [("opengl", []), ("opengles2", ["--max-texture", 256])])
def test_a_gpu_draws_what_the_software_rasteriser_draws(scene, driver, flags, tmp_path):
    with Desktop() as desktop:
        window = desktop.open(scene.url, *flags, size=(800, 600), software=False, env={"SDL_RENDER_DRIVER": driver})
        window.wait_for(f"drawing with {driver}")
        wait_until_alike(window.pixels, scene.references["whole"], tmp_path)
        assert "cannot" not in window.output()


WALL = """
local sc = require "scenecast"
sc.stage:set { width = 720, height = 400, background = "#789" }
sc.stage:add(sc.rect { x = 350.3, y = 190.6, width = 560, height = 260, corner_radius = 40, rotation = 4,
  gradient = { "gold", "crimson", "navy", angle = 110 }, shadow = { blur = 60, y = -20, color = "#000c" } })
local window = sc.stage:add(sc.node { x = 250, y = 210, opacity = 220 })
window:add(sc.label { text = "Seams", font_size = 120, stroke = 5, stroke_color = "black" })
window.mask = sc.circle { width = 420, height = 180, gradient = { { 0.5, "white" }, "transparent", radial = true } }
sc.stage:add(sc.path { d = "M20 -20 C200 -700 500 300 700 -380", filled = false, stroke = 9, dash = { 30, 14 } })
for row = 1, 2 do
  for column = 1, 3 do
    sc.screen(("r%dc%d"):format(row, column),
      { x = 240 * column - 240, y = 400 - 200 * row, width = 240, height = 200 })
  end
end
"""


def test_the_panels_of_a_wall_stitch_across_a_mask_a_shadow_a_gradient_and_dashes(serve):
    server = serve(WALL)
    panels = [[screenshot(server.url, "--screen", f"r{row}c{column}") for column in (1, 2, 3)] for row in (1, 2)]
    whole = screenshot(server.url)
    assert len(numpy.unique(whole.reshape(-1, 3)[::7], axis=0)) > 1000, "the scene was not drawn"
    assert abs(numpy.vstack([numpy.hstack(row) for row in panels]) - whole).max() <= 2


CHANGING = """
local sc = require "scenecast"
local A = sc.actions
sc.stage:set { width = 600, height = 400, background = "#234" }
local ink = sc.stage:add(sc.path { smooth = true, stroke = 7, stroke_color = "#fc08", cap = "round" })
local dashes = sc.stage:add(sc.path { stroke = 4, dash = { 12, 6 } })
local ring = sc.stage:add(sc.circle { x = 90, y = 310, radius = 70, filled = false, stroke = 14, sweep = 20 })
local line = sc.stage:add(sc.path { d = "M0 0 q100 -200 200 0 t200 0", filled = false, stroke = 5, trim_end = 0.1 })
local function play()
  sc.stage:run(A.custom(1, function(_, progress)
    for step = 0, 2 do
      local angle = 30 * progress + step / 6
      ink:append(300 + 250 * math.sin(angle * 0.7), 200 + 150 * math.cos(angle))
    end
    dashes:append(20 + 560 * progress, 200 + 60 * math.sin(20 * progress))
  end))
  ring:run(A.tween(1, { sweep = 300 }))
  line:run(A.tween(1, { trim_end = 0.9, x = 120.3, y = 110.6, rotation = 8 }))
  sc.stage:after(1.1, function() print "at rest" end)
end
sc.stage:on_touch { began = play }
"""


def test_a_browser_that_saw_paths_grow_and_move_ends_with_the_picture_of_a_late_joiner(serve, page, tmp_path):
    server = serve(CHANGING)
    page.goto(server.url, 600, 400)
    page.wait_for_color(5, 5, (0x22, 0x33, 0x44))
    page.tap(5, 5)
    server.wait_for("at rest")
    wait_until_alike(page.picture, screenshot(server.url), tmp_path)
