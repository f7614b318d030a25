"""Tests server/net: which connections it accepts, and how it handles unusual HTTP and WebSocket traffic."""

import asyncio
import contextlib
import gzip
import hashlib
import http.client
import json
import random
import re
import resource
import signal
import socket
import ssl
from pathlib import Path

import pytest
import websockets

from api_client import Subscriber, ask, connect, curl, make_certificate, metrics, refusals
from harness import PATIENCE_S, ROOT, SERVER, TOKEN, run, wait_until
from proxy import Proxy

DEMO = ROOT / "examples/demo"
FISH = (DEMO / "fish.png").read_bytes()
FISH_PATH = "assets/" + hashlib.sha256(FISH).hexdigest()[:32]
AUTHORIZATION = f"Authorization: Bearer {TOKEN}\r\n".encode()
UPGRADE = (b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
           b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
           b"Sec-WebSocket-Protocol: scenecast.v1.json\r\n\r\n")


@pytest.fixture
def fish_scene(tmp_path):
    (tmp_path / "fish.png").write_bytes(FISH)
    return """local sc = require "scenecast"
              sc.stage:add(sc.sprite { image = "fish.png" })
              sc.on_event("ping", function(payload) sc.emit("pong", payload) end)"""


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    for name in ("", "other-"):
        make_certificate(folder / f"{name}cert.pem", folder / f"{name}key.pem")
    return folder


def join(url, hello='["hello", {}]', protocol="scenecast.v1.json", **options):
    """Returns the type of the first message, or else the HTTP status or the close code."""
    async def attempt():
        try:
            async with websockets.connect(url, subprotocols=[protocol] if protocol else None, **options) as ws:
                await ws.send(hello)
                return json.loads(await ws.recv())[0]
        except websockets.InvalidHandshake as refusal:  # Later versions of the library keep the status in a response.
            return getattr(refusal, "response", refusal).status_code
        except websockets.ConnectionClosed as closed:
            return closed.rcvd and closed.rcvd.code
    return asyncio.run(attempt())


def exchange(server, request):
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE_S) as peer, peer.makefile("rb") as answers:
        peer.sendall(request)
        return answers.readline().decode().strip()


def test_it_listens_on_loopback_alone(serve):
    server = serve()
    listeners = [line.split()[1] for name in ("tcp", "tcp6") if Path("/proc/net", name).exists()
                 for line in Path("/proc/net", name).read_text().splitlines()[1:] if line.split()[3] == "0A"]
    assert [address for address in listeners if address.endswith(f":{server.port:04X}")] == \
        [f"0100007F:{server.port:04X}"]


def test_a_port_in_use_is_named(serve):
    port = serve().port
    second = run(SERVER, "--port", port)
    assert second.returncode == 1 and f"port {port}: the port is in use" in second.stderr


def test_host_and_origin(serve):
    server = serve(None, "--public-url", "https://Wall.example/wall", "--allow-origin", "http://friend.example:8080")
    for host, status in [("localhost:1", 200), ("[::1]", 200), ("wall.example", 200), ("rebound.example", 403),
                         ("127.0.0.1.rebound.example", 403), ("localhost.rebound.example", 403)]:
        assert ask(server, "GET", "/healthz", headers={"Host": host}).status == status, host
    for origin, result in [(None, "welcome"), (server.url.rstrip("/"), "welcome"), ("https://wall.example", "welcome"),
                           ("http://friend.example:8080", "welcome"), ("http://friend.example", 403),
                           ("http://wall.example", 403), ("http://127.0.0.1:1", 403), ("null", 403)]:
        assert join(server.ws_url, origin=origin) == result, origin
    assert (refusals(server, "host"), refusals(server, "origin")) == (3, 4)
    for origin, shared in [("http://friend.example:8080", True), ("http://other.example", False)]:
        answer = ask(server, "OPTIONS", "scene", headers={"Origin": origin})
        assert answer.headers["Access-Control-Allow-Origin"] == (origin if shared else None)


def test_websocket_messages_split_oversized_and_misdirected(serve):
    server = serve()
    assert join(server.ws_url, ['["hel', 'lo", {"device": "', "x" * 30, '"}', " " * 3000, "]"]) == "welcome"
    assert join(server.ws_url, " " * 20000) == 1009
    assert join(server.ws_url, [" " * 9000] * 2) == 1009
    assert join(server.ws_url, protocol=None) == 400
    assert join(server.ws_url + "x") == 404
    assert (refusals(server, "message_size"), refusals(server, "subprotocol")) == (2, 1)
    assert ask(server, "GET", "/ws").status == 426


