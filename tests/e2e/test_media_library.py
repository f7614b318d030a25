"""The media library: uploads, their checks, and what a crash or a full disk leaves."""

import contextlib
import io
import os
import random
import resource
import signal
import socket
import time
import wave

from PIL import Image

from api_client import ask
from harness import SERVER, TOKEN, VIEW, run, wait_until
from media_files import clip, listed, media_route, picture, upload

SCENE = """
local sc = require "scenecast"
for _, file in ipairs(sc.media.list()) do print("has " .. file.path) end
sc.media.watch(function(name, file)
  print(file and ("%s is a %s of %s"):format(name, file.kind, file.width) or name .. " is gone")
  if file and name == "wall.png" and not sc.stage:find "wall" then
    sc.stage:add(sc.sprite { name = "wall", image = file.path, x = 960, y = 540, width = 1920, height = 1080 })
  end
end)
"""


def noise(seed, side=200):
    file = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(3 * side * side)).save(file, "PNG")
    return file.getvalue()


def sound():
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(8000))
    return file.getvalue()


def begin_upload(server, name, length):
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall(f"PUT /api/v1/media/{name} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
                       f"Content-Length: {length}\r\n\r\n".encode())
    return connection


def test_pictures_clips_and_sounds_are_stored_listed_and_served(serve, tmp_path):
    state = tmp_path / "state"
    server = serve(SCENE, "--state", state)
    assert not (state / "media").exists()
    files = {"Zoë & <b> 100%+#1.JPG": picture(size=(1600, 900), kind="JPEG"), "a.mp4": clip(tmp_path / "a.mp4", "blue"),
             "b.wav": sound(), "c.svg": b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="80">'
                                        b'<script>alert(1)</script><rect width="40" height="80"/></svg>'}
    for name, data in files.items():
        answer = upload(server, name, data)
        assert (answer.status, answer.json["path"]) == (201, f"media:{name}"), answer.body
    server.wait_for("a.mp4 is a video of 64")
    before = listed(server)
    assert [(file["kind"], file.get("height"), file.get("duration")) for file in before.values()] == [
        ("picture", 900, None), ("video", 36, 1), ("sound", None, 0.5), ("picture", 80, None)]
    assert server.stop() == 0

    server = serve(SCENE, "--state", state)
    server.wait_for("has media:c.svg")
    assert listed(server) == before
    for name, data in files.items():
        original = ask(server, "GET", media_route(name))
        assert original.body == data and original.headers["Content-Type"] == "application/octet-stream"
        assert original.headers["Content-Disposition"].startswith("attachment")
        assert original.headers["X-Content-Type-Options"] == "nosniff"
    sizes = [Image.open(io.BytesIO(ask(server, "GET", media_route(name) + "?thumbnail").body)).size
             for name in files if name != "b.wav"]
    assert sizes == [(320, 180), (64, 36), (40, 80)]
    # A Mac spells the name with a combining accent.
    assert upload(server, "Zoe\u0308 & <b> 100%+#1.JPG", picture()).status == 200
    assert ask(server, "DELETE", "media/a.mp4").status == 204
    server.wait_for("a.mp4 is gone")
    assert ask(server, "DELETE", "media/a.mp4").status == ask(server, "GET", "media/a.mp4").status == 404
    assert len(listed(server)) == 3 and not list(state.glob("media/*/a.mp4*"))


def test_a_new_upload_replaces_the_picture_on_screen_with_no_reload(serve, tmp_path):
    server = serve(SCENE, env={"TMPDIR": str(tmp_path)})

    def shown():
        run(VIEW, server.url, "--size", "64x36", "--cache", "", "--screenshot", tmp_path / "shot.png")
        return Image.open(tmp_path / "shot.png").convert("RGB").getpixel((32, 18))
    for color in ((255, 0, 0), (0, 0, 255)):
        upload(server, "wall.png", picture(color))
        wait_until(lambda color=color: shown() == color, f"{color} on the screen")
    assert ask(server, "GET", "status").json["reloads"] == 0
    assert list(tmp_path.glob("scenecast-media-*"))
    assert server.stop() == 0
    assert not list(tmp_path.glob("scenecast-media-*"))


