"""The sign starter: which classes it shows at a given time, and what staff can change."""

import shutil

from api_client import ask
from harness import ROOT, run_scene
from media_files import EDITOR, EDITOR_ENV, picture, upload

STARTER = ROOT / "examples/starters/sign"
HEADER = "Days,From,To,Class\n"


def board_at(folder, time, timetable):
    """Runs the starter with its clock stopped at a time in Berlin, and returns the texts of each card."""
    shutil.copytree(STARTER, folder, dirs_exist_ok=True)
    (folder / "timetable.csv").write_text(timetable, "utf-8")
    source = (STARTER / "main.lua").read_text("utf-8").replace("ZONE = nil", 'ZONE = "Europe/Berlin"')
    source = source.replace("sc.now()", f'sc.parse_time("{time}", ZONE)')
    (folder / "main.lua").write_text(source + """for _, card in ipairs(board:children()) do
        local labels = card:children()
        print(#labels == 0 and card.text or labels[2].text .. " " .. labels[1].text .. " " .. labels[3].text) end""",
                                     "utf-8")
    result = run_scene(folder)
    return result.stdout.splitlines() if result.returncode == 0 else result.stderr


def test_the_board_shows_what_is_on_and_what_comes_next(tmp_path):
    timetable = ("\ufeffdays;from;to;class\r\nSun;6:30 PM;7:30 PM;Café yoga\r\nSat & Sun;9:00;10:00;Spin\r\n"
                 "Saturdays;23:00;0:30;Night run\r\nMon to Wed;7:00;7:45;Swim\r\n")
    # The clocks go forward in the night before Sunday 28 March 2027.
    assert board_at(tmp_path, "2027-03-28 00:10", timetable) == [
        "Now 23:00 Night run", "Today 09:00 Spin", "Today 18:30 Café yoga", "Monday 07:00 Swim", "Tuesday 07:00 Swim",
        "Wednesday 07:00 Swim"]
    assert board_at(tmp_path, "2027-03-28 10:00", timetable)[0] == "Today 18:30 Café yoga"
    assert board_at(tmp_path, "2027-03-28 10:00", HEADER) == ["No classes this week"]
    assert "Spin (Sun): from: '9' is not a time" in board_at(tmp_path, "2027-03-28", HEADER + "Sun,9,10,Spin")


def texts(node):
    own = [node["text"]] if node.get("kind") == "label" else []
    return own + [text for child in node.get("children", []) for text in texts(child)]


def test_what_staff_save_is_shown_and_outlasts_a_restart(serve, tmp_path):
    def start():
        return serve(STARTER, "--state", tmp_path / "state", env=EDITOR_ENV)

    def save(name, value):
        return ask(server, "PUT", f"controls/{name}", value, headers=EDITOR)

    server = start()
    upload(server, "offer.png", picture())
    for name, value in {"title": "Zoë's <b>gym", "notice": "The pool is shut", "posters": [{"file": "media:offer.png"}],
                        "timetable": HEADER + "daily,00:00,24:00,Open gym"}.items():
        assert save(name, value).status == 204
    for timetable, cause in [(HEADER + "Mun,9:00,10:00,Spin", "Spin (Mun): days: no day named 'mun'"),
                             (HEADER + "Mon,9:00,,Spin", "Spin (Mon): it needs both From and To"),
                             (HEADER + "Mon,11:30,1:00,Spin", "To must be later than From"),
                             ("Day,From,To,Class\nMon,9:00,10:00,Spin", "no column named 'Days'")]:
        assert cause in save("timetable", timetable).json["error"]
    assert server.stop() == 0

    server = start()
    shown = texts(ask(server, "GET", "scene").json["stages"][0])
    assert {"Zoë's <b>gym", "The pool is shut", "Now"} <= set(shown) and shown.count("Open gym") == 6
    assert not server.complaints()
