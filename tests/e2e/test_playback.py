"""Video and sound, from the file to the pixels and the samples."""

import hashlib
import shutil
import struct

import numpy
import pytest

from api_client import ask
from desktop import Desktop, screenshot
from harness import BOT, SERVER, run, run_bots, wait_until
from playback import (CLICKS, LENGTHENING_DELAY, Loudspeaker, change, click, ffmpeg, frame_number, has_gap, is_regular,
                      numbered_clip, scene)
from relays import Broker, Relay


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    numbered_clip(folder / "count.mp4")
    numbered_clip(folder / "count.webm", 60, "-deadline", "realtime")
    click(folder / "click.wav")
    return folder


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path, dirs_exist_ok=True)


def run_in(folder, source, ticks=1):
    (folder / "main.lua").write_text(f'local sc = require "scenecast"; {source}')
    return run(SERVER, folder, "--ticks", ticks)


def test_every_format_of_sound_has_its_duration(folder):
    names = [f"tone.{extension}" for extension in ("wav", "mp3", "ogg", "flac", "m4a")]
    ffmpeg("-f", "lavfi", "-i", "sine=duration=1", *(folder / name for name in names))
    result = run_in(folder, "".join(f'print(sc.sound {{ file = "{name}" }}.duration) ' for name in names))
    assert [float(line) for line in result.stdout.split()] == pytest.approx([1] * len(names), abs=0.06), result.stderr


