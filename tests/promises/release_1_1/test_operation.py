"""A state folder that 1.1 wrote opens whole, and the routes of controls and the media library keep their meaning."""

import json
import shutil
import time
from pathlib import Path

from api_client import ask
from ws_client import WebSocketClient

HERE = Path(__file__).parent / "operation"
EDITOR = {"Authorization": "Bearer editor"}
VALUES = {"notice": "Back at two", "logo": "media:Zoë 1.png", "tint": "#ff8800", "size": 3, "open": True, "shop": 2,
          "menu": "Dish,Price\nSoup,4.50",
          "list": [{"file": "media:clip.mp4", "seconds": 4, "days": "mon-fri", "from": "09:00", "to": "17:30",
                    "start": "2027-01-04", "finish": "2027-02-01"}]}
BANNED_SECRET, BAN = "one device", {"reason": "Zoë says no", "ban": 3600}


def test_a_media_library_of_format_1_opens_with_its_controls(serve, tmp_path):
    state = shutil.copytree(HERE / "state", tmp_path / "state")
    assert (state / "media/format").read_text() == "1\n"
    server = serve(HERE, "--state", state, env={"SCENECAST_EDITOR_TOKEN": "editor"})
    for line in ("media:Zoë 1.png: picture, 64 x 36, nil s", "media:clip.mp4: video, 64 x 36, 1 s",
                 "1 items, from 09:00", "Dish of the day: Soup"):
        server.wait_for(line)
    controls = ask(server, "GET", "controls", headers=EDITOR).json["controls"]
    assert {control["name"]: control["value"] for control in controls if "value" in control} == VALUES
    assert [file["name"] for file in ask(server, "GET", "media", headers=EDITOR).json["files"]] == [
        "Zoë 1.png", "clip.mp4"]
    original = ask(server, "GET", "media/Zo%C3%AB%201.png", headers=EDITOR).body
    assert original == (HERE / "state/media/files/Zoë 1.png").read_bytes()
    assert ask(server, "GET", "media/clip.mp4?thumbnail", headers=EDITOR).headers["Content-Type"].startswith("image/")

    assert ask(server, "GET", "controls/report", headers=EDITOR).body == b"noticeBack at two"
    assert ask(server, "PUT", "controls/menu", "Dish\nSoup\nPie", headers=EDITOR).status == 422
    assert ask(server, "PUT", "controls/clear", headers=EDITOR).status == 204
    assert ask(server, "GET", "controls/notice", headers=EDITOR).json["value"] == ""
    assert ask(server, "PUT", "media/copy.png", original, headers=EDITOR).status == 201
    assert ask(server, "DELETE", "media/copy.png", headers=EDITOR).status == 204
    server.wait_for("copy.png went")
    assert ask(server, "GET", "status", headers=EDITOR).status == 403


def test_the_token_the_store_and_the_bans_open_and_can_be_written(serve, tmp_path):
    state = shutil.copytree(HERE / "state", tmp_path / "state")
    headers = {"Authorization": "Bearer " + (state / "token").read_text().strip()}
    # The ban has long run out, so the file's times are moved to the present.
    bans = json.loads((state / "bans.json").read_bytes())
    bans["bans"][0]["until"] += time.time() - bans["saved"]
    (state / "bans.json").write_text(json.dumps(bans | {"saved": time.time()}))

    server = serve(HERE, "--state", state, env={"SCENECAST_TOKEN": ""})
    server.wait_for("sparse a b")
    keys = {entry["key"] for entry in ask(server, "GET", "store", headers=headers).json["keys"]}
    assert keys == {"size", "sparse", *(f"controls/{name}" for name in VALUES.keys() - {"size"})}
    with WebSocketClient(server, secret=BANNED_SECRET) as client:
        assert client.until("bye")[:2] == [4200, BAN["reason"]]
    [ban] = ask(server, "GET", "bans", headers=headers).json["bans"]
    assert 0 < ban["seconds_left"] <= BAN["ban"]
    assert ask(server, "DELETE", f"bans/{ban['uid']}", headers=headers).status == 204
    assert ask(server, "PUT", "controls/size", 5, headers=headers).status == 204
    assert server.stop() == 0

    server = serve(HERE, "--state", state, env={"SCENECAST_TOKEN": ""})
    assert ask(server, "GET", "bans", headers=headers).json["bans"] == []
    assert ask(server, "GET", "controls/size", headers=headers).json["value"] == 5