def test_a_frame_larger_than_the_socket_reaches_each_client_whole(serve):
    server = serve("""local sc = require "scenecast"
                      for i = 1, 4000 do sc.stage:add(sc.node { name = "n" .. i }) end""")

    async def names():
        async with websockets.connect(server.ws_url, subprotocols=["scenecast.v1.json"], max_size=None) as ws:
            await ws.send('["hello", {}]')
            while (message := json.loads(await ws.recv()))[0] != "key":
                pass
            return [node["name"] for node in message[3]["nodes"][1:]]

    async def together():
        return await asyncio.gather(names(), names(), names())
    assert asyncio.run(together()) == [[f"n{i}" for i in range(1, 4001)]] * 3


def test_a_json_client_that_keeps_up_is_never_made_to_skip(serve):
    server = serve("""local sc = require "scenecast"
                      local dot = sc.stage:add(sc.rect { width = 9, height = 9 })
                      sc.on("tick", function() dot.x = 100 + sc.tick % 2 end)""")

    async def key_frames_in(ticks):
        async with websockets.connect(server.ws_url, subprotocols=["scenecast.v1.json"]) as ws:
            await ws.send('["hello", {}]')
            kinds = []
            while kinds.count("delta") < ticks:
                kinds.append(json.loads(await ws.recv())[0])
            return kinds.count("key")

    assert asyncio.run(key_frames_in(200)) == 1


def test_assets_and_pages(serve, fish_scene):
    server = serve(fish_scene)
    asset = ask(server, "GET", "/" + FISH_PATH, headers={})
    assert (asset.body, asset.headers["Content-Type"]) == (FISH, "image/png")
    assert "immutable" in asset.headers["Cache-Control"]
    head = ask(server, "HEAD", "/" + FISH_PATH, headers={})
    assert (head.body, head.headers["Content-Length"]) == (b"", str(len(FISH)))
    for path in ("/assets/" + "0" * 32, "/assets/fish.png", "/fish.png", "/assets/../main.lua"):
        assert ask(server, "GET", path, headers={}).status == 404, path

    page = ask(server, "GET", "/?screen=a", headers={"Cookie": "c=" + "x" * 8000})
    assert page.headers["Content-Type"].startswith("text/html") and page.headers["Content-Encoding"] is None
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    packed = ask(server, "GET", "/", headers={"Accept-Encoding": "gzip"})
    assert (gzip.decompress(packed.body) if packed.headers["Content-Encoding"] else packed.body) == page.body
    assert ask(server, "GET", "/console/", headers={}).headers["Location"] == "../console"


def test_odd_requests_get_an_answer_and_hang_nothing(serve):
    server = serve()
    put = b"PUT /api/v1/store/k HTTP/1.1\r\n" + AUTHORIZATION
    health = b"GET /healthz HTTP/1.1\r\n"
    for request, status in [
        (health + b"\r\n" + put + b"Content-Length: 1\r\n\r\n1 and more", 200),
        ((put + b"Content-Length: 1\r\n\r\n1") * 3, 204),
        (put + b"Transfer-Encoding: chunked\r\n\r\n2;x=y\r\n[1\r\n3\r\n,2]\r\n0\r\nA: b\r\n\r\n", 204),
        (put + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400),
        (put + b"Content-Length: -5\r\n\r\n", 400),
        (put + b"\r\n", 400),
        (put + b"Content-Length: 1\r\nExpect: 100-continue\r\n\r\n", 100),
        (put + b"Content-Length: 99999999999\r\n\r\n", 413),
        (health + b"Upgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQAAP__\r\nConnection: Upgrade\r\n\r\n", 200),
        (health + b"Upgrade: other\r\n\r\n", 403),
        (b"GET /healthz HTTP/1.0\r\n\r\n", 200),
    ]:
        assert exchange(server, request).split()[1] == str(status), request
    assert exchange(server, b"CONNECT localhost:1 HTTP/1.1\r\n\r\n") == ""
    assert ask(server, "GET", "store/k").json == [1, 2]
    wait_until(lambda: metrics(server)["sockets"] == 1, "all the other sockets to close")


