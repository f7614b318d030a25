"""What release 1.1 stored for controls and the media library opens whole, and their routes keep their meaning."""

import shutil
from pathlib import Path

from api_client import ask

HERE = Path(__file__).parent / "operation"
EDITOR = {"Authorization": "Bearer editor"}
VALUES = {"notice": "Back at two", "logo": "media:Zoë 1.png", "tint": "#ff8800", "size": 3, "open": True, "shop": 2,
          "list": [{"file": "media:clip.mp4", "seconds": 4, "days": "mon-fri", "from": "09:00", "to": "17:30",
                    "start": "2027-01-04", "finish": "2027-02-01"}]}


def test_a_media_library_of_format_1_opens_with_its_controls(serve, tmp_path):
    state = shutil.copytree(HERE / "state", tmp_path / "state")
    assert (state / "media/format").read_text() == "1\n"
    server = serve(HERE, "--state", state, env={"SCENECAST_EDITOR_TOKEN": "editor"})
    for line in ("media:Zoë 1.png: picture, 64 x 36, nil s", "media:clip.mp4: video, 64 x 36, 1 s",
                 "1 items, from 09:00"):
        server.wait_for(line)
    controls = ask(server, "GET", "controls", headers=EDITOR).json["controls"]
    assert {control["name"]: control["value"] for control in controls if "value" in control} == VALUES
    assert [file["name"] for file in ask(server, "GET", "media", headers=EDITOR).json["files"]] == [
        "Zoë 1.png", "clip.mp4"]
    original = ask(server, "GET", "media/Zo%C3%AB%201.png", headers=EDITOR).body
    assert original == (HERE / "state/media/files/Zoë 1.png").read_bytes()
    assert ask(server, "GET", "media/clip.mp4?thumbnail", headers=EDITOR).headers["Content-Type"].startswith("image/")

    assert ask(server, "GET", "controls/report", headers=EDITOR).body == b"noticeBack at two"
    assert ask(server, "PUT", "controls/clear", headers=EDITOR).status == 204
    assert ask(server, "GET", "controls/notice", headers=EDITOR).json["value"] == ""
    assert ask(server, "PUT", "media/copy.png", original, headers=EDITOR).status == 201
    assert ask(server, "DELETE", "media/copy.png", headers=EDITOR).status == 204
    server.wait_for("copy.png went")
    assert ask(server, "GET", "status", headers=EDITOR).status == 403
