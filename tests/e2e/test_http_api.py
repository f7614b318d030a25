"""The control API: commands, events, the token, the operator's routes, metrics, and the OpenAPI file."""

import asyncio
import contextlib
import json
import re
import socket
from pathlib import Path

import pytest
import websockets
import yaml
from PIL import Image

from api_client import AUTHORIZED, Subscriber, ask, connect, curl, metrics, nodes, refusals
from harness import ROOT, SERVER, TOKEN, VIEW, Server, run, wait_until
from media_files import picture

BOUNCE = """[["add", null, "rect", {"name": "bar", "x": 100, "y": 100, "width": 80, "height": 20, "color": "#00c853"}],
 ["set", "bar", {"opacity": 128}],
 ["run", "bar", ["ease", ["move_to", 1, 600, 100], "bounce_out"]]]"""

SCENE = """
local sc = require "scenecast"
for _, side in ipairs { "left", "right" } do
  sc.stage:add(sc.node { name = side }):add(sc.rect { name = "paddle" })
end
sc.new_stage { name = "lobby", width = 100, height = 100 }:add(sc.rect { name = "door" })
sc.screen('hall "1"', {})
sc.screen("yard", {})
sc.on_event("echo", function(payload) sc.emit("echoed", payload) end)
sc.on_event("where", function() sc.emit("at", sc.stage:find("late").x) end)
sc.on_event("fail", function(n) error("broken " .. n) end)
sc.on_event("flood", function() for _ = 1, 12 do sc.emit("noise", ("x"):rep(1000000)) end end)
"""


def command(server, *commands):
    return ask(server, "POST", "commands", list(commands))


def unread_bytes(peer):
    """What is queued in either direction of a loopback connection."""
    port = f":{peer.getsockname()[1]:04X}"
    lines = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    return sum(int(size, 16) for line in lines if port in line[1] + line[2] for size in line[4].split(":"))


async def next_of(ws, kind):
    while (message := json.loads(await ws.recv()))[0] != kind:
        pass
    return message


def test_curl_makes_the_bar_bounce_on_an_empty_server(serve, tmp_path):
    server = serve()

    async def watch():
        async with websockets.connect(server.ws_url, subprotocols=["scenecast.v1.json"]) as ws:
            await ws.send('["hello", {}]')
            await next_of(ws, "key")
            assert json.loads(curl("--data", BOUNCE, server.url + "api/v1/commands").stdout)["applied"] == 3
            first = (await next_of(ws, "delta"))[3]["nodes"][0]
            assert (first["name"], first["opacity"]) == ("bar", 128)
            path = [first["x"]]
            while len(path) < 55:
                path.append((await next_of(ws, "delta"))[3]["nodes"][0]["x"])
            return path
    path = asyncio.run(watch())
    assert path[0] == 100 and max(path) <= 600
    assert sum(a < b > c for a, b, c in zip(path, path[1:], path[2:])) >= 2, "it bounces"
    wait_until(lambda: nodes(server)["bar"]["running"] == 0, "the bar to rest")
    shot = run(VIEW, server.url, "--size", "1920x1080", "--screenshot", tmp_path / "bar.png")
    assert shot.returncode == 0, shot.stderr
    with Image.open(tmp_path / "bar.png") as picture:
        assert picture.convert("RGB").getpixel((600, 980)) == pytest.approx((0, 100, 42), abs=2)


def test_every_command(serve):
    server = serve(SCENE)
    spin = ["forever", ["rotate_by", 1, 90]]
    answer = command(server,
                     ["set", None, {"background": "#123"}],
                     ["add", "lobby:", "label", {"name": "sign", "text": "Hi"}],
                     ["set", "lobby:sign", {"font_size": 50.0}],
                     ["set", "left/paddle", {"name": "bat", "color": [1, 2, 3]}],
                     ["run", "paddle", spin, "a"], ["run", "paddle", spin, 1.0], ["stop_tag", "paddle", 1],
                     ["replace", "paddle", spin, "a"], ["pause", "paddle"],
                     ["run", "bat", spin], ["pause", "bat"], ["resume", "bat"], ["stop_all", "bat"],
                     ["remove", "lobby:door"])
    assert answer.status == 200, answer.body
    found = nodes(server)
    assert found["main"]["background"] == "#112233" and "door" not in found
    assert (found["sign"]["text"], found["sign"]["font_size"]) == ("Hi", 50)
    assert [(found[name]["running"], found[name]["paused"]) for name in ("paddle", "bat")] == [(1, True), (0, False)]
    assert found["bat"]["color"] == "#010203"
    assert ask(server, "GET", "scene?limit=2").json["truncated"]


