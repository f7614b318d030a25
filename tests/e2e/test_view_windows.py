"""Real viewer windows under Xvfb, driven by xdotool and read from the frame buffer."""

import glob
import json
import os
import signal
import socket
import urllib.request

import numpy
import pytest
from PIL import Image

from desktop import NO_BUS, Desktop, centre_of, screenshot, view
from harness import TOKEN, VIEW, Process, run, wait_until

HEAD = 'local sc = require "scenecast"\nlocal A = sc.actions\n'
RED, GREEN, BLUE, BALL, AMBER = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 112, 67), (255, 183, 77)


@pytest.fixture
def desktop():
    with Desktop() as opened:
        yield opened


def filled(color):
    return lambda pixels: (pixels == color).all()


def has_headline(pixels):
    return centre_of(pixels, AMBER)


def test_a_click_on_the_ball_in_one_window_makes_it_jump_in_both(serve, desktop):
    server = serve(HEAD + """
        sc.stage:set { width = 1280, height = 720, background = "#101820" }

        local ball = sc.stage:add(sc.circle { name = "ball", x = 440, y = 360, radius = 40, color = "#ff7043" })
        local glide = A.ease(A.move_by(2, 400, 0), "sine_in_out")
        ball:run(A.forever(A.sequence(glide, A.reverse(glide))))

        ball:on_touch {
          began = function(node, touch) node:run(A.jump_by(0.5, 0, 0, 80, 1)) end,
        }
    """)
    windows = [desktop.open(server.url), desktop.open(server.url, at=(400, 0))]
    for window in windows:
        window.until(lambda pixels: abs((centre_of(pixels, BALL) or (0, 0))[1] - 89.5) < 1, "the ball, on its line")
    jumped = set()

    def click_and_watch():
        """The ball moves, so on a busy machine a click can miss."""
        balls = [centre_of(window.pixels(), BALL) for window in windows]
        jumped.update(index for index, ball in enumerate(balls) if ball and ball[1] < 89.5 - 12)
        if balls[0] and balls[0][1] > 89:
            windows[0].click(*balls[0])
        return len(jumped) == 2
    wait_until(click_and_watch, "a jump in both windows")


def test_f15_touches_land_on_turned_letterboxed_and_resized_windows(serve, desktop):
    server = serve(HEAD + """
        sc.stage:set { width = 400, height = 200, background = "#00f" }
        sc.stage:add(sc.rect { x = 90, y = 150, width = 20, height = 20, color = "#f00" })
        sc.screen("turned", { rotate = 180 })
        local function report(phase)
          return function(touch) print(phase, touch.x, touch.y); return true end
        end
        sc.stage:add_touch_handler { kind = "targeted", began = report "began",
                                     moved = report "moved", ended = report "ended" }
    """)
    taps = 0

    def ending(count):
        return [float(word) for word in server.wait_for("ended", count).split()[1:]]

    def tap(window, scale):
        nonlocal taps
        drawn = window.until(lambda pixels: abs((pixels[:, :, 2] == 255).sum() / scale ** 2 - 79600) < 900
                             and centre_of(pixels, RED), "the stage, whole")
        window.click(*centre_of(drawn, RED))
        taps += 1
        assert ending(taps) == pytest.approx([90, 150], abs=1.5)

    plain = desktop.open(server.url, size=(200, 200))
    tap(plain, 0.5)
    tap(desktop.open(server.url, "--rotate", 90, at=(0, 300), size=(300, 400)), 1)
    tap(desktop.open(server.url, "--rotate", 90, "--screen", "turned", at=(700, 0), size=(100, 300)), 0.5)
    plain.command("windowfocus", "--sync")  # as a window manager would: a drag leaves only a window with the focus
    plain.resize(600, 200)
    tap(plain, 1)
    plain.mouse(300, 100, "mousedown", 1)
    plain.mouse(650, 250)
    server.wait_for("moved")
    plain.mouse(650, 250, "mouseup", 1)
    assert ending(taps + 1) == pytest.approx([550.5, -50.5], abs=0.1)


