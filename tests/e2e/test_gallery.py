"""The gallery, the manual and the annotations leave out no action and no ease."""

import re

from harness import ROOT, run_scene

NAMES = """
local A = require "scenecast".actions
for name in pairs(A) do print("action", name) end
for name in select(2, pcall(A.ease, A.show(), "?")):match "from (.*)":gmatch "[%w_]+" do print("ease", name) end
"""


def names(kind):
    found = [line.split()[1] for line in run_scene(NAMES).stdout.splitlines() if line.startswith(kind)]
    assert len(found) >= 18
    return found


def test_the_gallery_has_a_card_for_each_and_plays_them_twice(tmp_path):
    for file in (ROOT / "examples/gallery").iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    with open(tmp_path / "main.lua", "a", encoding="utf-8") as scene:
        scene.writelines(f'assert(sc.stage:find "{name}", "{name}")\n' for name in names("action") + names("ease"))
    result = run_scene(tmp_path, ticks=400)
    assert result.returncode == 0, result.stderr


def test_the_manual_and_the_annotations_name_each():
    for page in ("docs/actions.md", "annotations/actions.lua"):
        words = set(re.findall(r"\w+", (ROOT / page).read_text("utf-8")))
        assert not set(names("action") + names("ease")) - words, page
