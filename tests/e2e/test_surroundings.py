"""The server copes with its surroundings: a network that comes up late, a scene's child processes, replaced files."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image

from api_client import ask, metrics
from desktop import screenshot
from harness import ROOT, SERVER, Process, run, wait_until

JOIN_SIGN = """
local sc = require "scenecast"
local code = sc.stage:add(sc.qr { text = sc.join_url .. "&team=red" })
local label = sc.label { text = "Visit " .. sc.join_url:match "//(.-)/" }
local last
sc.on("tick", function()
  local now = table.concat({ sc.join_url, code.text, label.text }, " ")
  if now ~= last then print(now) end
  last = now
end)
"""
OWN_NETWORK = ("unshare", "--net", *(() if os.geteuid() == 0 else ("--map-root-user",)))


def test_the_join_url_and_what_shows_it_follow_the_machines_address(tmp_path):
    if run(*OWN_NETWORK, "ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth1").returncode:
        pytest.skip("this system does not let a test make a network namespace")
    (tmp_path / "main.lua").write_text(JOIN_SIGN)
    # The namespace is the test's own, so the port is free and nothing else can reach it.
    with Process(*OWN_NETWORK, SERVER, tmp_path, "--listen", "0.0.0.0", "--port", 7420, "--join-key", "k") as server:
        def ip(command):
            user = () if os.geteuid() == 0 else ("--user", "--preserve-credentials")
            done = run("nsenter", "--target", server.popen.pid, "--net", *user, "ip", *command.split())
            assert done.returncode == 0, done.stderr

        def wait_for_host(host):
            server.wait_for(f"http://{host}:7420/?key=k http://{host}:7420/?key=k&team=red Visit {host}:7420")
        server.wait_for("this machine has no network address yet")
        wait_for_host("127.0.0.1")
        for command in ("link add eth0 type veth peer name eth1", "link set eth0 up", "link set eth1 up",
                        "address add 169.254.3.4/16 dev eth0"):
            ip(command)
        wait_for_host("169.254.3.4")
        ip("address add 192.0.2.7/24 dev eth0")
        wait_for_host("192.0.2.7")
        server.wait_for("visitors now join at http://192.0.2.7:7420/")


SIGNAL_STATE = """
local pipe = io.popen "exec grep -E '^Sig(Blk|Ign)' /proc/self/status"
for mask in pipe:read "a":gmatch "\\t(%x+)" do print("mask", tonumber(mask, 16) & 0x7fffffff) end
print("killed", select(2, os.execute "kill $$; sleep 5"))
"""


def reset_signals():
    """The tests themselves may have inherited ignored signals, as a background job does."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("unit", ["scenecast-server", "scenecast-relay@"])
def test_the_units_start_once_the_network_is_up(unit):
    settings = (ROOT / "packaging" / f"{unit}.service.in").read_text().splitlines()
    assert {"Wants=network-online.target", "After=network-online.target"} <= set(settings)


def test_a_scenes_child_processes_have_ordinary_signals(serve, tmp_path):
    server = serve(SIGNAL_STATE, "--state", tmp_path / "state", preexec_fn=reset_signals)
    server.wait_for("killed")
    without_socket = run(SERVER, server.scene, "--ticks", 1, preexec_fn=reset_signals)
    assert server.out[1:] == without_socket.stdout.splitlines() == ["mask\t0", "mask\t0", "killed\tsignal\t15"]


def write_version(folder, number):
    folder.mkdir()
    (folder / "main.lua").write_text(f'print "version {number}"')


def test_watch_sees_a_link_switched_in_the_middle_of_a_chain(serve, tmp_path):
    """Kubernetes updates a ConfigMap in this way."""
    write_version(tmp_path / "..1", 1)
    (tmp_path / "..data").symlink_to("..1")
    (tmp_path / "main.lua").symlink_to("..data/main.lua")
    server = serve(tmp_path, "--watch")
    for number in (2, 3):
        write_version(tmp_path / f"..{number}", number)
        (tmp_path / "next").symlink_to(f"..{number}")
        (tmp_path / "next").rename(tmp_path / "..data")
        server.wait_for(f"version {number}")


def test_watch_follows_a_working_folder_that_is_made_again(serve, tmp_path):
    write_version(tmp_path / "scene", 1)
    server = serve(Path("."), "--watch", cwd=tmp_path / "scene")
    shutil.rmtree(tmp_path / "scene")
    server.wait_for("the reload failed")
    write_version(tmp_path / "scene", 2)
    server.wait_for("version 2")
    (tmp_path / "scene/main.lua").write_text('print "version 3"')
    server.wait_for("version 3")


def test_watch_ignores_the_deletion_of_a_photo_that_was_shown_earlier(serve, tmp_path):
    server = serve("""local sc = require "scenecast"
                      local photo = sc.stage:add(sc.sprite {})
                      sc.on_event("show", function(name) photo.image = name end)""", "--watch")
    for name in ("old.png", "new.png"):
        Image.new("RGB", (9, 9)).save(tmp_path / name)
        ask(server, "POST", "events/show", name)
    (tmp_path / "old.png").unlink()
    tick = ask(server, "GET", "/healthz").json["tick"]
    wait_until(lambda: ask(server, "GET", "/healthz").json["tick"] > tick + 20, "longer than --watch waits")
    assert metrics(server)["reloads_total"] == 0
    Image.new("RGB", (9, 9), "red").save(tmp_path / "new.png")
    server.wait_for("reloaded")


def test_a_viewer_gets_every_picture_from_a_name_whose_first_address_is_refused(serve, tmp_path):
    """Where localhost is ::1 first, the server on 127.0.0.1 is reached only by falling back."""
    colors = [(20 * n, 200, 0) for n in range(12)]
    for n, color in enumerate(colors):
        Image.new("RGB", (10, 10), color).save(tmp_path / f"{n}.png")
    server = serve("""local sc = require "scenecast"
                      sc.stage:set { width = 120, height = 10 }
                      for n = 0, 11 do sc.stage:add(sc.sprite { image = n .. ".png", x = 10 * n + 5, y = 5 }) end""")
    pixels = screenshot(f"localhost:{server.port}", "--size", "120x10")
    assert [tuple(pixel[:3]) for pixel in pixels[5, 5::10]] == colors
