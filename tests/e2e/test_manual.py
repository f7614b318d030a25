"""The manual's snippets run, its links lead somewhere, and it names all of the Lua API."""

import re
import shutil

import pytest

from harness import BUILD, ROOT, SERVER, run, run_scene
from manual_names import code_in, undocumented_names

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The list of the API is made from the annotations, so it proves nothing about them.
EXPLAINING_PAGES = [page for page in PAGES if page.name != "lua-api.md"]
SNIPPETS = {f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}": (block[1], block[2])
            for page in PAGES for text in [page.read_text("utf-8")]
            for block in re.finditer(r"^```lua *(\w*)\n(.*?)^```", text, re.M | re.S)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The snippets use the pictures and clips of these two examples."""
    path = tmp_path_factory.mktemp("manual")
    for example in ("kiosk", "demo"):
        shutil.copytree(ROOT / "examples" / example, path, dirs_exist_ok=True)
    return path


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


def test_every_lua_name_is_in_the_manual():
    """manual_names.py says what counts. To mend a failure, show the name as `owner.name` or in its owner's section."""
    missing = undocumented_names(EXPLAINING_PAGES)
    assert not missing, "the manual does not show: " + ", ".join(missing)


@pytest.mark.parametrize("text, counts", [
    ("Write `sprite.filter`.", True),
    ("```lua\nsc.sprite {\n  image = 'a.png', filter = 'nearest' }\n```", True),
    ("## Sprites\n### More\n| `filter` | how it is enlarged |", True),
    ("## Pictures\n`sc.sprite` takes `filter`.", True),
    ("## Sprites\nThere is a filter.", False),
    ("## Sprites\nWrite `console.filter`.", False),
    ("## Sprites\n## Labels\n| `filter` | how it is enlarged |", False),
    ("```lua\nsc.sprite {}\nsc.label { filter = 'nearest' }\n```", False),
])
def test_a_name_counts_only_with_its_owner(tmp_path, text, counts):
    (tmp_path / "page.md").write_text(f"# A page\n{text}\n")
    assert ("sc.SpriteProps.filter" not in undocumented_names([tmp_path / "page.md"])) == counts


@pytest.mark.parametrize("program, page", [("server", "server"), ("relay", "relays"), ("view", "viewer"),
                                           ("bot", "load-testing")])
def test_every_flag_is_on_its_programs_page(program, page):
    flags = set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(BUILD / f"bin/scenecast-{program}", "--help").stdout, re.M))
    shown = set(re.findall(r"--[\w-]+", " ".join(code_in((ROOT / f"docs/{page}.md").read_text("utf-8")))))
    assert len(flags) > 5 and flags - shown - {"--help", "--version"} == set()


def test_the_testing_page_names_a_real_test_for_every_fault():
    rows = re.findall(r"^\| F(\d+) \|.*?\|(.*?)\|", (ROOT / "docs/testing.md").read_text("utf-8"), re.M)
    assert [int(number) for number, _ in rows] == list(range(1, 27))
    for number, cell in rows:
        files = re.findall(r"`(.*?)`", cell)
        assert files, number
        for file in files:
            source = (ROOT / "tests" / file).read_text("utf-8")
            assert re.search(rf"[_(]f{number}_|\bF{number}\b", source), (number, file)