def test_a_wrong_command_is_named_and_nothing_changes(serve):
    server = serve(SCENE)
    before = ask(server, "GET", "scene").json["stages"], ask(server, "GET", "status").json["nodes"]
    good = [["add", "left", "rect", {"name": "new"}], ["set", "right", {"x": 5}], ["remove", "right/paddle"],
            ["add", "right", "node", {"name": "new2"}], ["run", "left", ["move_by", 1, 9, 9]], ["event", "fail", 0]]
    for bad, words in [(["sett", "left", {}], "did you mean 'set'"),
                       (["set", "lefft", {}], "did you mean 'left'"),
                       (["set", "right/paddle", {}], "no node named 'right/paddle'"),
                       (["set", "attic:x", {}], "no stage named 'attic'"),
                       (["set", "new", {"colour": "#fff"}], "did you mean 'color'"),
                       (["set", "new", {"x": "1"}], "x: expected a finite number"),
                       (["set", "new"], 'expected ["set", node, properties]'),
                       (["add", None, "stage"], "no kind named 'stage'"),
                       (["add", None, "sprite", {"image": "none.png"}], "none.png"),
                       (["run", "new", ["move_too", 1, 0, 0]], "move_to"),
                       (["run", "new", ["targeted", "new2", ["tween", 1, {"corner_radius": 3}]]], "corner_radius"),
                       (["remove", None], "cannot remove a stage"),
                       (["event", "a\nb"], "control character"),
                       ({"set": 1}, "a command is a list")]:
        answer = command(server, *good, bad)
        assert (answer.status, answer.json["index"]) == (400, len(good)), bad
        assert words in answer.json["error"], answer.json
    assert "ambiguous" in command(server, ["remove", "paddle"]).json["error"]
    assert "inside another" in ask(server, "POST", "commands", ["remove", "left"]).json["error"]
    assert (ask(server, "GET", "scene").json["stages"], ask(server, "GET", "status").json["nodes"]) == before
    assert metrics(server)["script_errors_total"] == 0 and refusals(server, "command") == 16


def test_json_as_people_send_it(serve):
    server = serve()
    text = '{\r\n\t"town": "Łódź 😀",\r\n\t"n": 1.0, "huge": 123456789012345678901234567890\r\n}\r\n'
    for body in (text.encode(), text.encode("utf-8-sig"), text.encode("utf-16"), text.encode("utf-16-be")):
        assert ask(server, "PUT", "store/k", body).status == 204
        assert ask(server, "GET", "store/k").json == json.loads(text)
    for body, words in [(b"[1,\n2,\n]", "line 3, column 1"), (b"[1,]", "no comma after"), (b"'a'", "double quotes"),
                        (b'"\xe9"', "UTF-8"), (b"// hi\n1", "no comments"), (b"", "empty"), (b"[" * 9000, "depth")]:
        answer = ask(server, "PUT", "store/k", body)
        assert answer.status == 400 and words in answer.json["error"], answer.body
    too_big = ask(server, "PUT", "store/k", b" " * (4 * 1024 * 1024) + b"1")
    assert too_big.status == 413 and "4194304" in too_big.json["error"]


def test_large_bodies_keep_their_place_and_their_errors(serve):
    server = serve(SCENE)
    rows = [{"row": n} for n in range(40000)]
    with Subscriber(server) as events, contextlib.closing(connect(server)) as first:
        first.request("POST", "/api/v1/commands", json.dumps([["event", "unheard", rows], ["event", "echo", 1]]),
                      AUTHORIZED)
        wait_until(lambda: unread_bytes(first.sock) == 0, "the server to read it")
        ask(server, "POST", "events/echo", 2)
        assert [events.next()[1] for _ in range(2)] == [1, 2] and first.getresponse().status == 200
    assert ask(server, "PUT", "store/k", rows).status == 204
    broken = ask(server, "PUT", "store/k", json.dumps(rows).encode()[:-1] + b",\n]")
    assert broken.status == 400 and "line 2, column 1" in broken.json["error"] and refusals(server, "json") == 1
    assert ask(server, "GET", "store/k").json == rows
    assert ask(server, "POST", "identify", b" " * 40000 + b"{}").json == {"clients": 0}
    with contextlib.closing(connect(server)) as last:  # the server stops with this one on its hands
        last.request("PUT", "/api/v1/store/k", json.dumps(rows), AUTHORIZED)
        assert server.stop() == 0, server.output()


