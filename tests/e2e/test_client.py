"""The connection and the downloads that the viewer and the bot share, through a proxy that can misbehave."""

import contextlib
import os
import select
import socket
import socketserver
import threading

import pytest
from PIL import Image

from api_client import ask
from desktop import Desktop
from harness import BOT, VIEW, run, wait_until

SCENE = """
local sc = require "scenecast"
sc.stage:set { width = 8, height = 8 }
sc.stage:add(sc.sprite { image = "green.png", x = 4, y = 4, width = 8, height = 8 })
"""
GREEN, BLACK = (0, 200, 0), (0, 0, 0)
NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
WRONG_BYTES = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nwrong"
CUT_SHORT = b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\nshort"


class Relay(socketserver.BaseRequestHandler):
    """Serves the server under /show/. Requests for assets get the proxy's `answers` until those run out."""

    def handle(self):
        head = self.request.recv(65536)
        if not head.startswith(b"GET /show/"):
            return self.request.sendall(NOT_FOUND)
        if b"/assets/" in head:
            self.server.downloads += 1
            if self.server.answers:
                return self.request.sendall(self.server.answers.pop(0))
        with socket.create_connection(("127.0.0.1", self.server.origin.port)) as server, contextlib.suppress(OSError):
            server.sendall(head.replace(b"/show/", b"/", 1))
            other = {server: self.request, self.request: server}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture
def show(serve, tmp_path):
    """Starts the scene. Its image is not compressed, so that it takes many reads."""
    Image.new("RGB", (320, 320), GREEN).save(tmp_path / "green.png", compress_level=0)
    return lambda *flags: serve(SCENE, *flags)


@pytest.fixture
def proxy(show):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.origin, relay.downloads, relay.answers, relay.daemon_threads = show(), 0, [], True
        relay.url = f"localhost:{relay.server_address[1]}/show"
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield relay
        relay.shutdown()


def look(folder, url, *flags, **variables):
    """The viewer's process, and the colour in the middle of its screenshot if it took one."""
    shot = folder / "shot.png"
    shot.unlink(missing_ok=True)
    result = run(VIEW, url, "--size", "8x8", "--screenshot", shot, *flags,
                 env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), **variables})
    return result, Image.open(shot).convert("RGB").getpixel((4, 4)) if shot.exists() else None


def test_f25_under_a_sub_path_an_image_is_fetched_once_and_a_damaged_copy_again(proxy, tmp_path):
    assert look(tmp_path, proxy.url, http_proxy="127.0.0.1:1")[1] == GREEN
    assert look(tmp_path, proxy.url)[1] == GREEN
    assert proxy.downloads == 1
    [cached] = (tmp_path / "cache/scenecast").iterdir()
    cached.write_bytes(cached.read_bytes()[:100])
    assert look(tmp_path, proxy.url)[1] == GREEN
    assert proxy.downloads == 2 and cached.read_bytes() == (tmp_path / "green.png").read_bytes()


def test_a_wrong_or_cut_download_is_tried_again(proxy, tmp_path):
    proxy.answers = [WRONG_BYTES, CUT_SHORT]
    assert look(tmp_path, proxy.url)[1] == GREEN
    assert proxy.downloads == 3


def test_an_image_that_keeps_failing_is_named_and_not_cached(proxy, tmp_path):
    proxy.answers = [NOT_FOUND] * 50
    result, color = look(tmp_path, proxy.url)
    assert "cannot show the image" in result.stderr and "HTTP status 404" in result.stderr
    assert (result.returncode, color) == (1, BLACK), "the rest is saved, and the run fails"
    assert not (tmp_path / "cache").exists()


def test_f22_a_viewer_reports_a_failed_image_until_it_has_it(proxy):
    def reports(errors):
        return [client["asset_errors"] for client in ask(proxy.origin, "GET", "clients").json["clients"]] == [errors]
    proxy.answers = [NOT_FOUND] * 1000
    with Desktop() as desktop:
        window = desktop.open(proxy.url, size=(80, 80))
        wait_until(lambda: reports(1), "the error to be reported")
        proxy.answers = []
        window.until(lambda pixels: tuple(pixels[40, 40]) == GREEN, "the image, once it can be had")
        wait_until(lambda: reports(0), "the error to be withdrawn")


def test_a_cache_that_cannot_be_written_costs_only_a_warning(proxy, tmp_path):
    (tmp_path / "cache").write_text("a file")
    result, color = look(tmp_path, proxy.url)
    assert color == GREEN and "not cached on disk" in result.stderr


def test_a_wrong_path_is_explained(proxy, tmp_path):
    assert "HTTP status 404" in look(tmp_path, proxy.url + "x", "--timeout", 1)[0].stderr


def test_tls_needs_a_trusted_certificate_for_that_host(show, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    made = run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
               "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate)
    assert made.returncode == 0, made.stderr
    port = show("--tls-cert", certificate, "--tls-key", key).port
    trust = {"SSL_CERT_FILE": str(certificate)}
    assert look(tmp_path, f"https://localhost:{port}", **trust)[1] == GREEN
    assert "3 of 3 joined" in run(BOT, f"wss://localhost:{port}", "--clients", 3, "--duration", 0.1,
                                  env={**os.environ, **trust}).stdout
    for host, variables in (("localhost", {}), ("127.0.0.1", trust)):
        result, color = look(tmp_path, f"wss://{host}:{port}", "--timeout", 1, **variables)
        assert color is None and "certificate" in result.stderr


def test_ipv6(show, tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    url = f"[::1]:{show('--listen', '::1').port}"
    assert look(tmp_path, url)[1] == GREEN
    assert "1 of 1 joined" in run(BOT, url, "--duration", 0.1).stdout