def test_mangled_and_abandoned_requests_leave_nothing_behind(serve, fish_scene):
    server = serve(fish_scene, "--hz", 240)
    put = b"PUT /api/v1/store/k HTTP/1.1\r\n" + AUTHORIZATION
    pieces = [UPGRADE, UPGRADE + b'\x81\x8c\0\0\0\0["hello",{}]', b"\x88\x80\0\0\0\0",
              f"GET /{FISH_PATH}?a=1 HTTP/1.1\r\n\r\n".encode(),
              b"POST /healthz HTTP/1.1\r\nContent-Length: 2\r\n\r\n12",
              b"GET /api/v1/events HTTP/1.1\r\n" + AUTHORIZATION + b"\r\n", put + b"Content-Length: 3\r\n\r\n[1]",
              put + b"Transfer-Encoding: chunked\r\n\r\n1\r\n7\r\n0\r\n\r\n"]
    chance = random.Random(1)
    for _ in range(10):
        peers = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(40)]
        for peer in chance.choices(peers, k=120):
            data = bytearray(b"".join(chance.choices(pieces, k=chance.choice((1, 1, 2)))))
            if chance.random() < 0.3:
                at = chance.randrange(len(data))
                data[at:at + chance.choice((0, 1, 1000))] = bytes([chance.choice(b"\0\n\r %:9\xff")])
            with contextlib.suppress(OSError):
                peer.sendall(data)
            if chance.random() < 0.1:
                assert ask(server, "GET", "/healthz").status == 200
        for peer in peers:
            peer.close()
    wait_until(lambda: (figures := metrics(server))["sockets"] + figures["event_subscribers"] == 1, "all to close")


def test_one_connection_carries_many_requests(serve):
    server = serve()
    connection = connect(server)
    connection.connect()
    first = connection.sock
    for value in range(3):
        assert ask(server, "PUT", "store/k", value, connection=connection).status == 204
        assert ask(server, "PUT", "store/k", 9, headers={}, connection=connection).status == 401
        assert ask(server, "GET", "store/k", connection=connection).json == value
    assert connection.sock is first
    connection.close()


def test_running_out_of_descriptors_and_handshakes_that_never_finish(serve):
    server = serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)))
    server.wait_for("the limit on open files leaves room for")
    silent_sockets = [socket.create_connection(("127.0.0.1", server.port), PATIENCE_S) for _ in range(40)]
    silent_sockets[0].sendall(b"GET /ws HTTP/1.1\r\nHost: loc")
    server.wait_for("refusing connections")
    for silent in silent_sockets:
        with silent:
            assert silent.recv(1) == b""
    assert refusals(server, "descriptors") == 8 and refusals(server, "slow_handshake") == 32


def test_tls(serve, certificate, fish_scene):
    cert, key = certificate / "cert.pem", certificate / "key.pem"
    server = serve(fish_scene, "--tls-cert", cert, "--tls-key", key)
    assert server.url.startswith("https://")
    assert curl("--insecure", "--max-time", 5, server.url.replace("https", "http")).stdout.count("tick") == 0
    big = json.dumps(list(range(100000)))
    (certificate / "big.json").write_text(big)
    assert curl("--cacert", cert, "-T", certificate / "big.json", server.url + "api/v1/store/big").stdout == ""
    assert curl("--cacert", cert, server.url + "api/v1/store/big").stdout == big
    assert join(server.ws_url, ssl=ssl.create_default_context(cafile=cert), origin=server.url[:-1]) == "welcome"


