"""The server keeps each clip open once, and closes one that has been deleted so that the disk can reuse its space."""

from api_client import ask
from harness import wait_until
from media_files import clip, media_route, upload
from process_stats import deleted_files, open_files

SCENE = """
local sc = require "scenecast"
sc.on_event("show", function(name) sc.stage:add(sc.video { name = name, file = "media:" .. name }) end)
sc.on_event("load twice", function(name)
  for i = 1, 2 do sc.load("media:" .. name, function(ok) print("load " .. i, ok) end) end
end)
sc.on_event("remove", function(name) sc.stage:find(name):remove() end)
"""


def test_a_deleted_clip_is_closed_once_no_node_shows_it(serve, tmp_path):
    server = serve(SCENE)
    for name, color in (("kept.mp4", "red"), ("removed.mp4", "blue")):
        assert upload(server, name, clip(tmp_path / name, color)).status == 201
        assert ask(server, "POST", "events/show", name).status < 300
        assert ask(server, "DELETE", media_route(name)).status == 204

    def open_clips():
        return {path.rsplit("/", 1)[1] for path in deleted_files(server.popen.pid) if path.endswith(".mp4")}
    assert open_clips() == {"kept.mp4", "removed.mp4"}
    ask(server, "POST", "events/remove", "removed.mp4")
    wait_until(lambda: open_clips() == {"kept.mp4"}, open_clips)
    ask(server, "POST", "events/remove", "kept.mp4")
    wait_until(lambda: not open_clips(), open_clips)


def test_two_loads_of_one_clip_keep_it_open_once(serve, tmp_path):
    server = serve(SCENE)
    assert upload(server, "a.mp4", clip(tmp_path / "a.mp4", "red")).status == 201
    ask(server, "POST", "events/load%20twice", "a.mp4")
    server.wait_for("load 1\ttrue")
    server.wait_for("load 2\ttrue")
    assert len([path for path in open_files(server.popen.pid) if path.endswith("a.mp4")]) == 1
