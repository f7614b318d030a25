"""Controls over HTTP, and the editor token."""

import re

import pytest

from api_client import ask
from harness import SERVER, TOKEN, run, run_scene
from media_files import EDITOR, EDITOR_ENV, picture, upload

SCENE = """
local sc = require "scenecast"
local function control(name, options)
  return sc.control(name, options, function(value) print(("%s = %s"):format(name, value)) end)
end
control("go", { kind = "button", label = "Go" })
local notice = control("notice", { kind = "text", max = 5, key = "notice" })
control("level", { kind = "number", min = 0, max = 1, step = 0.1, default = 0.5 })
control("open", { kind = "toggle" })
control("team", { kind = "choice", choices = { "owls", 2, { value = "x", label = "Foxes" } } })
control("tint", { kind = "color", default = "#ff8800" })
control("logo", { kind = "media", accept = "picture", default = "logo.png" })
control("list", { kind = "playlist" })
sc.control("fail", { kind = "button" }, function() error "no" end)
sc.control("reset", { kind = "button" }, function() notice.value = "reset" end)
sc.control("report", { kind = "download", file = 'a "b"\\r\\nc.csv' }, function() return "a,b\\n" .. notice.value end)
sc.store.check("notice", function(text) return text ~= "rude", "be polite" end)
"""


def values(server):
    return {control["name"]: control.get("value") for control in ask(server, "GET", "controls").json["controls"]}


def test_values_reach_the_scene_and_outlast_a_restart(serve, tmp_path):
    server = serve(SCENE, "--state", tmp_path / "state")
    assert upload(server, "a.png", picture()).status == 201
    server.wait_for("level = 0.5")
    assert not any(line.startswith(("go", "notice", "open")) for line in server.out)
    wanted = {"notice": "Zoë 🦊", "level": 0.3, "open": True, "team": 2, "tint": "#00ff00", "logo": "media:a.png",
              "list": [{"file": "media:a.png", "seconds": 4, "days": "mon-fri", "from": "22:00", "to": "02:00"}]}
    for name, value in wanted.items():
        assert ask(server, "PUT", f"controls/{name}", value).status == 204
    server.wait_for('notice = Zoë 🦊')
    assert ask(server, "GET", "store/notice").json == "Zoë 🦊"
    assert server.stop() == 0

    server = serve(SCENE, "--state", tmp_path / "state")
    assert values(server).items() >= wanted.items()
    server.wait_for("team = 2")
    assert ask(server, "PUT", "controls/level", b"null").status == 204
    server.wait_for("level = 0.5")
    assert ask(server, "DELETE", "media/a.png").status == 204
    server.wait_for('logo = logo.png')
    # A playlist keeps a deleted file, and can still be edited.
    assert ask(server, "PUT", "controls/list", wanted["list"] * 2).status == 204

    choices_end = '"x", label = "Foxes" } }'
    changed = SCENE.replace('"owls", 2,', '"owls",').replace(choices_end, choices_end + ', default = "x"')
    server.scene.write_text(changed)
    assert ask(server, "POST", "reload").status == 200
    assert values(server)["team"] == "x"


def test_buttons_and_downloads_run_the_scenes_function(serve):
    server = serve(SCENE)
    for presses in (1, 2):
        assert ask(server, "PUT", "controls/go").status == 204
        server.wait_for("go = true", presses)
    assert ask(server, "PUT", "controls/fail").status == 422
    assert ask(server, "PUT", "controls/reset").status == 204
    assert values(server)["notice"] == "reset"
    report = ask(server, "GET", "controls/report")
    assert report.body == b"a,b\nreset"
    assert report.headers["Content-Disposition"] == "attachment; filename*=UTF-8''a%20%22b%22%0D%0Ac.csv"


