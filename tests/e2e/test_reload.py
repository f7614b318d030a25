"""--watch and SIGHUP."""

import signal

from PIL import Image

from ws_client import WebSocketClient, fetch


def scene(word, more=""):
    return f"""local sc = require "scenecast"
        sc.keep.runs = (sc.keep.runs or 0) + 1
        sc.stage:add(sc.node {{ name = "{word}" }})
        sc.on("join", function(client) print("{word} has", client.id, sc.keep.runs, sc.reloaded) end)
        {more}"""


def names(client):
    return [node["name"] for node in client.until("key")[2]["nodes"][1:]]


def asset(client):
    return client.until("key")[2]["nodes"][2]["content"]["pictures"][0]["asset"]


def test_sighup_swaps_the_show_under_a_client_that_stays(serve):
    server = serve(scene("first"))
    with WebSocketClient(server) as client:
        assert names(client) == ["first"]
        stream = client.view["stream"]
        server.scene.write_text(scene("second"))
        server.popen.send_signal(signal.SIGHUP)
        assert names(client) == ["second"] and client.view["stream"] != stream
        assert server.wait_for("second has") == "second has\t1\t2\ttrue"


def test_keep_carries_any_depth_and_what_is_shared_stays_shared(serve):
    server = serve("""local keep = require("scenecast").keep
        if not keep.ring then
          keep.ring, keep.pages = { n = 1 }, {}
          local last, page = keep.ring, ("x"):rep(1 << 23)
          for n = 2, 5000 do last.next = { n = n, left_behind = print } last = last.next end
          last.next = keep.ring
          for i = 1, 200 do keep.pages[i] = page end
        end
        local at = keep.ring
        while at.next ~= keep.ring do at = at.next end
        print("kept", at.n, at.left_behind ~= nil, #keep.pages, #keep.pages[200])""")
    server.wait_for("kept\t5000\ttrue")
    server.popen.send_signal(signal.SIGHUP)
    server.wait_for(f"kept\t5000\tfalse\t200\t{1 << 23}")


def test_f18_a_broken_or_half_written_save_leaves_the_last_good_show_up(serve):
    server = serve(scene("good"), "--watch")
    with WebSocketClient(server) as client:
        assert names(client) == ["good"]
        server.scene.write_text(scene("broken", "\nnode:oops("))
        assert "main.lua:6:" in server.wait_for("the reload failed")
        server.scene.write_text("")
        assert "empty" in server.wait_for("the reload failed", 2)

        # What is written so far is a valid scene, but the file is still open.
        with server.scene.open("w") as file:
            file.write(scene("whole"))
            file.flush()
            client.until("heartbeat")
            client.until("heartbeat")
            file.write('sc.stage:add(sc.node { name = "end" })')
        assert names(client) == ["whole", "end"]
        assert server.wait_for("whole has") == "whole has\t1\t2\ttrue"


def test_watch_sees_renames_modules_and_files_that_were_missing(serve, tmp_path):
    server = serve(scene("first"), "--watch")
    with WebSocketClient(server) as client:
        names(client)
        for word in ("second", "third"):
            (tmp_path / "main.lua~").write_text(scene(word))
            (tmp_path / "main.lua~").rename(server.scene)
            assert names(client) == [word]

        server.scene.write_text(scene("fourth", 'sc.stage:add(sc.node { name = require "lib.word" })'))
        server.wait_for("the reload failed")
        (tmp_path / "new").mkdir()
        (tmp_path / "new/word.lua").write_text('return "found"')
        (tmp_path / "new").rename(tmp_path / "lib")
        assert names(client) == ["fourth", "found"]
        (tmp_path / "lib/word.lua").write_text('return "edited"')
        assert names(client) == ["fourth", "edited"]


def test_watch_follows_a_link_to_a_new_release(serve, tmp_path):
    for word in ("old", "new"):
        (tmp_path / word).mkdir()
        (tmp_path / word / "main.lua").write_text(scene(word))
    (tmp_path / "current").symlink_to("old")
    with WebSocketClient(serve(tmp_path / "current", "--watch")) as client:
        assert names(client) == ["old"]
        (tmp_path / "next").symlink_to("new")
        (tmp_path / "next").rename(tmp_path / "current")
        assert names(client) == ["new"]


def test_f17_a_replaced_image_gets_a_new_address_and_the_old_one_is_still_served(serve, tmp_path):
    path = tmp_path / "logo.png"
    Image.new("RGB", (8, 8), "red").save(path)
    red = path.read_bytes()
    server = serve(scene("show", 'sc.stage:add(sc.sprite { image = "logo.png" })'), "--watch")
    with WebSocketClient(server) as client:
        old = asset(client)
        path.write_bytes(red[:40])
        assert "logo.png" in server.wait_for("the reload failed")
        Image.new("RGB", (8, 8), "blue").save(tmp_path / "blue.png")
        (tmp_path / "blue.png").rename(path)
        new = asset(client)
        assert (fetch(server, f"assets/{old}"), fetch(server, f"assets/{new}")) == (red, path.read_bytes())