def test_watching_ever_new_keys_leaves_nothing_behind(serve):
    server = serve("""local sc = require "scenecast"
        collectgarbage()
        local before = collectgarbage "count"
        for i = 1, 20000 do sc.store.watch("visitor " .. i, print):cancel() end
        collectgarbage()
        collectgarbage()
        print("grown by", math.floor(collectgarbage "count" - before))""")
    assert int(server.wait_for("grown by").split()[-1]) < 100  # KiB


def test_events_in_and_out(serve):
    server = serve(SCENE)
    with Subscriber(server) as events:
        payload = {"a": [1, 0.1, "two\nlines", True], "b": {"c": "é"}}
        assert ask(server, "POST", "events/echo", payload).json["listeners"] == 1
        assert events.next() == ("echoed", payload)
        assert json.loads(curl("-X", "POST", server.url + "api/v1/events/echo").stdout)["listeners"] == 1
        assert events.next() == ("echoed", None)
        assert ask(server, "POST", "events/unheard").json["listeners"] == 0
        command(server, ["event", "where"], ["add", None, "node", {"name": "late", "x": 7}],
                ["run", "late", ["sequence", ["delay", 0.02], ["call", "echo"]]])
        call = {"node": "late"}
        assert [events.next() for _ in range(3)] == [("at", 7), ("echo", call), ("echoed", call)]
        assert ask(server, "POST", "reload").status == 200
        assert events.next()[0] == "reloaded" and "late" not in nodes(server)
    wait_until(lambda: metrics(server)["event_subscribers"] == 0, "the subscriber to be forgotten")


def test_a_subscriber_that_stops_reading_is_dropped(serve):
    server = serve(SCENE)
    with socket.create_connection(("127.0.0.1", server.port)) as deaf:
        deaf.sendall(f"GET /api/v1/events HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode())
        wait_until(lambda: metrics(server)["event_subscribers"] == 1, "the subscriber")
        ask(server, "POST", "events/flood")
        wait_until(lambda: metrics(server)["event_subscribers"] == 0, "it to be dropped")
        wait_until(lambda: metrics(server)["sockets"] == 1, "its socket to close")
    assert refusals(server, "slow_reader") == 1


def test_where_the_token_comes_from(tmp_path):
    def accepts(server, token):
        return ask(server, "GET", "status", headers={"Authorization": f"bearer  {token}"}).status == 200

    unset = {"SCENECAST_TOKEN": ""}
    with Server(tmp_path, env=unset) as server:
        assert accepts(server, server.wait_for("control token: ").split()[-1]) and not accepts(server, "")
    tokens = set()
    for _ in range(2):
        with Server(tmp_path, None, "--state", tmp_path / "state", env=unset) as server:
            token = (tmp_path / "state/token").read_text().strip()
            assert accepts(server, token) and not accepts(server, token[:-1]) and token not in server.output()
            tokens.add(token)
    assert len(tokens) == 1 and (tmp_path / "state/token").stat().st_mode & 0o077 == 0
    (tmp_path / "token.txt").write_text("from notepad\r\n", "utf-8-sig")
    with Server(tmp_path, None, "--token-file", tmp_path / "token.txt") as server:
        assert accepts(server, "from notepad") and not accepts(server, TOKEN)
    (tmp_path / "token.txt").write_text("\n")
    empty = run(SERVER, "--port", 0, "--token-file", tmp_path / "token.txt")
    assert empty.returncode == 1 and "token.txt is empty" in empty.stderr


def test_f22_the_operator_sees_who_is_missing_and_can_act(serve):
    server = serve(SCENE)

    params = {'a"b': "<i>\n\x1f\\é"}

    async def visit():
        async with websockets.connect(server.ws_url, subprotocols=["scenecast.v1.json"]) as ws:
            await ws.send(json.dumps(["hello", {"screen": "yard", "params": {"long": "x" * 600, **params}}]))
            await next_of(ws, "key")
            report = ask(server, "GET", "clients").json
            check_schema(report, schema_of("/api/v1/clients", "get", 200))
            (client,) = report["clients"]
            assert client["params"] == params and abs(client["last_seen"] - report["now"]) < 60
            assert [(screen["name"], screen["missing"], screen["clients"]) for screen in report["screens"]] == \
                [('hall "1"', True, []), ("yard", False, [client["id"]])]
            assert ask(server, "POST", "identify", {"screen": "yard"}).json == {"clients": 1}
            assert (await next_of(ws, "identify"))[1] == "yard"
            assert ask(server, "POST", f"clients/{client['id']}/kick", {"reason": "closing time"}).status == 204
            assert (await next_of(ws, "bye"))[2] == "closing time"
    asyncio.run(visit())
    assert ask(server, "POST", "clients/99/kick").status == 404
    assert ask(server, "POST", "identify", {"scren": "yard"}).status == 400

    for n in range(3):
        ask(server, "POST", "events/fail", n)
    server.scene.write_text("not Lua")
    assert ask(server, "POST", "reload").status == 422
    status = wait_until(lambda: (status := ask(server, "GET", "status").json)["history"] and status, "a second")
    check_schema(status, schema_of("/api/v1/status", "get", 200))
    assert [(error["kind"], error["count"]) for error in status["errors"]] == [("reload", 1), ("script", 3)]
    assert "broken 2" in status["errors"][1]["message"] and status["join"]["qr"][0].startswith("11111110")


def test_promtool_accepts_the_metrics(serve):
    server = serve(SCENE)
    ask(server, "POST", "events/fail", 1)
    text = curl(server.url + "metrics").stdout
    verdict = run("promtool", "check", "metrics", input=text)
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr
    figures = metrics(server)
    assert figures["script_errors_total"] == 1 and figures["missing_screens"] == 2 and figures["tick_seconds_count"] > 0
    manual = (ROOT / "docs/monitoring.md").read_text()
    names = re.findall(r"^# TYPE scenecast_(\w+)", text, re.MULTILINE) + re.findall(r'cause="(\w+)"', text)
    assert [name for name in names if f"`{name}`" not in manual] == []


OPENAPI = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())