def test_sighup_takes_a_renewed_certificate_and_refuses_a_broken_one(serve, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make_certificate(cert, key)
    server = serve(None, "--tls-cert", cert, "--tls-key", key)
    trust = ssl.create_default_context(cafile=cert)
    with Subscriber(server, http.client.HTTPSConnection("127.0.0.1", server.port, context=trust)) as events:
        make_certificate(cert, key)
        server.popen.send_signal(signal.SIGHUP)
        assert events.next()[0] == "reloaded"
        trust = ssl.create_default_context(cafile=cert)
        assert join(server.ws_url, ssl=trust) == "welcome"

        make_certificate(cert, key)
        cert.write_text(cert.read_text() + cert.read_text()[:200])  # a chain that is half written
        server.popen.send_signal(signal.SIGHUP)
        assert events.next()[0] == "reloaded"
        server.wait_for("the certificate in use stays")
        assert join(server.ws_url, ssl=trust) == "welcome"


def test_tls_files_that_are_wrong_are_named(certificate):
    for cert, key, words in [("cert.pem", "other-key.pem", "is not the key of the certificate"),
                             ("key.pem", "key.pem", "holds no PEM certificate"),
                             ("cert.pem", "none.pem", "none.pem: No such file")]:
        result = run(SERVER, "--port", 0, "--tls-cert", certificate / cert, "--tls-key", certificate / key)
        assert result.returncode == 1 and words in result.stderr, result.stderr


def test_f25_behind_nginx_with_tls_under_a_sub_path(serve, fish_scene, tmp_path):
    with Proxy(tmp_path) as proxy:
        server = serve(fish_scene, "--public-url", proxy.url)
        proxy.start(server)
        trust = ssl.create_default_context(cafile=proxy.certificate)

        def fetch(path, *arguments):
            return curl("--cacert", proxy.certificate, *arguments, proxy.url + path).stdout
        assert "<html" in fetch("").lower()
        fetch(FISH_PATH, "--output", tmp_path / "fetched.png")
        assert (tmp_path / "fetched.png").read_bytes() == FISH
        assert fetch("console/", "--write-out", "%{redirect_url}") == proxy.url + "console"
        assert json.loads(fetch("api/v1/status"))["join"]["url"] == proxy.url
        assert join(f"wss{proxy.url[5:]}ws", ssl=trust, origin=f"https://127.0.0.1:{proxy.port}") == "welcome"
        through = http.client.HTTPSConnection("127.0.0.1", proxy.port, timeout=PATIENCE_S, context=trust)
        with Subscriber(server, through, "/wall") as events:
            fetch("api/v1/events/ping", "--data", "7")
            assert events.next() == ("pong", 7)


@pytest.mark.parametrize("tls", [False, True])
def test_a_store_key_is_kept_exactly(serve, certificate, tls):
    cert = certificate / "cert.pem"
    server = serve(None, *(["--tls-cert", cert, "--tls-key", certificate / "key.pem"] if tls else []))
    connection = connect(server) if not tls else http.client.HTTPSConnection(
        "127.0.0.1", server.port, context=ssl.create_default_context(cafile=cert))
    keys = {"a%2F..%2Fb": "a/../b", "http%3A%2F%2Fx": "http://x", "c//d/../e/": "c//d/../e/", "%2E%2E": "..",
            "%2Ff": "/f", "this&that;x=1+1": "this&that;x=1+1", "100%": "100%", "%2541": "%41", "q%3Fr%23": "q?r#"}
    for written, key in keys.items():
        assert ask(server, "PUT", f"store/{written}", key, connection=connection).status == 204, key
        assert ask(server, "GET", f"store/{written}?x=1", connection=connection).json == key
    listed = ask(server, "GET", "//api/./x/../v1//store", connection=connection)
    assert {entry["key"] for entry in listed.json["keys"]} == set(keys.values())
    for written in ("a%00b", "%ff"):
        assert "UTF-8" in ask(server, "PUT", f"store/{written}", 1, connection=connection).json["error"]
    connection.close()


def test_a_visitor_gets_the_page_whatever_the_query(serve):
    server = serve()
    page = ask(server, "GET", "/").body
    for path in ("/?a=100%", "/?a=%00", "/?a=%zz&%", "/?a=%ff", "/?" + "a=1&" * 500, "/index.html", "/index.html?a=%",
                 "//", "/?a=%0D%0A"):
        assert ask(server, "GET", path, headers={}).body == page, path
    assert exchange(server, "GET /?name=Zoë|{x} HTTP/1.1\r\n\r\n".encode()).split()[1] == "200"
    assert exchange(server, b"GET http://localhost/?a HTTP/1.1\r\n\r\n").split()[1] == "200"
    assert "16384 bytes" in ask(server, "GET", "/?" + "a" * 17000).json["error"]


def test_pipelined_requests_are_answered_in_order_after_the_peer_has_finished(serve):
    server = serve()
    put = b"PUT /api/v1/store/k HTTP/1.1\r\n" + AUTHORIZATION + b"Content-Length: 1\r\n\r\n"
    get = b"GET /api/v1/store/k HTTP/1.1\r\n" + AUTHORIZATION + b"\r\n"
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE_S) as peer, peer.makefile("rb") as responses:
        peer.sendall(b"".join(put + digit + get for digit in (b"7", b"8", b"9")))
        peer.shutdown(socket.SHUT_WR)
        assert re.findall(rb"\r\n\r\n(\d)", responses.read()) == [b"7", b"8", b"9"]


def test_half_sent_websocket_frames_of_two_clients_do_not_mix(serve):
    server = serve()
    hellos = [b'["hello",{"device":"%s"}]' % name for name in (b"one", b"two" * 50)]
    frames = [b"\x81" + (bytes([128 + len(hello)]) if len(hello) < 126 else b"\xfe\0" + bytes([len(hello)])) +
              bytes(4) + hello for hello in hellos]
    with contextlib.ExitStack() as stack:
        peers = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE_S)) for _ in frames]
        for peer in peers:
            peer.sendall(UPGRADE)
            assert b" 101 " in peer.recv(4096)
        for start, end in ((0, 1), (1, 7), (7, 12), (12, None)):
            for peer, frame in zip(peers, frames):
                peer.sendall(frame[start:end])
                assert ask(server, "GET", "/healthz").status == 200  # The server has now read that part.
        wait_until(lambda: {client["device"] for client in ask(server, "GET", "clients").json["clients"]} ==
                   {"one", "two" * 50}, "both hellos")