def test_a_bad_upload_is_refused_and_changes_nothing(serve, tmp_path):
    state = tmp_path / "state"
    server = serve(SCENE, "--state", state)
    good, movie = noise(1), clip(tmp_path / "a.mp4", "blue", "red")
    upload(server, "a.png", good)
    before = listed(server)
    for name, data, status, cause in [
        ("a.png", b"", 422, "empty"), ("a.png", good[:len(good) // 2], 422, "'a.png' was not stored"),
        ("a.png", b"<html>no</html>", 422, "not stored"), ("a.png", movie, 422, "not stored"),
        ("a.mp4", movie[:len(movie) * 3 // 4], 422, "not stored"), ("a.mp4", b"#EXTM3U\na.png\n", 422, "not stored"),
        ("../a.png", good, 400, "slash"), ("b\\a.png", good, 400, "slash"), (".a.png", good, 400, "a dot"),
        ("a.png ", good, 400, "a space"), ("a\n.png", good, 400, "control character"),
        ("a\u202egnp.png", good, 400, "control character"), ("é" * 100 + ".png", good, 400, "200 bytes"),
    ]:
        answer = upload(server, name, data if status != 400 else b"x")
        assert answer.status == status and cause in answer.json["error"], (name, answer.body)
        assert str(state) not in answer.json["error"]
    form = upload(server, "a.png", b"x", {"Authorization": f"Bearer {TOKEN}", "Content-Type": "multipart/form-data"})
    assert form.status == 400 and "-T FILE" in form.json["error"]
    with begin_upload(server, "a.png", 2_000_000_001) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    with begin_upload(server, "a.png", len(good)) as connection:
        connection.sendall(good[:-1])
        wait_until(lambda: os.listdir(state / "media/incoming"), "the upload to reach the disk")
    wait_until(lambda: not os.listdir(state / "media/incoming"), "the broken upload to be removed")
    assert listed(server) == before and ask(server, "GET", "media/a.png").body == good


def test_a_full_disk_fails_the_upload_and_not_the_show(serve, tmp_path):
    server = serve(SCENE, "--state", tmp_path / "state")
    upload(server, "a.png", picture())
    resource.prlimit(server.popen.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    answer = upload(server, "a.png", noise(1, 500))
    assert answer.status == 507 and "cannot write" in answer.json["error"]
    assert ask(server, "GET", "media/a.png").body == picture()
    assert ask(server, "PUT", "store/key", 1).status == 204
    assert upload(server, "b.png", picture()).status == 201


def test_a_newer_format_is_refused_and_a_copied_file_is_taken_in(serve, tmp_path):
    media = tmp_path / "state/media"
    (media / "files").mkdir(parents=True)
    (media / "files/copied.png").write_bytes(picture())
    (media / "files/cafe\u0301.png").write_bytes(picture())  # A Mac writes the accent apart from its letter.
    (media / "files/notes.txt").write_text("no picture")
    (media / "format").write_text("2\n")
    result = run(SERVER, "--port", 0, "--state", media.parent)
    assert result.returncode == 1 and "format 2, from a newer scenecast" in result.stderr
    assert sorted(os.listdir(media)) == ["files", "format"]
    (media / "format").write_text("1\n")
    server = serve(SCENE, "--state", media.parent)
    assert list(listed(server)) == ["caf\u00e9.png", "copied.png"]
    assert ask(server, "GET", "media/caf%C3%A9.png").body == picture()
    server.wait_for("notes.txt")


def test_after_kill_9_during_an_upload_the_file_is_the_old_one_or_the_new_one(serve, tmp_path):
    state, chance = tmp_path / "state", random.Random(19)
    incoming, record = state / "media/incoming", state / "media/info/a.png.json"
    server = serve(None, "--state", state)
    present = noise(0)
    began = time.monotonic()
    upload(server, "a.png", present)
    upload_s = time.monotonic() - began
    outcomes = set()
    for turn in range(1, 101):
        new = noise(turn, 100 + turn)
        with begin_upload(server, "a.png", len(new)) as connection:
            # The kill comes in the body, in the check, in the moves that follow it, or after the answer.
            moment = chance.choices(["body", "check", "moves", "answer"], [76, 12, 10, 2])[0] if turn > 1 else "answer"
            connection.sendall(new[:chance.randrange(1, len(new))] if moment == "body" else new)
            if moment == "body":
                wait_until(lambda: incoming.exists() and os.listdir(incoming), "the upload to reach the disk")
            elif moment == "check":
                time.sleep(chance.uniform(0, min(upload_s, 0.3)))
            elif moment == "moves":
                connection.setblocking(False)
                while record.exists() and not answered(connection):
                    time.sleep(0.0002)
            else:
                assert connection.recv(12) == b"HTTP/1.1 200"
            server.stop(signal.SIGKILL)
        server = serve(None, "--state", state)
        found = ask(server, "GET", "media/a.png").body
        assert found == new or (found == present and moment != "answer"), (turn, moment)
        outcomes.add(found == new)
        present = found
        assert listed(server)["a.png"]["width"] == Image.open(io.BytesIO(found)).width
        assert Image.open(io.BytesIO(ask(server, "GET", "media/a.png?thumbnail").body)).size == Image.open(
            io.BytesIO(found)).size
        assert not incoming.exists()
    assert outcomes == {False, True}


def answered(connection):
    with contextlib.suppress(BlockingIOError):
        connection.recv(1)
        return True
    return False
