"""Screens come before crowds, and no visitor or download stops the show."""

import contextlib
import hashlib
import os
import resource
import signal
import socket

import pytest
import websockets
from PIL import Image

from api_client import AUTHORIZED, ask, connect, metrics, refusals
from harness import PATIENCE_S, TOKEN, wait_until
from process_stats import descriptor_count
from ws_client import WebSocketClient

SCREENS = """
local sc = require "scenecast"
sc.screen("panel", { key = "secret" })
sc.screen("sign", {})
sc.on("leave", function(client) print("leave " .. client.id) end)
"""
PANEL = {"screen": "panel", "key": "secret"}


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def join(stack):
    """join(server, ...) returns a client with `result`: its welcome, or the code with which it was refused."""
    def open_client(server, address="127.0.0.1", **hello):
        client = stack.enter_context(WebSocketClient(server, connect={"local_addr": (address, 0)}, **hello))
        name, *fields = client.next()
        client.result = fields[0]
        client.reason = fields[1] if name == "bye" else None
        return client
    return open_client


def go_away(server, client):
    client.wait(client.socket.close())
    wait_until(lambda: any(each["id"] == client.result["id"] and each["away"]
                           for each in ask(server, "GET", "clients").json["clients"]), "the client to be away")


def is_full(client):
    return client.reason == "the server is full"


def test_screens_have_places_beyond_the_crowds(serve, join):
    server = serve(SCREENS, "--max-clients", 2)
    panel = join(server, **PANEL)
    assert [is_full(join(server)) for _ in range(3)] == [False, False, True]
    go_away(server, panel)
    assert is_full(join(server)) and join(server, token=panel.result["token"], **PANEL).result["resumed"]
    assert not is_full(join(server, **PANEL)) and is_full(join(server, screen="undeclared"))

    sign = join(server, screen="sign")
    assert not is_full(sign) and is_full(join(server, screen="sign"))
    go_away(server, sign)
    assert is_full(join(server, token=sign.result["token"])), "a reserved place does not turn into an ordinary one"
    assert not is_full(join(server, screen="sign"))
    assert server.wait_for("leave") == f"leave {sign.result['id']}"


def test_away_clients_give_way_from_the_address_that_holds_most(serve, join):
    server = serve(SCREENS, "--max-clients", 4)
    visitor = join(server, "127.0.0.2")
    go_away(server, visitor)
    for _ in range(6):
        go_away(server, join(server, "127.0.0.3"))
    assert [is_full(join(server, "127.0.0.3")) for _ in range(4)] == [False, False, False, True]
    assert join(server, "127.0.0.2", token=visitor.result["token"]).result["resumed"]


def test_a_client_that_is_kicked_while_away_is_told_when_it_returns(serve, join):
    server = serve(SCREENS)
    client = join(server)
    go_away(server, client)
    ask(server, "POST", f"clients/{client.result['id']}/kick", {"reason": "closing time"})
    server.wait_for("leave")
    token = client.result["token"]
    assert not join(server, token=token[:-1] + "x").reason, "a forged token learns nothing"
    assert join(server, token=token).reason == "closing time"
    assert not join(server, token=token).result["resumed"]


def test_slow_joins_are_spread_over_ticks_and_screens_and_other_addresses_go_first(serve, stack):
    server = serve(SCREENS + """sc.on("join", function(client)
                                  print(client.device .. " " .. sc.tick)
                                  local start = os.clock()
                                  while os.clock() < start + 0.02 do end
                                end)""")
    hellos = [("127.0.0.1", {"device": "crowd"})] * 20 + [("127.0.0.2", {"device": "visitor"}),
                                                          ("127.0.0.1", {"device": "panel", **PANEL})]
    clients = [stack.enter_context(WebSocketClient(server, hello=False, connect={"local_addr": (address, 0)}))
               for address, _ in hellos]
    server.popen.send_signal(signal.SIGSTOP)
    for client, (_, hello) in zip(clients, hellos):
        client.say("hello", hello)
    server.popen.send_signal(signal.SIGCONT)
    server.wait_for("crowd ", 20)
    names, ticks = zip(*(line.split() for line in server.out[1:]))
    assert names.index("panel") <= 2 and names.index("visitor") <= 8 and len(set(ticks)) == len(hellos)


def connect_from(stack, server, address):
    peer = stack.enter_context(socket.socket())
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    peer.settimeout(PATIENCE_S)
    peer.bind((address, 0))
    peer.connect(("127.0.0.1", server.port))
    return peer


def limit_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (120, 120))


