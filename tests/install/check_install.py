"""`make check-install`: scenecast works outside its checkout. These take minutes, so `make test` leaves them out."""

import os
import re
import shutil
import urllib.request

import pytest
from PIL import Image

from harness import ROOT, Process, run

PACKAGES = sorted(ROOT.glob("build/deb/*.deb"))


def must(*command, **options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    result = run(*command, timeout=900, env=environment, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def shows_an_example(prefix, folder):
    with Process(prefix / "bin/scenecast-server", prefix / "share/scenecast/examples/demo", "--port", 0,
                 cwd=folder) as server:
        url = server.wait_for("serving").split()[1]
        must(prefix / "bin/scenecast-view", url, "--screenshot", "demo.png", "--cache", "", cwd=folder)
        with urllib.request.urlopen(url, timeout=30) as page:
            assert b"<script" in page.read()
    assert len(set(Image.open(folder / "demo.png").getdata())) > 1000


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    for package in PACKAGES:
        must("dpkg-deb", "-x", package, root)
    return root


def test_lintian_finds_no_error():
    assert [package.name.split("_")[0] for package in PACKAGES] == [
        "scenecast-relay", "scenecast-server", "scenecast-view"]
    must("lintian", "--allow-root", "--fail-on", "error", *PACKAGES)


def test_each_package_depends_on_its_own_libraries_alone():
    relay, server, view = (must("dpkg-deb", "-f", package, "Depends") for package in PACKAGES)
    assert "liblua5.4" in server and "libwebsockets-evlib-uv" in server and "libsdl2" not in server
    for unlinked in ("fonts-dejavu-core", "fonts-noto-color-emoji", "tzdata-legacy"):
        assert unlinked in server
    assert all("ca-certificates" in depends for depends in (relay, server, view))
    assert "libsdl2" in view and not re.search("lua|pango|sqlite|node", view)
    assert "libnats" in relay and not re.search("lua|pango|sqlite|sdl", relay)
    must("apt-get", "install", "--simulate", *PACKAGES)


def test_the_packages_show_an_example(unpacked, tmp_path):
    shows_an_example(unpacked / "usr", tmp_path)
    for program in ("server", "relay", "view", "bot"):
        result = run("man", "--warnings", "-l", unpacked / f"usr/share/man/man1/scenecast-{program}.1.gz")
        assert "--version" in result.stdout and not result.stderr


def test_the_packages_show_what_needs_a_helper_a_decoder_or_a_font(unpacked, tmp_path):
    scene = shutil.copytree(ROOT / "tests/files/formats", tmp_path / "scene")
    shutil.copy(ROOT / "tests/install/dependencies.lua", scene / "main.lua")
    (scene / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">'
                                 '<rect width="8" height="8" fill="red"/></svg>')
    must("ffmpeg", "-f", "lavfi", "-i", "color=red:64x64:d=1", "-pix_fmt", "yuv420p", scene / "a.mp4")
    with Process(unpacked / "usr/bin/scenecast-server", scene, "--port", 0) as server:
        url = server.wait_for("serving").split()[1]
        must(unpacked / "usr/bin/scenecast-view", url, "--screenshot", tmp_path / "tiles.png", "--cache", "")
    picture = Image.open(tmp_path / "tiles.png").convert("RGB")
    middles = [picture.getpixel((x, 50)) for x in range(50, 500, 100)]
    assert all(red > 180 and green < 100 and blue < 100 for red, green, blue in middles), middles


def test_an_install_from_a_clone_outlives_the_clone(tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    must("git", "clone", "--quiet", ROOT.as_uri(), clone)
    must("make", "setup", cwd=clone)
    must("make", "install", f"PREFIX={prefix}", "CFLAGS=-O0", cwd=clone)

    staged = tmp_path / "a staging folder"
    must("make", "install", f"DESTDIR={staged}", cwd=clone)
    assert (staged / "usr/local/share/scenecast/annotations/scenecast.lua").exists()
    must("make", "install-server", "NODE=no-such-node", "ALLOW_NO_PAGES=1", f"DESTDIR={staged}", cwd=clone)
    assert b"built without its web pages" in (staged / "usr/local/bin/scenecast-server").read_bytes()
    must("make", "uninstall", f"DESTDIR={staged}", cwd=clone)
    assert [path for path in staged.rglob("*") if not path.is_dir() or "scenecast" in path.name] == []
    assert must("git", "status", "--porcelain", cwd=clone) == ""

    shutil.rmtree(clone)
    shows_an_example(prefix, tmp_path)
    units = sorted(prefix.glob("lib/systemd/system/*.service"))
    result = run("systemd-analyze", "verify", *units, env={**os.environ, "MANPATH": f"{prefix}/share/man"})
    assert (len(units), result.returncode, result.stderr) == (3, 0, "")
