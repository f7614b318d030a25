"""The gallery, the manual and the annotations leave out no action and no ease, and the gallery's cards pause."""

import re

import pytest

from harness import ROOT, run_scene

NAMES = """
local A = require "scenecast".actions
for name in pairs(A) do print("action", name) end
for name in select(2, pcall(A.ease, A.show(), "?")):match "from (.*)":gmatch "[%w_]+" do print("ease", name) end
"""

TAPS = """
local cards = {}
for _, node in ipairs(sc.stage:children()) do cards[#cards + 1] = node.clip and node or nil end

local OWN_PROPERTIES = { label = { "text" }, particles = { "count" }, path = { "length", "trim_end" },
  circle = { "sweep" } }

local function looks(node)
  local parts = { node.opacity, node.frame, tostring(node.visible), tostring(node.flip_x), tostring(node.flip_y),
    node.color[1], node:world_transform() }
  for _, name in ipairs(OWN_PROPERTIES[node.kind] or {}) do parts[#parts + 1] = node[name] end
  for _, child in ipairs(node:children()) do parts[#parts + 1] = looks(child) end
  return table.concat(parts, " ")
end

local function tap_all_and_count_moving()
  local before, moving = {}, 0
  for _, box in ipairs(cards) do
    local finger = { { id = 1, x = box.x + 20, y = box.y - 20 } }
    sc.stage:inject("began", finger)
    sc.stage:inject("ended", finger)
    before[box] = looks(box)
  end
  for _ = 1, 10 do
    sc.wait(0.35)
    for box, was in pairs(before) do
      if looks(box) ~= was then moving, before[box] = moving + 1, nil end
    end
  end
  return moving
end

sc.task(function()
  sc.wait(SECONDS)
  local moving = tap_all_and_count_moving()
  assert(moving == 0, moving .. " paused cards move")
  moving = tap_all_and_count_moving()
  assert(#cards > 50 and moving == #cards, moving .. " of " .. #cards .. " cards go on")
  print "done"
end)
"""


def names(kind):
    found = [line.split()[1] for line in run_scene(NAMES).stdout.splitlines() if line.startswith(kind)]
    assert len(found) >= 18
    return found


def run_gallery(folder, ending, ticks):
    for file in (ROOT / "examples/gallery").iterdir():
        (folder / file.name).write_bytes(file.read_bytes())
    with open(folder / "main.lua", "a", encoding="utf-8") as scene:
        scene.write(ending)
    result = run_scene(folder, ticks=ticks)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_gallery_has_a_card_for_each_and_plays_them_twice(tmp_path):
    checks = (f'assert(sc.stage:find "{name}", "{name}")\n' for name in names("action") + names("ease"))
    run_gallery(tmp_path, "".join(checks), ticks=400)


@pytest.mark.parametrize("seconds", [0.9, 2.7])
def test_a_tap_holds_a_card_still_and_another_lets_it_go_on(tmp_path, seconds):
    assert run_gallery(tmp_path, TAPS.replace("SECONDS", str(seconds)), ticks=640) == "done\n"


def test_the_manual_and_the_annotations_name_each():
    for page in ("docs/actions.md", "annotations/actions.lua"):
        words = set(re.findall(r"\w+", (ROOT / page).read_text("utf-8")))
        assert not set(names("action") + names("ease")) - words, page
