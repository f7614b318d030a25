"""The server copes with its surroundings: a network that comes up late, and the programs that a scene starts."""

import os

import pytest

from harness import SERVER, Process, run, run_scene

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


def test_a_scenes_child_processes_have_ordinary_signals(serve, tmp_path):
    server = serve(SIGNAL_STATE, "--state", tmp_path / "state")
    server.wait_for("killed")
    expected = ["mask\t0", "mask\t0", "killed\tsignal\t15"]
    assert server.out[1:] == expected and run_scene(SIGNAL_STATE).stdout.splitlines() == expected
