"""Command lines that were written for 1.0."""

import json
import re
import ssl
import urllib.request

import pytest
from PIL import Image

from desktop import view
from harness import BOT, SERVER, VIEW, run, run_scene
from outside import ask
from stranger import Stranger

FLAGS = {
    SERVER: "listen port hz seed ticks watch state token-file join-key public-url allow-origin tls-cert tls-key "
            "max-clients osc init help version",
    VIEW: "screen key size position display fullscreen rotate stats offline offline-after screenshot timeout cache "
          "max-texture software help version",
    BOT: "clients ramp duration churn seed key json help version",
}
SCENE = """local sc = require "scenecast"
sc.stage.background = "#00f"
sc.screen("door", {})
print(sc.join_url)"""


@pytest.mark.parametrize("program", FLAGS, ids=lambda path: path.name)
def test_flags_and_exit_statuses(program):
    assert set(re.findall(r"--([\w-]+)", run(program, "--help").stdout)) >= set(FLAGS[program].split())
    assert [run(program, flag).returncode for flag in ("--help", "--version", "--no-such-flag")] == [0, 0, 2]


def test_the_server_without_a_socket(tmp_path):
    scene = 'require "scenecast".on("tick", function(tick, dt) print(tick, dt, math.random(1 << 40)) end)'
    first, again, other = (run_scene(scene, "--hz", 4, "--seed", seed, ticks=2).stdout for seed in (1, 1, 2))
    assert re.fullmatch(r"0\t0.25\t\d+\n1\t0.25\t\d+\n", first) and first == again != other
    assert run_scene('require "scenecast".on("tick", error)').returncode == 1
    assert run(SERVER, "--init", tmp_path / "new").returncode == 0
    assert run(SERVER, tmp_path / "new/main.lua", "--ticks", 1).returncode == 0


def test_the_three_programs_together(serve, tmp_path):
    (tmp_path / "secret").write_text("from-a-file\n")
    server = serve(SCENE, "--listen", "127.0.0.1", "--hz", 30, "--watch", "--state", tmp_path / "state", "--token-file",
                   tmp_path / "secret", "--join-key", "sesame", "--public-url", "https://example.org/wall/",
                   "--allow-origin", "https://example.net", "--max-clients", 50, "--osc", 0)
    server.wait_for("https://example.org/wall/?key=sesame")
    assert re.fullmatch(r"serving http://127\.0\.0\.1:\d+/", server.out[0])
    assert ask(server, "GET", "status", headers={"Authorization": "Bearer from-a-file"}).json["hz"] == 30
    with Stranger(server, key="sesame", connect={"origin": "https://example.net"}) as page:
        page.until("welcome")

    Image.new("RGB", (2, 2)).save(tmp_path / "closed.png")
    for url in (server.url, server.url.replace("http", "ws"), f"127.0.0.1:{server.port}"):
        result = view(url, "--screen", "door", "--key", "sesame", "--size", "18x32", "--rotate", 90, "--display", 0,
                      "--position", "0,0", "--offline", tmp_path / "closed.png", "--offline-after", 60, "--timeout", 60,
                      "--max-texture", 1024, "--software", "--screenshot", tmp_path / "shot.png")
        assert result.returncode == 0, result.stderr
        with Image.open(tmp_path / "shot.png") as shot:
            assert shot.convert("RGB").getcolors() == [(18 * 32, (0, 0, 255))]

    result = run(BOT, server.url, "--clients", 2, "--duration", 0.2, "--churn", 60, "--key", "sesame", "--json", "-")
    assert json.loads(result.stdout)["clients"] == 2

    server.scene.write_text('print "saved"')
    server.wait_for("saved")


def test_tls(serve, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
        "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    server = serve(None, "--tls-cert", certificate, "--tls-key", key)
    secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
    assert server.url.startswith("https://")
    with urllib.request.build_opener(urllib.request.ProxyHandler({}), secure).open(server.url + "healthz") as answer:
        assert answer.status == 200
