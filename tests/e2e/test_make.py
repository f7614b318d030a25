"""What the makefiles refuse and list. tests/install has the checks that build and install."""

import os
import re

import pytest

from harness import ROOT, run

NO_NODE, NO_PACKAGES = "NODE=no-such-node", "WEB_INSTALLED=no-such-file"


def make(*words):
    return run("make", "-C", ROOT, *words, env={"PATH": os.environ["PATH"]})


@pytest.mark.parametrize("goal, lacking, advice", [
    ("install", NO_NODE, "apt install nodejs npm"), ("install-server", NO_NODE, "NODE=/path/to/node"),
    ("install-relay", NO_PACKAGES, "make web-setup"), ("require-pages", NO_PACKAGES, "make web-setup")])
def test_an_install_without_the_pages_is_refused_before_anything_is_written(goal, lacking, advice, tmp_path):
    result = make(goal, lacking, f"BUILD={tmp_path}/build", f"WEB={tmp_path}/web", f"DESTDIR={tmp_path}/staged")
    assert result.returncode == 2 and "no web pages" in result.stderr
    assert advice in result.stderr and "ALLOW_NO_PAGES=1" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words, program", [
    (["install-relay", "ALLOW_NO_PAGES=1"], "relay"), (["install-view"], "view")])
def test_it_goes_on_when_it_is_told_to_or_the_program_has_no_pages(words, program, tmp_path):
    result = make("--dry-run", *words, NO_NODE, f"BUILD={tmp_path}/build", f"WEB={tmp_path}/web", f"PREFIX={tmp_path}")
    assert result.returncode == 0 and f"{tmp_path}/bin/scenecast-{program}" in result.stdout, result.stderr


def test_help_lists_every_target_that_the_manual_gives():
    listed = set(re.findall(r"^  make (\S+)", make("help").stdout, re.M))
    manual = "\n".join(page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    given = set(re.findall(r"(?:`|sudo |&& )make ([a-z][a-z-]*)", manual))
    assert "install-view" in given and given - listed == set()
