"""HTTP clients that were written for 1.1. Controls, media and captures are in the other tests here."""

from pathlib import Path

from api_client import ask, nodes
from harness import TOKEN
from relays import Broker, Relay
from ws_client import WebSocketClient

SCENE = 'require "scenecast".screen("door", {})'


def has(answer, keys):
    assert answer.keys() >= set(keys.split())
    return answer


def test_who_needs_the_token(serve):
    server = serve(SCENE)
    for route in ("GET controls", "GET controls/c", "PUT controls/c", "GET media", "GET media/m", "PUT media/m",
                  "DELETE media/m", "GET bans", "DELETE bans/u", "GET clients/1/capture"):
        answer = ask(server, *route.split(), headers={})
        assert answer.status == 401 and answer.json["error"], route


def test_commands(serve):
    server = serve(SCENE)
    commands = [
        ["add", None, "path", {"name": "line", "points": [[0, 0], [30, 40]], "stroke_color": "gold"}],
        ["append", "line", 30, 0],
        ["add", None, "particles", {"name": "sparks", "emitting": False, "life": 600}], ["burst", "sparks", 7],
        ["add", None, "rect", {"name": "card", "gradient": ["red", "blue"], "blend": "add"}],
        ["add", "card", "circle", {"name": "hole"}], ["set", "card", {"mask": "hole"}],
        ["run", "card", ["ease", ["along", 600, "line"], "cubic_bezier", [0.25, 0.1, 0.25, 1]]],
    ]
    assert ask(server, "POST", "commands", commands).json["applied"] == len(commands)
    scene = nodes(server)
    assert (scene["line"]["length"], scene["line"]["stroke_color"], scene["sparks"]["count"]) == (90, "#ffd700", 7)
    assert (scene["card"]["mask"], scene["card"]["blend"], scene["card"]["running"]) == ("hole", "add", 1)


def test_listing_and_banning_clients(serve):
    server = serve(SCENE)
    with (WebSocketClient(server, screen="door") as display,
          WebSocketClient(server, secret="s", device="phone") as phone):
        display_id, phone_id = (client.until("welcome")[0]["id"] for client in (display, phone))

        def listed(query):
            return [client["id"] for client in ask(server, "GET", f"clients?{query}").json["clients"]]
        page = has(ask(server, "GET", "clients?limit=1").json, "connected away")
        first = has(page["clients"][0], "uid lang features missing_features")["id"]
        assert {first, *listed(f"after={page['next']}")} == {display_id, phone_id}
        assert (listed("only=screens"), listed("search=phone")) == ([display_id], [phone_id])
        assert ask(server, "GET", f"clients/{phone_id}/capture").status == 409
        assert ask(server, "POST", f"clients/{phone_id}/kick", {"reason": "enough", "ban": 600}).status == 204
        assert phone.wait_closed()[0] == 4200
    with WebSocketClient(server, secret="s") as again:
        assert again.until("bye")[1] == "enough"
    has(ask(server, "GET", "bans").json["bans"][0], "uid reason seconds_left")


def test_a_scene_fetches(serve):
    feed, picture = serve(SCENE), (Path(__file__).parent / "pictures/box.png").read_bytes()
    assert ask(feed, "PUT", "media/box.png", picture).status == 201
    server = serve('''local sc = require "scenecast"
    local api, headers = sc.args[1] .. "api/v1/", { Authorization = "Bearer " .. sc.args[2] }
    sc.task(function()
      assert(sc.fetch(api .. "store/a", { method = "PUT", headers = headers, json = { 7 } }).status == 204)
      local response = assert(sc.fetch(api .. "store/a", { headers = headers }))
      print("fetched", response:json()[1], response.body, response.headers["content-type"]:match "^[^;]*")
      sc.fetch(api .. "media/box.png", { headers = headers, save = "copy.png" }, function() print "saved" end)
    end)''', "--", feed.url, TOKEN)
    assert server.wait_for("fetched") == "fetched\t7\t[7]\tapplication/json"
    server.wait_for("saved")
    assert ask(server, "GET", "media/copy.png").body == picture


def test_the_status_of_relays(serve):
    with Broker() as broker:
        server = serve(SCENE, "--nats", broker.url)
        with Relay(broker.url):
            status = has(ask(server, "GET", "status").json, "reloads failed_reloads reload_error")
        has(has(status["broker"], "connected")["relays"][0], "id url clients uptime silence cpu bytes_sent skips gaps")
        assert server.stop() == 0