def test_silent_sockets_give_way_to_screens_and_to_other_addresses(serve, join, stack):
    server = serve(SCREENS, preexec_fn=limit_descriptors)
    connected, slow_visitor = join(server, "127.0.0.3"), connect_from(stack, server, "127.0.0.2")
    for _ in range(200):
        connect_from(stack, server, "127.0.0.3")
    assert not join(server, "127.0.0.3", **PANEL).reason
    slow_visitor.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
    assert b" 200 " in slow_visitor.recv(100)
    connected.say("ping", 1)
    connected.until("pong")
    assert refusals(server, "descriptors") > 100


def test_clients_cannot_take_every_descriptor(serve, join):
    server = serve(SCREENS, preexec_fn=limit_descriptors)
    assert any(is_full(join(server)) for _ in range(72))
    assert not join(server, **PANEL).reason and ask(server, "GET", "/healthz").status == 200


def test_stalled_downloads_leave_the_reserved_descriptors_alone(serve, stack, tmp_path):
    Image.frombytes("RGB", (600, 600), os.urandom(600 * 600 * 3)).save(tmp_path / "big.png", compress_level=0)
    request = f"GET /assets/{hashlib.sha256((tmp_path / 'big.png').read_bytes()).hexdigest()[:32]} HTTP/1.1\r\n\r\n"
    server = serve('local sc = require "scenecast" sc.stage:add(sc.sprite { image = "big.png" })',
                   "--state", tmp_path / "state", preexec_fn=limit_descriptors)
    for peer in [connect_from(stack, server, "127.0.0.3") for _ in range(70)]:
        with contextlib.suppress(ConnectionError):  # A later download may have evicted this socket.
            peer.sendall(request.encode())
            peer.recv(100)
    assert descriptor_count(server.popen.pid) < 110 and metrics(server)["http_sent_bytes_total"] > 1_000_000
    assert ask(server, "PUT", "store/a", 1).status == 204 and ask(server, "POST", "reload").status == 200


def test_what_piles_up_while_the_server_stalls_is_no_flood(serve, stack):
    server = serve("""local sc = require "scenecast"
                      sc.on_event("stall", function() print "stalled" io.flush() os.execute "sleep 2" end)""")
    client = stack.enter_context(WebSocketClient(server, binary=True))
    client.until("key")
    with connect_from(stack, server, "127.0.0.1") as operator:
        operator.sendall(f"POST /api/v1/events/stall HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode())
        server.wait_for("stalled")
        for _ in range(30):
            client.send(b"\x92\x04\x00" * 100)  # Each is an acknowledgement.
        client.say("ping", 1)
        client.until("pong")
    assert refusals(server, "flood") == 0
    with contextlib.suppress(websockets.ConnectionClosed):
        for _ in range(100):
            client.send(b"\x92\x04\x00" * 5000)
    assert client.wait_closed()[0] == 4103


def test_bodies_wait_by_the_memory_that_they_take_and_do_not_lock_commands_out(serve, stack):
    """Parsed, each body takes over half of the allowance for large ones."""
    server = serve(None, "--hz", 1)
    body = ("[" + ",".join(["{}"] * 600_000) + "]").encode()
    connections = [stack.enter_context(contextlib.closing(connect(server))) for _ in range(3)]
    for connection in connections:
        connection.putrequest("PUT", "/api/v1/store/a")
        for header in (*AUTHORIZED.items(), ("Content-Length", len(body))):
            connection.putheader(*header)
        connection.endheaders(body[:-1])
    for connection in connections:
        connection.send(body[-1:])
    assert ask(server, "PUT", "store/small", 1).status == 204
    assert sorted(connection.getresponse().status for connection in connections) == [204, 503, 503]


def test_bodies_that_are_still_arriving_are_limited_and_small_ones_still_pass(serve, stack):
    """Together these bodies pass 128 MiB before any ends. A small send buffer makes the server read them meanwhile."""
    server = serve(None)
    body = b"1".rjust(4 * 1024 * 1024)
    connections = [stack.enter_context(contextlib.closing(connect(server))) for _ in range(48)]
    for connection in connections:
        connection.connect()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 128 * 1024)
        connection.putrequest("PUT", "/api/v1/store/a")
        for header in (*AUTHORIZED.items(), ("Content-Length", len(body))):
            connection.putheader(*header)
        connection.endheaders(body[:-1])
    assert ask(server, "PUT", "store/small", 1).status == 204
    refused = []
    for connection in connections:
        connection.send(body[-1:])
        response = connection.getresponse()
        if response.status != 204:
            refused.append((response.status, response.headers["Retry-After"], b"are arriving" in response.read()))
    assert set(refused) == {(503, "1", True)} and len(refused) < 24