def test_a_file_that_cannot_play_is_refused_with_the_remedy(folder):
    ffmpeg("-i", folder / "count.mp4", "-frames", 2, "-c:v", "prores", folder / "prores.mov")
    whole = (folder / "count.mp4").read_bytes()
    (folder / "cut.mp4").write_bytes(whole[:len(whole) // 2])
    (folder / "text.mp4").write_text("This is no video.")
    for name, words in {"prores.mov": "ffmpeg -i 'prores.mov'", "cut.mp4": "", "text.mp4": "",
                        "gone.mp4": "there is no", "click.wav": "has no picture"}.items():
        result = run_in(folder, f'sc.video {{ file = "{name}" }}')
        assert result.returncode == 1 and f"'{name}'" in result.stderr and words in result.stderr, result.stderr


def test_a_clip_is_served_in_ranges_and_never_with_changed_bytes(folder, serve):
    server = serve(scene('file = "count.mp4"'))
    whole = (folder / "count.mp4").read_bytes()
    route = f"/assets/{hashlib.sha256(whole).hexdigest()[:32]}.mp4"
    part = ask(server, "GET", route, headers={"Range": "bytes=10-19"})
    assert (part.status, part.headers["Content-Type"], part.body) == (206, "video/mp4", whole[10:20])
    assert ask(server, "GET", route, headers={"Range": f"bytes={len(whole)}-"}).status == 416
    (folder / "count.mp4").write_bytes(bytes(len(whole)))
    assert ask(server, "GET", route).status >= 400


@pytest.mark.parametrize("name", ["count.mp4", "count.webm"])
def test_a_screenshot_has_the_very_frame(name, folder, serve):
    server = serve(scene(f'file = "{name}", playing = false, position = 1.35'))
    assert frame_number(screenshot(server.url, "--size", "160x90")) == 40


def test_a_video_is_turned_fitted_rounded_and_masked(folder, serve):
    ffmpeg("-filter_complex", "color=red:64x32:d=1[a];color=blue:64x32:d=1[b];[a][b]hstack", "-pix_fmt", "yuv420p",
           folder / "flat.mp4")
    # The track's matrix is rewritten here, because versions of ffmpeg differ in how they set a rotation.
    flat = (folder / "flat.mp4").read_bytes()
    matrix = flat.index(b"tkhd") + 44
    clockwise = struct.pack(">5i", 0, 65536, 0, -65536, 0)
    (folder / "turned.mp4").write_bytes(flat[:matrix] + clockwise + flat[matrix + len(clockwise):])
    server = serve("""local sc = require "scenecast"
        sc.stage:set { width = 300, height = 100, background = "#0f0" }
        local function add(x, more)
          sc.stage:add(sc.video { file = "turned.mp4", x = x, y = 50, width = 100, height = 100 }):set(more)
        end
        add(50, { fit = "contain" })
        add(150, { fit = "cover", corner_radius = 40 })
        add(250, { mask = sc.circle { x = 50, y = 50, radius = 30 } })""")
    pixels = screenshot(server.url)
    seen = {place: "rgb"[pixels[place[1], place[0]].argmax()] for place in [
        (50, 20), (50, 80), (20, 50), (150, 20), (105, 60), (103, 3), (250, 35), (250, 65), (250, 10)]}
    assert "".join(seen.values()) == "rbgrbgrbg", seen


@pytest.mark.parametrize("matrix, extent", [("bt709", "tv"), ("smpte170m", "tv"), ("bt709", "pc")])
def test_colours_follow_the_matrix_and_the_range(matrix, extent, folder, serve):
    ffmpeg("-f", "lavfi", "-i", "color=0x30c060:640x360:d=0.2,format=rgb24", "-vf",
           f"scale=out_color_matrix={matrix}:out_range={extent},format=yuv420p", "-colorspace", matrix,
           "-color_range", extent, folder / "green.mp4")
    server = serve(scene('file = "green.mp4", loop = true'))
    assert abs(screenshot(server.url, "--size", "160x90")[45, 80] - (0x30, 0xc0, 0x60)).max() <= 4


def test_six_viewers_follow_a_loop_a_pause_and_a_seek(folder, serve):
    server = serve(scene('file = "count.mp4", loop = true'))
    with Desktop() as desktop:
        def open_window(index):
            # The first draws YUV through OpenGL, in several tiles.
            flags = ["--max-texture", 256] if index == 0 else []
            return desktop.open(server.url, *flags, at=(160 * index, 0), size=(160, 90), software=index > 0)
        windows = [open_window(index) for index in range(5)]
        windows[0].until(lambda pixels: frame_number(pixels) > 40, "the end of a lap")
        windows[0].until(lambda pixels: 0 < frame_number(pixels) < 30, "the next lap")
        windows.append(open_window(5))
        for position, frame in ((1.75, 52), (0.25, 7)):
            change(server, playing=False, position=position)
            for window in windows:
                window.until(lambda pixels, frame=frame: frame_number(pixels) == frame, f"frame {frame}")
        change(server, playing=True, loop=False)
        for window in windows:
            window.until(lambda pixels: frame_number(pixels) == 59, "the last frame")


def test_a_browser_follows_a_loop_a_pause_and_a_seek(folder, serve, page):
    server = serve(scene('file = "count.webm", loop = true'))
    page.goto(server.url, 640, 360)

    def until(wanted, what):
        wait_until(lambda: wanted(frame_number(numpy.array(page.picture()))), what)
    until(lambda frame: 30 < frame < 60, "the end of a lap")
    until(lambda frame: 0 < frame < 30, "the next lap")
    change(server, playing=False, position=1.75)
    until(lambda frame: frame == 52, "frame 52")
    change(server, playing=True, loop=False)
    until(lambda frame: frame == 59, "the last frame")


def test_the_viewer_plays_clicks_half_a_second_apart(folder, serve):
    speaker = Loudspeaker(folder)
    with Desktop() as desktop:
        desktop.open(serve(CLICKS).url, "--volume", 0.5, env=speaker.env)
        wait_until(lambda: is_regular(speaker.onsets()), lambda: f"regular clicks in {speaker.onsets()}")
    assert speaker.samples().max() == pytest.approx(0.5 * 16000 / 32768, rel=0.1)


def test_a_new_audio_delay_moves_the_next_click(folder, serve):
    server = serve(CLICKS + LENGTHENING_DELAY)
    speaker = Loudspeaker(folder)
    with Desktop() as desktop:
        desktop.open(server.url, "--screen", "hall", env=speaker.env)
        wait_until(lambda: has_gap(speaker.onsets(), 0.54), lambda: f"a longer gap in {speaker.onsets()}")


def test_a_looping_videos_own_sound_keeps_its_beat(folder, serve):
    beat = "aevalsrc='0.5 * cos(6000 * t) * lt(mod(t + 0.4, 0.5), 0.02)'"
    ffmpeg("-i", folder / "count.mp4", "-f", "lavfi", "-i", beat, "-t", 2, "-c:v", "copy", folder / "beat.mp4")
    speaker = Loudspeaker(folder)
    with Desktop() as desktop:
        desktop.open(serve(scene('file = "beat.mp4", loop = true')).url, env=speaker.env)
        wait_until(lambda: is_regular(speaker.onsets()), lambda: f"regular clicks in {speaker.onsets()}")


def test_a_browser_schedules_clicks_half_a_second_apart(folder, serve, page):
    page.goto(serve(CLICKS).url)
    if not page.evaluate("""(async () => {
            const context = new AudioContext();
            await new Promise((done) => setTimeout(done, 1500));
            return context.currentTime > 0;
          })()"""):
        pytest.skip("this browser plays no sound without an audio device")
    page.evaluate("""(() => {
        const { start } = AudioBufferSourceNode.prototype;
        window.onsets = [];
        AudioBufferSourceNode.prototype.start = function (when, ...rest) {
          onsets.push(when);
          start.call(this, when, ...rest);
        };
      })()""")
    wait_until(lambda: is_regular(page.evaluate("onsets")), lambda: f"regular clicks in {page.evaluate('onsets')}")


def test_a_viewer_without_an_audio_device_shows_the_picture(folder, serve):
    server = serve(scene('file = "count.mp4", loop = true', CLICKS))
    with Desktop() as desktop:
        window = desktop.open(server.url, env={"SDL_AUDIODRIVER": "none"})
        window.until(lambda pixels: frame_number(pixels) > 30, "the video")


def test_a_bot_reads_the_position(folder, serve):
    server = serve(scene('file = "count.mp4", playing = false, position = 1.5'))
    (folder / "bot.lua").write_text("""return function(bot)
        bot:wait_until(function() return bot:find "clip" end)
        local clip = bot:find "clip"
        assert(clip.kind == "video" and clip.position == 1.5 and clip.duration == 2 and clip.playing == false)
      end""")
    result = run(BOT, server.url, folder / "bot.lua")
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_bot_sees_the_position_of_a_loop_move(folder, serve):
    run_bots(serve(scene('file = "count.mp4", loop = true, rate = 0.1')).url, folder, """return function(bot)
        local clip = bot:wait_until(function() return bot:find "clip" end)
        local first = clip.position
        bot:wait_until(function() return clip.position > first end, 30)
      end""")


def test_a_relay_serves_the_clip(folder, serve):
    with Broker() as broker:
        serve(scene('file = "count.mp4", playing = false, position = 1.35'), "--nats", broker.url)
        with Relay(broker.url) as relay:
            assert frame_number(screenshot(relay.url, "--size", "160x90")) == 40
