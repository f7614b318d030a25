"""What `make demo` starts, once it has built."""

import urllib.request

import pytest

from desktop import Desktop
from harness import ROOT, Process, wait_until

SCENE = 'require("scenecast").stage:set { width = 1280, height = 720, background = "#ff7043" }'


def demo(tmp_path, env):
    (tmp_path / "main.lua").write_text(SCENE)
    return Process(ROOT / "scripts/demo", tmp_path, "--port", 0, env={"XDG_CACHE_HOME": str(tmp_path), **env})


def test_with_no_display_it_serves_and_says_how_to_connect(tmp_path):
    with demo(tmp_path, {"DISPLAY": "", "WAYLAND_DISPLAY": ""}) as running:
        running.wait_for("There is no display")
        url = running.wait_for("In a browser").split()[-1]
        urllib.request.urlopen(url + "healthz", timeout=30).close()
    with pytest.raises(OSError):
        urllib.request.urlopen(url + "healthz", timeout=30)


def test_with_a_display_it_opens_two_viewers(tmp_path):
    with Desktop(1340, 480) as desktop, demo(tmp_path, desktop.env) as running:
        wait_until(lambda: (desktop.frame[260, [340, 1000]] == (0xff, 0x70, 0x43)).all(), running.output)