def resolved(item):
    while "$ref" in item:
        *_, section, name = item["$ref"].split("/")
        item = OPENAPI["components"][section][name]
    return item


def schema_of(path, method, status):
    content = resolved(OPENAPI["paths"][path][method]["responses"][str(status)]).get("content", {})
    return content.get("application/json", {}).get("schema")


def check_schema(value, schema):
    schema = resolved(schema)
    kinds = {dict: ["object"], list: ["array"], str: ["string"], bool: ["boolean"], type(None): ["null"],
             int: ["integer", "number"], float: ["number"]}[type(value)]
    assert "type" not in schema or any(kind in schema["type"] for kind in kinds), (value, schema)
    if "properties" in schema and value is not None:
        assert set(schema.get("required", ())) <= set(value), (value, schema)
        for name, member in value.items():
            check_schema(member, schema["properties"].get(name) or schema["additionalProperties"])
    if "items" in schema and value:
        for item in value:
            check_schema(item, schema["items"])


def test_the_openapi_file_describes_the_routes(serve):
    server = serve(SCENE + 'sc.control("7", { kind = "text" })')
    served = re.findall(r"(GET|PUT|POST|DELETE) ([^,]+)", ask(server, "GET", "none").json["error"])
    described = [(method.upper(), path) for path, item in OPENAPI["paths"].items() for method in item
                 if method != "parameters"]
    assert sorted(served) == sorted(described)
    for method, path in described:
        operation = OPENAPI["paths"][path][method.lower()]
        address = re.sub(r"{\w+}", "7", path)
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            refused = ask(server, method, f"{address}?token={TOKEN}", headers=headers).status == 401
            assert refused == (operation.get("security") != []), (method, path)
        if (method, path) == ("GET", "/api/v1/events"):
            continue
        example = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
        answer = ask(server, method, address, picture() if method == "PUT" and "/media/" in path else example)
        assert answer.status < 300 or "{id}" in path or "{uid}" in path, (method, path, answer.body)
        if schema := schema_of(path, method.lower(), answer.status):
            check_schema(answer.json, schema)
    wrong = ask(server, "GET", "commands")
    assert (wrong.status, wrong.headers["Allow"]) == (405, "POST")