def test_a_wrong_value_is_refused_with_its_cause_and_changes_nothing(serve):
    server = serve(SCENE)
    upload(server, "a.png", picture())
    before = values(server)
    item = {"file": "media:a.png"}
    for name, value, cause in [
        ("notice", "sixsix", "at most 5 characters"), ("notice", 5, "expected a string"), ("notice", "rude", "polite"),
        ("level", 1.1, "at most 1"), ("level", -1, "at least 0"), ("level", 0.55, "steps of 0.1"),
        ("level", "0.5", "expected a number"), ("open", 1, "true or false"), ("team", "Foxes", '["owls",2,"x"]'),
        ("tint", "#12", "#12"), ("tint", {}, "a colour"), ("logo", "media:b.png", "has no"),
        ("logo", "a.png", 'is "media:a.png"'),
        ("logo", "main.lua", "has no"), ("logo", "media:../store.sqlite", "has no"), ("list", item, "a list"),
        ("list", [item, {"file": "secret.png"}], "item 2"), ("list", [{}], "a path"),
        ("list", [{**item, "second": 3}], "'seconds'"), ("list", [{**item, "seconds": 0}], "seconds is"),
        ("list", [{**item, "days": "mon-frx"}], "frx"), ("list", [{**item, "from": "25:00"}], "25:00"),
        ("list", [{**item, "start": "2027-02-30"}], "2027-02-30"), ("list", [{**item, "to": 9}], "string"),
        ("list", [item] * 1001, "at most 1000"),
    ]:
        answer = ask(server, "PUT", f"controls/{name}", value)
        assert answer.status == 422 and cause in answer.json["error"], (name, value, answer.body)
    assert ask(server, "PUT", "store/controls/level", 7).status == 422
    assert ask(server, "PUT", "controls/level").status == 400
    assert ask(server, "PUT", "controls/report", 1).status == 400
    assert ask(server, "PUT", "controls/none", 1).status == 404
    assert values(server) == before


SHEET = """local sc = require "scenecast"
local menu = sc.control("menu", { kind = "csv", file = "menu.csv", columns = { "Name", "Price" },
  check = function(rows) return #rows < 3, "two dishes at most" end,
}, function(rows, names) print(#rows, rows[1] and rows[1].price, table.concat(names, "+")) end)
sc.store.check("controls/menu", function(text) return not text:find "Tripe", "no tripe" end)
sc.control("even", { kind = "number", check = function(number) return number % 2 == 0, "it is odd" end })
sc.control("list", { kind = "playlist", default = { "a.png", { file = "b.png", seconds = 2 } } })
sc.on_event("set", function(text) print(pcall(function() menu.value = text end)) end)
"""


def test_a_csv_control_gives_rows_and_every_check_may_refuse(serve, tmp_path):
    (tmp_path / "menu.csv").write_text("Name,Price\r\nTea,2\r\n", "utf-8-sig")
    server = serve(SHEET)
    server.wait_for("1\t2\tName+Price")
    assert values(server)["list"] == [{"file": "a.png"}, {"file": "b.png", "seconds": 2}]
    pasted = "price\tNAME\tNote\n3,50\tThé\t\n4\tCake\tnew"
    assert ask(server, "PUT", "controls/menu", pasted).status == 204
    server.wait_for("2\t3,50\tprice+NAME+Note")
    for name, value, cause in [
        ("menu", "Name,Cost\nTea,2", "no column named 'Price'"), ("menu", 'Name,Price\n"Tea,2', "never closed"),
        ("menu", "Name,Price" + "\na,1" * 3, "two dishes"), ("menu", "Name,Price\nTripe,1", "no tripe"),
        ("menu", "<!DOCTYPE html><p>Sign in", "a web page"), ("menu", [["Tea", 2]], "the text of a CSV file"),
        ("menu", "x" * (256 * 1024 + 1), "at most 262144 bytes"), ("even", 3, "it is odd"),
    ]:
        for route in ("controls", "store/controls"):
            answer = ask(server, "PUT", f"{route}/{name}", value)
            assert answer.status == 422 and cause in answer.json["error"], (value, answer.body)
    ask(server, "POST", "events/set", "Dish,Price\nTea,2")
    server.wait_for("the control 'menu': it has no column named 'Name'")
    assert values(server)["menu"] == pasted and ask(server, "PUT", "controls/even", 4).status == 204

    # The stored text lacks a column that the new scene needs, so the new file takes its place.
    (tmp_path / "menu.csv").write_text("Name,Price,Size\nTea,5,large\n")
    server.scene.write_text(SHEET.replace('"Price" }', '"Price", "Size" }'))
    assert ask(server, "POST", "reload").status == 200
    server.wait_for("1\t5\tName+Price+Size")
    server.wait_for("uses its default in place of the stored text")
    assert ask(server, "PUT", "controls/menu", "").status == 204
    server.wait_for("0\tnil")


