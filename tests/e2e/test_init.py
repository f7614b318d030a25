"""`scenecast-server --init` and its starters."""

import json
import os

import pytest

from harness import ROOT, SERVER, run

STARTERS = ROOT / "examples/starters"
NAMES = sorted(folder.name for folder in STARTERS.iterdir())


def files_in(folder):
    """Returns each file's bytes, and whether it can be run, by its path in the folder."""
    return {str(path.relative_to(folder)): (path.read_bytes(), os.access(path, os.X_OK))
            for path in folder.rglob("*") if path.is_file()}


def scene_files_in(folder):
    return {name: file for name, file in files_in(folder).items() if not name.startswith((".luarc", ".annotations"))}


@pytest.mark.parametrize("name", NAMES)
def test_a_starter_is_written_whole_and_runs(name, tmp_path):
    folder = tmp_path / "new scenes" / "café"
    result = run(SERVER, "--init", folder, "--starter", name)
    assert result.returncode == 0 and "scenecast-server . --dev" in result.stdout
    assert scene_files_in(folder) == files_in(STARTERS / name)
    [library] = json.loads((folder / ".luarc.json").read_text())["workspace.library"]
    assert files_in(folder / library) == files_in(ROOT / "annotations")
    result = run(SERVER, folder, "--ticks", 600)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_game_is_announced_with_the_screen_of_its_big_display(tmp_path):
    printed = run(SERVER, "--init", tmp_path, "--starter", "game").stdout
    assert "/?screen=tv " in printed and "--screen tv\n" in printed
    assert 'sc.screen("tv")' in (tmp_path / "main.lua").read_text("utf-8")


def test_plain_init_writes_hello_and_names_the_others(tmp_path):
    result = run(SERVER, "--init", tmp_path)
    assert scene_files_in(tmp_path) == files_in(STARTERS / "hello")
    assert [name for name in NAMES if f"--starter {name}" not in result.stdout] == ["hello"]


@pytest.mark.parametrize("mine", ["main.lua", ".luarc.json", ".annotations/ui.lua"])
def test_nothing_is_written_if_one_file_is_there(mine, tmp_path):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    result = run(SERVER, "--init", tmp_path)
    assert result.returncode == 1 and f"{mine}' is there already" in result.stderr
    assert files_in(tmp_path) == {mine: (b"mine", False)}


@pytest.mark.parametrize("words, message", [
    (["--init", "new", "--starter", "quiz"], "--starter takes hello|game|kiosk|sign, not 'quiz'"),
    (["--starter", "game"], "--starter needs --init DIR"),
    (["--init", "new", "game"], "--starter NAME picks"),
])
def test_wrong_usage_is_named(words, message, tmp_path):
    result = run(SERVER, *words, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr
    assert list(tmp_path.iterdir()) == []
