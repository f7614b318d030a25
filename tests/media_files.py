"""Makes small pictures and clips, and uploads them to a server's media library."""

import io
from urllib.parse import quote

from PIL import Image

from api_client import ask
from harness import run

EDITOR_TOKEN = "token-of-the-editor"
EDITOR_ENV = {"SCENECAST_EDITOR_TOKEN": EDITOR_TOKEN}
EDITOR = {"Authorization": f"Bearer {EDITOR_TOKEN}"}


def picture(color="red", size=(64, 36), kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", size, color).save(file, kind)
    return file.getvalue()


def clip(path, *colors, seconds=1):
    """Writes an H.264 clip that shows each colour in turn for so many seconds, and returns its bytes."""
    parts = "".join(f"color={color}:size=64x36:rate=10:duration={seconds}[v{i}];" for i, color in enumerate(colors))
    graph = parts + "".join(f"[v{i}]" for i in range(len(colors))) + f"concat=n={len(colors)}"
    made = run("ffmpeg", "-y", "-v", "error", "-filter_complex", graph, "-pix_fmt", "yuv420p", "-movflags", "faststart",
               path)
    assert made.returncode == 0, made.stderr
    return path.read_bytes()


def media_route(name):
    return f"media/{quote(name, safe='')}"


def upload(server, name, data, headers=None):
    return ask(server, "PUT", media_route(name), data, headers=headers)


def listed(server):
    return {file["name"]: file for file in ask(server, "GET", "media").json["files"]}
