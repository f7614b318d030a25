"""Command lines that were written for 1.1. names.txt lists every flag."""

import json
import socket
import time

import pytest

from api_client import UdpSender, ask, make_certificate, osc_bundle, osc_message, udp_port
from desktop import screenshot
from harness import BOT, PATIENCE_S, SERVER, run, wait_until
from relays import RELAY, Broker, Relay

NTP_EPOCH_S = 2208988800
SCENE = """local sc = require "scenecast"
sc.stage.background = "blue"
sc.on_osc("/door/1", function(address, due, port)
  print(address, sc.now() >= tonumber(due) - 0.05)
  sc.osc_send("127.0.0.1:" .. port, { "/open", types = "f" }, 1)
end)"""


@pytest.mark.parametrize("starter", ["hello", "game", "kiosk", "sign"])
def test_starters(tmp_path, starter):
    assert run(SERVER, "--init", tmp_path / "new", "--starter", starter).returncode == 0
    assert run(SERVER, tmp_path / "new", "--ticks", 1).returncode == 0


def test_the_relays_exit_statuses():
    assert [run(RELAY, flag).returncode for flag in ("--help", "--version", "--no-such-flag")] == [0, 0, 2]


def test_the_four_programs_together(serve, tmp_path):
    for name, text in {"editor": "of-the-editor", "relay": "of-the-relay", "creds": "ada:sesame"}.items():
        (tmp_path / name).write_text(text + "\n")
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make_certificate(certificate, key)
    show = ["--show", "hall", "--nats-creds", tmp_path / "creds"]
    with Broker("--user", "ada", "--pass", "sesame") as broker:
        server = serve(SCENE, "--dev", "--editor-token-file", tmp_path / "editor", "--nats", broker.url, *show)
        assert ask(server, "GET", "controls", headers={"Authorization": "Bearer of-the-editor"}).status == 200
        with (Relay(broker.url, *show, "--listen", "127.0.0.1", "--max-clients", 50, "--token-file", tmp_path / "relay",
                    "--public-url", "https://example.org/", "--allow-origin", "https://example.net",
                    "--cache", tmp_path, "--cache-size", 100) as relay,
              Relay(broker.url, *show, "--tls-cert", certificate, "--tls-key", key) as secure):
            assert relay.out[0] == f"serving http://127.0.0.1:{relay.port}/" and secure.url.startswith("https://")
            assert ask(relay, "GET", "/metrics", headers={"Authorization": "Bearer of-the-relay"}).status == 200
            assert [ask(relay, "GET", path, headers={}).status for path in ("/", "/metrics")] == [200, 401]
            wait_until(lambda: ask(relay, "GET", "/healthz", headers={}).status == 200, "a healthy relay")
            pixels = screenshot(relay.url, "--size", "32x18", "--memory", 64, "--media-cache", 100, "--volume", 0)
            assert (pixels == [0, 0, 255]).all()
            result = run(BOT, relay.url, server.url, "--clients", 2, "--cores", 2, "--allow-drops", "--duration", 0.2,
                         "--json", "-")
            assert json.loads(result.stdout)["joined"] == 2
        server.scene.write_text('print "saved"')
        server.wait_for("saved")
        assert server.stop() == 0


def test_osc_patterns_time_tags_and_types(serve):
    server, due = serve(SCENE, "--osc", 0, "--osc-patterns", "--osc-time-tags"), time.time() + 0.4
    with UdpSender(udp_port(server, "OSC")) as sender, socket.socket(type=socket.SOCK_DGRAM) as desk:
        desk.bind(("127.0.0.1", 0))
        message = osc_message("/door/*", str(due), desk.getsockname()[1])
        sender.send(osc_bundle(message, time=int((due + NTP_EPOCH_S) * 2**32)))
        desk.settimeout(PATIENCE_S)
        assert desk.recv(100) == osc_message("/open", 1.0)
    assert server.wait_for("/door") == "/door/1\ttrue"