@pytest.mark.parametrize("declaration, cause", [
    ('"a", { kind = "text", check = true }', "check: expected a function"),
    ('"a", { kind = "button", check = print }, print', "no value to check"),
    ('"a", { kind = "csv", file = "none.csv" }', "none.csv"),
    ('"a", { kind = "csv", columns = "Name" }', "columns: expected a list"),
    ('"a", { kind = "csv", columns = { "x" }, default = "y,z" }', "default: it has no column named"),
    ('"a", { kind = "slider" }', "no kind of control named 'slider'"),
    ('"a", {}', "needs a kind"),
    ('"a", { kind = "text", lable = "A" }', "did you mean 'label'"),
    ('"a", { kind = "button" }', "function expected"),
    ('"a", { kind = "number", min = 2, max = 1 }', "min is greater than max"),
    ('"a", { kind = "choice", choices = { "x" }, default = "y" }', "default: expected one of"),
    ('"a", { kind = "choice" }', "choices"),
    ('"taken", { kind = "toggle" }', "already"),
    ('"a", { kind = "toggle", key = "controls/taken" }', "has the key"),
])
def test_a_wrong_declaration_is_an_error_at_its_line(declaration, cause):
    result = run_scene(f'local sc = require "scenecast"\nsc.control("taken", {{ kind = "text" }})\n'
                       f'sc.control({declaration})')
    assert result.returncode == 1 and "main.lua:3" in result.stderr and cause in result.stderr, result.stderr


def test_the_editor_token_opens_only_the_controls_and_the_library(serve):
    server = serve(SCENE, env=EDITOR_ENV)
    routes = re.findall(r"(GET|PUT|POST|DELETE) (/api[^,]+|/metrics)", ask(server, "GET", "none").json["error"])
    assert len(routes) > 20
    for method, path in [*routes, ("GET", "/api/v1/none"), ("POST", "/api/v1/media/x"), ("GET", "/api/v1/controlsx")]:
        status = ask(server, method, re.sub(r"{\w+}", "7", path), headers=EDITOR).status
        opens = (method, path) in routes and path.startswith(("/api/v1/controls", "/api/v1/media"))
        assert status not in (401, 403) if opens else status == 403, (method, path, status)
    assert ask(server, "PUT", "controls/open", True, headers=EDITOR).status == 204


def test_the_editor_token_may_be_in_a_file_and_cannot_be_the_control_token(serve, tmp_path):
    (tmp_path / "editor").write_bytes(b"\xef\xbb\xbffrom a file\r\n")
    server = serve(SCENE, "--editor-token-file", tmp_path / "editor", env=EDITOR_ENV)
    assert ask(server, "GET", "media", headers={"Authorization": "Bearer from a file"}).status == 200
    assert ask(server, "GET", "media", headers=EDITOR).status == 401
    result = run(SERVER, "--port", 0, env={"SCENECAST_TOKEN": TOKEN, "SCENECAST_EDITOR_TOKEN": TOKEN})
    assert result.returncode == 1 and "the same as the control token" in result.stderr
