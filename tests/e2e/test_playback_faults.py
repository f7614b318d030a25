"""Viewers go on through damaged clips, and through what happens to their media cache."""

import hashlib
import shutil

import numpy
import pytest

from api_client import ask
from desktop import Desktop, view
from harness import wait_until
from playback import Loudspeaker, change, damage, ffmpeg, frame_number, numbered_clip, pad, scene

# Every fifteenth frame is a key frame, and the frames are stored in the order that they show.
FLAGS = {"mp4": ["-bf", "0", "-sc_threshold", "0"], "webm": ["-deadline", "realtime", "-cluster_time_limit", "400"]}


def damaged_clip(path, frames=75):
    """Frames 35 to 40 are lost, and so are those that are predicted from them."""
    numbered_clip(path, frames, *FLAGS[path.suffix[1:]])
    damage(path, 35, 40)


def paused_at(name, frame):
    return scene(f'file = "{name}", playing = false, position = {(frame + 0.5) / 30}')


def show(server, window, frame):
    change(server, playing=False, position=(frame + 0.5) / 30)
    window.until(lambda pixels: frame_number(pixels) == frame, f"frame {frame}")


def wait_for_asset_errors(server, count):
    def counts():
        return [client["asset_errors"] for client in ask(server, "GET", "clients").json["clients"]]
    wait_until(lambda: counts() == [count], lambda: f"{count} asset errors, not {counts()}")


def cached_path(cache, clip):
    return cache / "media" / hashlib.sha256(clip.read_bytes()).hexdigest()[:32]


@pytest.mark.parametrize("name", ["damaged.mp4", "damaged.webm"])
def test_the_viewer_skips_damage_shows_no_garbled_frame_and_says_where(name, tmp_path, serve):
    damaged_clip(tmp_path / name)
    server = serve(paused_at(name, 33))
    with Desktop() as desktop:
        window = desktop.open(server.url)
        window.until(lambda pixels: frame_number(pixels) == 33, "the frame before the damage")
        assert "it is damaged near 1.1 s" in window.wait_for("cannot play all of the video")
        wait_for_asset_errors(server, 1)
        change(server, playing=True)
        looks = []
        window.until(lambda pixels: looks.append(frame_number(pixels)) or looks[-1] == 74, "the last frame")
        # A single look may catch the display between two frames.
        seen = [frame for frame, again in zip(looks, looks[1:]) if frame == again]
        assert seen == sorted(seen) and not set(seen) & set(range(35, 45)), seen
        show(server, window, 5)
        assert window.output().count("warning") == 1


def test_a_screenshot_of_a_lost_frame_fails(tmp_path, serve):
    damaged_clip(tmp_path / "damaged.mp4")
    result = view(serve(paused_at("damaged.mp4", 38)).url, "--size", "160x90", "--screenshot", tmp_path / "shot.png")
    assert result.returncode == 1 and "it is damaged near" in result.stderr, result.stderr
    assert (tmp_path / "shot.png").exists()


@pytest.mark.parametrize("name", ["tone.m4a", "tone.ogg"])
def test_a_damaged_sound_falls_silent_and_comes_back(name, tmp_path, serve):
    ffmpeg("-f", "lavfi", "-i", "sine=duration=1.5", "-page_duration", 100000, "-movflags", "faststart",
           tmp_path / name)
    whole = bytearray((tmp_path / name).read_bytes())
    start, size = len(whole) * 3 // 4, len(whole) // 12
    whole[start:start + size] = bytes(size)
    (tmp_path / name).write_bytes(whole)
    speaker = Loudspeaker(tmp_path)
    server = serve(f'local sc = require "scenecast"; sc.stage:add(sc.sound {{ file = "{name}", loop = true }})')
    with Desktop() as desktop:
        window = desktop.open(server.url, env=speaker.env)
        window.wait_for("its sound is damaged near")
        wait_until(lambda: len(speaker.onsets()) >= 2, "the sound to come back")


def test_a_browser_says_why_a_clip_broke_off_and_goes_on(tmp_path, serve, browser):
    damaged_clip(tmp_path / "damaged.mp4")
    server = serve(paused_at("damaged.mp4", 5))
    tab = browser.open(320, 180)
    tab.goto(server.url)
    wait_until(lambda: frame_number(numpy.array(tab.picture())) == 5, "a frame before the damage")
    change(server, position=38 / 30)
    assert "cannot play all of assets/" in wait_until(lambda: tab.log()["errors"], "a warning")[0]
    change(server, playing=True)
    wait_until(lambda: frame_number(numpy.array(tab.picture())) == 74, "the last frame")
    tab.close()


def test_the_cache_evicts_no_clip_in_use_and_a_clip_outlives_the_cache(tmp_path, serve):
    cache, first, second = tmp_path / "cache", tmp_path / "first.mp4", tmp_path / "second.mp4"
    numbered_clip(first)
    shutil.copy(first, second)
    pad(first, 400000)
    pad(second, 400001)
    server = serve(scene('file = "first.mp4", loop = true'))
    with Desktop() as desktop:
        flags = "--cache", cache, "--media-cache", 1
        window = desktop.open(server.url, *flags)
        wait_until(cached_path(cache, first).exists, "the first clip in the cache")
        unused = cache / "media" / ("0" * 32)
        unused.write_bytes(bytes(400000))

        # Another viewer with the same cache needs room, and the clip that plays is the oldest file there.
        other = serve(paused_at("second.mp4", 7))
        assert view(other.url, *flags, "--size", "160x90", "--screenshot", tmp_path / "shot.png").returncode == 0
        assert set((cache / "media").iterdir()) == {cached_path(cache, first), cached_path(cache, second)}

        shutil.rmtree(cache)
        for frame in (50, 10):
            show(server, window, frame)
        assert "warning" not in window.output()


def test_a_large_clip_that_the_disk_has_damaged_is_fetched_again(tmp_path, serve):
    cache, clip = tmp_path / "cache", tmp_path / "large.mp4"
    numbered_clip(clip, 60, *FLAGS["mp4"])
    pad(clip, 65 << 20)  # The viewer does not hash so large a file before it plays it.
    copy = cached_path(cache, clip)
    copy.parent.mkdir(parents=True)
    damage(shutil.copy(clip, copy), 35, 40)
    server = serve(paused_at("large.mp4", 38))
    with Desktop() as desktop:
        window = desktop.open(server.url, "--cache", cache)
        window.wait_for("fetching a new copy of the video")
        window.until(lambda pixels: frame_number(pixels) == 38, "a frame that was damaged")
        wait_for_asset_errors(server, 0)
    assert copy.read_bytes() == clip.read_bytes()
