"""A state folder that 1.0 wrote opens whole."""

import shutil
from pathlib import Path

from outside import ask

HEADERS = {"Authorization": "Bearer sample-token-of-format-1"}
SCENE = 'local sc = require "scenecast"; sc.store.watch("level", function(level) print("level " .. level) end)'


def test_the_state_folder_opens_and_can_be_written(serve, tmp_path):
    state = shutil.copytree(Path(__file__).parent / "state", tmp_path / "state")
    for level in (7, 8):
        server = serve(SCENE, "--state", state, env={"SCENECAST_TOKEN": ""})
        server.wait_for(f"level {level}")
        board = ask(server, "GET", "store/board/%E6%9D%B1%E4%BA%AC", headers=HEADERS)
        assert board.json == {"rows": ["القاهرة", 0.5, None]}
        ages = {entry["key"]: entry["age"] for entry in ask(server, "GET", "store", headers=HEADERS).json["keys"]}
        assert ages.keys() == {"level", "board/東京"} and ages["board/東京"] > 3600
        assert ask(server, "PUT", "store/level", 8, headers=HEADERS).status == 204
        assert server.stop() == 0
