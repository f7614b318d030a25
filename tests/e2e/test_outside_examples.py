"""examples/departures and examples/cues, driven as the manual says."""

import os

from api_client import ask, metrics, nodes, udp_port
from harness import ROOT, TOKEN, Server, run, wait_until

DEPARTURES, CUES = ROOT / "examples/departures", ROOT / "examples/cues"


def boards(server):
    """Each board's parts by name, by the board's name."""
    return {stage["name"]: {part.get("name"): part for part in stage["children"]}
            for stage in ask(server, "GET", "scene").json["stages"]}


def rows(board):
    """The destination and height of each row."""
    return [(row["children"][2]["text"], row["y"]) for row in board["trains"].get("children", ())]


def test_f16_departures_slide_mark_stale_data_and_come_back_after_a_restart(tmp_path):
    trains = [{"id": town, "time": "10:00", "platform": platform, "en": town}
              for town, platform in [("Cairo", 1), ("Kyoto", 2), ("Leeds", 1.0)]]
    with Server(tmp_path, DEPARTURES, "--state", tmp_path) as server:
        assert len(rows(boards(server)["main"])) == 6 and nodes(server)["sample"]["visible"]
        ask(server, "PUT", "controls/sample", False)
        wait_until(lambda: boards(server)["main"]["warning"]["visible"], "the boards to wait for the feed")
        assert rows(boards(server)["main"]) == []
        ask(server, "PUT", "controls/sample", True)
        fed = run(DEPARTURES / "feed", server.url, env={**os.environ, "SCENECAST_TOKEN": TOKEN})
        assert fed.returncode == 0, fed.stdout + fed.stderr
        assert [len(rows(boards(server)[name])) for name in ("main", "platform-3-portrait")] == [6, 12]
        refused = ask(server, "PUT", "store/departures", {"departures": [{"id": 1}]})
        assert refused.json == {"error": 'departure 0 needs a text for "time"'}
        for shown, expected in [(trains, [("Cairo", -73), ("Leeds", -209)]), (trains[1:], [("Leeds", -73)])]:
            ask(server, "PUT", "store/departures", {"departures": shown})
            at_rest = ask(server, "GET", "/healthz").json["tick"] + 75
            wait_until(lambda: ask(server, "GET", "/healthz").json["tick"] > at_rest, "the rows to slide")
            assert rows(boards(server)["platform-1"]) == expected
        ask(server, "PUT", "store/notice", "Mind the gap")
        assert all(board["notice"]["children"][1]["text"] == "Mind the gap" and not board["warning"]["visible"]
                   for board in boards(server).values())
        assert metrics(server)["script_errors_total"] == 0
    with Server(tmp_path, DEPARTURES, "--state", tmp_path, "--", "0.01") as server:
        board = boards(server)["platform-2"]
        assert [town for town, _ in rows(board)] == ["Kyoto"]
        assert board["warning"]["visible"] and "No live information" in board["warning"]["children"][1]["text"]


def test_cues_may_be_fired_twice_and_out_of_order(serve):
    server = serve(CUES, "--osc", 0)
    port = udp_port(server, "OSC")

    def play(*messages):
        total = metrics(server)["osc_received_total"] + len(messages)
        for message in messages:
            run("oscsend", "127.0.0.1", port, *message.split())
        wait_until(lambda: metrics(server)["osc_received_total"] == total and not metrics(server)["running_actions"],
                   "the cues to settle")
        return {name for name, node in nodes(server).items() if node["kind"] == "node" and node["opacity"]}

    assert play() == {"opening"}
    assert ask(server, "PUT", "controls/team-2").status == 204
    assert play() == {"Red Foxes", "fox.png", "board"}
    assert play("/cue/13/go", "/cue/10/go i 1", "/cue/12/go f 1", "/cue/12/go", "/cue/11/go i 0", "/level s loud",
                "/score/2 f 90") == {"Polar Bears", "bear.png", "board"}
    assert ask(server, "GET", "controls/score-2").json["value"] == 90
    assert play("/clear") == set() and metrics(server)["script_errors_total"] == 0