@pytest.mark.parametrize("driver", ["opengl", "opengles2"])
def test_the_graphics_driver_draws_what_a_screenshot_does(serve, desktop, tmp_path, driver):
    pattern = numpy.random.default_rng(1).integers(0, 256, (12, 16, 4), dtype=numpy.uint8)
    Image.fromarray(pattern).resize((600, 450), Image.BICUBIC).save(tmp_path / "cloud.png")
    server = serve(HEAD + """
        sc.stage:set { width = 640, height = 360, background = "#234" }
        sc.stage:add(sc.sprite { image = "cloud.png", x = 200, y = 180, scale = 0.7, rotation = 20, color = "#fc8" })
        local card = sc.stage:add(sc.rect { x = 460, y = 240, width = 220, height = 110, corner_radius = 24, stroke = 5,
                                            color = "#08f", opacity = 200, rotation = -9, clip = true })
        card:add(sc.label { text = "Cut at the edge", font_size = 44, x = 110, y = 55 })
        sc.stage:add(sc.circle { x = 420, y = 90, radius = 50, color = "#f44" })
        sc.stage:add(sc.qr { text = "scenecast", x = 560, y = 80, width = 120, height = 120 })
    """)
    expected = screenshot(server.url, "--size", "640x400")
    # SDL unloads Mesa on the way out, which would make what Mesa's globals hold look like a leak.
    env = {"SDL_RENDER_DRIVER": driver, "LD_PRELOAD": " ".join(glob.glob("/usr/lib/*/dri/swrast_dri.so")),
           "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    window = desktop.open(server.url, "--max-texture", 256, size=(640, 400), software=False, env=env)
    window.wait_for(f"drawing with {driver} ")
    window.until(lambda pixels: abs(pixels - expected).max() <= 6, "the same picture")


def test_without_a_driver_that_can_blend_it_draws_in_software(serve, desktop):
    server = serve(HEAD + """
        sc.stage:set { width = 320, height = 180, background = "#00f" }
        sc.stage:add(sc.rect { x = 160, y = 90, width = 90, height = 50, rotation = 20, color = "#f00", opacity = 99 })
    """)
    expected = screenshot(server.url)
    window = desktop.open(server.url, software=False,
                          env={"SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0"})
    window.wait_for("no usable graphics driver")
    window.until(lambda pixels: numpy.array_equal(pixels, expected), "the same picture")


def test_motion_is_blended_between_ticks(serve, desktop):
    server = serve(HEAD + """
        sc.stage:set { width = 320, height = 180 }
        local step = A.move_by(1, 160, 0) -- 40 pixels a tick
        sc.stage:add(sc.rect { x = 80, y = 90, width = 10, height = 10, color = "#f00" })
          :run(A.forever(A.sequence(step, A.reverse(step))))
    """, "--hz", 4)
    places = set()

    def watch(pixels):
        places.add((centre_of(pixels, RED) or (0, 0))[0] // 4)
        return len(places) > 15
    desktop.open(server.url).until(watch, "more places than the five that the ticks give")


def test_f1_f16_it_starts_first_says_when_the_server_is_gone_and_comes_back(serve, desktop):
    with socket.socket() as reserved:  # bound but not listening: nobody else gets the port, and the server may
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        window = desktop.open(f"127.0.0.1:{port}")
        window.until(has_headline, "a notice before there is a server")
        first = serve(HEAD + 'sc.stage:add(sc.rect { x = 960, y = 540, width = 1920, height = 1080, color = "#f00" })',
                      port=port)
        window.until(filled(RED), "the first scene")
        first.stop(signal.SIGKILL)
        stale = window.until(has_headline, "a notice over the old picture")
        assert 100 < stale[0, 0, 0] < 160, "the old picture stays, dimmed"
        serve(HEAD + 'sc.stage.background = "#0f0"', port=port)
        window.until(filled(GREEN), "the second scene, without the old nodes")
    assert window.stop(signal.SIGINT) == 0


def test_f16_the_offline_image_replaces_an_old_picture(serve, desktop, tmp_path):
    Image.new("RGB", (64, 36), BLUE).save(tmp_path / "closed today.png")
    server = serve(HEAD + 'sc.stage.background = "#0f0"')
    window = desktop.open(server.url, "--offline", tmp_path / "closed today.png", "--offline-after", 0.2)
    window.until(filled(GREEN), "the scene")
    assert server.stop() == 0
    window.until(filled(BLUE), "the offline image")
    result = view(server.url, "--offline", server.scene)
    assert result.returncode == 1 and "main.lua: it is not a PNG, JPEG, WebP, GIF" in result.stderr


def test_an_undeclared_or_refused_screen_says_so_until_it_is_declared(serve, desktop):
    scene = HEAD + 'sc.stage.background = "#0f0"\nsc.screen("locked", { key = "sesame" })\n'
    server = serve(scene)
    lobby = desktop.open(server.url, "--screen", "lobby")
    locked = desktop.open(server.url, "--screen", "locked", at=(400, 0))
    locked.wait_for("key")
    locked.until(has_headline, "a refusal")
    lobby.wait_for("lobby")
    lobby.until(has_headline, "a notice")
    server.scene.write_text(scene + 'sc.screen("lobby", {})')
    server.popen.send_signal(signal.SIGHUP)
    lobby.until(filled(GREEN), "the scene")


def test_f17_a_reload_brings_a_replaced_image_and_never_flashes(serve, desktop, tmp_path):
    Image.new("RGB", (1920, 1080), RED).save(tmp_path / "poster.png")
    server = serve(HEAD + 'sc.stage:add(sc.sprite { image = "poster.png", x = 960, y = 540 })')
    window = desktop.open(server.url)
    window.until(filled(RED), "the first image")
    Image.new("RGB", (1920, 1080), GREEN).save(tmp_path / "poster.png")
    server.popen.send_signal(signal.SIGHUP)
    seen = set()

    def watch(pixels):
        seen.add(tuple(pixels[90, 160]))
        return filled(GREEN)(pixels)
    window.until(watch, "the second image")
    assert seen <= {RED, GREEN}


def call(server, route, body=None):
    request = urllib.request.Request(f"{server.url}api/v1/{route}", body and json.dumps(body).encode(),
                                     {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.loads(response.read() or "null")


def test_f22_it_reports_its_state_rests_when_still_and_shows_its_name_on_request(serve, desktop):
    server = serve(HEAD + """
        sc.stage.background = "#0f0"
        sc.screen("lobby", {})
        local spinner = sc.stage:add(sc.rect { x = 960, y = 540, width = 400, height = 40 })
        spinner:run(A.forever(A.rotate_by(1, 90)))
        sc.on_event("stop", function() spinner:remove() end)
    """)
    window = desktop.open(server.url, "--screen", "lobby", size=(320, 180))

    def reports(condition):
        return any(condition(client) for client in call(server, "clients")["clients"])
    window.until(lambda pixels: centre_of(pixels, GREEN), "the scene")
    call(server, "identify", {"screen": "lobby"})
    window.until(lambda pixels: pixels[0, 0, 2] > 150 and centre_of(pixels, (255, 255, 255)), "its name")
    wait_until(lambda: reports(lambda c: c["ready"] and c["fps"] and (c["width"], c["height"]) == (320, 180)), "frames")
    call(server, "events/stop", [1])
    wait_until(lambda: reports(lambda client: not client["fps"]), "no more frames")
    window.until(filled(GREEN), "the scene again")


def test_full_screen_fills_the_display_and_ctrl_q_quits(serve, desktop):
    server = serve(HEAD + 'sc.stage:set { width = 100, height = 70, background = "#0f0" }')
    with Process(VIEW, server.url, "--software", "--cache", "", "--fullscreen", env=desktop.env) as viewer:
        wait_until(lambda: filled(GREEN)(desktop.frame), viewer.output)
        desktop.xdotool("search", "--name", "scenecast", "windowfocus", "--sync", "key", "--window", 0, "ctrl+q")
        assert viewer.stop(None) == 0
    result = run(VIEW, server.url, "--display", 3, env={**os.environ, **desktop.env})
    assert result.returncode == 1 and "no --display 3" in result.stderr


def test_it_warns_when_there_is_no_display(serve):
    env = {**NO_BUS, "SDL_VIDEODRIVER": "dummy"}
    with Process(VIEW, serve().url, "--software", "--cache", "", env=env) as viewer:
        viewer.wait_for("found no display")
        viewer.wait_for("connected")
