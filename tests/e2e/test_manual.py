"""The manual's snippets run, its links lead somewhere, and it names all of the Lua API."""

import re
import shutil

import pytest

from harness import ROOT, SERVER, run, run_scene

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = {f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}": (block[1], block[2])
            for page in PAGES for text in [page.read_text("utf-8")]
            for block in re.finditer(r"^```lua *(\w*)\n(.*?)^```", text, re.M | re.S)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "examples/demo", tmp_path_factory.mktemp("manual"), dirs_exist_ok=True)


@pytest.mark.parametrize("place", SNIPPETS)
def test_snippet(place, folder):
    mark, source = SNIPPETS[place]
    if mark:  # a bot script or a fragment: it must at least be Lua
        source = f"assert(load([=====[{source}]=====]))"
    (folder / "main.lua").write_text(f'local sc = require "scenecast"; local A = sc.actions; {source}', "utf-8")
    result = run(SERVER, folder, "--ticks", 240)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("example", sorted(path.parent.name for path in ROOT.glob("examples/*/main.lua")))
def test_example_runs_without_a_complaint(example):
    result = run_scene(ROOT / "examples" / example, ticks=600)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (target, anchor)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_name_of_the_api_is_in_the_manual_the_annotations_and_the_promises():
    names = set(run_scene('''local sc = require "scenecast"
        local function list(names) for name in pairs(names) do print(name) end end
        list(sc)
        list(sc.actions)
        for _, class in pairs(debug.getregistry()) do
          if type(class) == "table" and rawget(class, "members") then list(class.members) end
        end''').stdout.split())
    assert {"circle", "move_by", "draggable", "start_view_x", "time_scale", "overlay"} <= names
    for files in (PAGES, ROOT.glob("annotations/*.lua"), ROOT.glob("tests/promises/**/*.lua")):
        words = set(re.findall(r"\w+", " ".join(path.read_text("utf-8") for path in files)))
        assert sorted(names - words) == []


def test_the_testing_page_names_a_real_test_for_every_fault():
    rows = re.findall(r"^\| F(\d+) \|.*?\|(.*?)\|", (ROOT / "docs/testing.md").read_text("utf-8"), re.M)
    assert [int(number) for number, _ in rows] == list(range(1, 27))
    for number, cell in rows:
        files = re.findall(r"`(.*?)`", cell)
        assert files, number
        for file in files:
            source = (ROOT / "tests" / file).read_text("utf-8")
            assert re.search(rf"[_(]f{number}_|\bF{number}\b", source), (number, file)
