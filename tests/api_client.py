"""Clients for the server's HTTP API, its server-sent events and its OSC port."""

import http.client
import json
import re
import socket
import struct
from collections import namedtuple

from harness import PATIENCE_S, TOKEN, run

AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


class Response(namedtuple("Response", "status headers body")):
    @property
    def json(self):
        return json.loads(self.body)


def connect(server):
    return http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE_S)


def ask(server, method, path, body=None, headers=None, connection=None):
    """A body that is not bytes is sent as JSON. A path with no leading slash is under /api/v1/."""
    own = connection or connect(server)
    try:
        own.request(method, path if path.startswith("/") else f"/api/v1/{path}",
                    body if body is None or isinstance(body, bytes) else json.dumps(body).encode(),
                    AUTHORIZED if headers is None else headers)
        response = own.getresponse()
        return Response(response.status, response.headers, response.read())
    finally:
        if not connection:
            own.close()


def curl(*arguments):
    return run("curl", "--silent", "--show-error", "--noproxy", "*", "--header", f"Authorization: Bearer {TOKEN}",
               *arguments)


def metrics(server):
    lines = ask(server, "GET", "/metrics").body.decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name[len("scenecast_"):]: float(value) for name, value in pairs}


def refusals(server, cause):
    return metrics(server)[f'refusals_total{{cause="{cause}"}}']


def nodes(server):
    """Returns the named nodes of all stages, by name."""
    def walk(node):
        yield node
        for child in node.get("children", ()):
            yield from walk(child)
    stages = ask(server, "GET", "scene").json["stages"]
    return {node["name"]: node for stage in stages for node in walk(stage) if "name" in node}


class Subscriber:
    def __init__(self, server, connection=None, prefix=""):
        self.connection = connection or connect(server)
        self.connection.request("GET", f"{prefix}/api/v1/events", headers=AUTHORIZED)
        self.response = self.connection.getresponse()
        assert (self.response.status, self.response.headers["Content-Type"]) == (200, "text/event-stream")

    def next(self):
        fields = {}
        while "data" not in fields:
            line = self.response.readline().decode()
            assert line, "the stream ended"
            name, _, value = line.rstrip("\n").partition(": ")
            fields[name] = value
        return fields["event"], json.loads(fields["data"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()
        self.connection.close()


def free_port(kind=socket.SOCK_STREAM):
    """Returns an unused port, for a program that cannot pick its own."""
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_certificate(certificate, key):
    made = run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
               "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    assert made.returncode == 0, made.stderr


def udp_port(server, what, count=1):
    return int(re.search(r"port (\d+)", server.wait_for(f"listening for {what}", count))[1])


def osc_message(address, *arguments):
    def string(text):
        data = text.encode()
        return data + bytes(4 - len(data) % 4)
    types = "".join({int: "i", float: "f", str: "s"}[type(argument)] for argument in arguments)
    return string(address) + string("," + types) + b"".join(
        string(argument) if kind == "s" else struct.pack(">" + kind, argument)
        for kind, argument in zip(types, arguments))


def osc_bundle(*elements, time=1):
    return b"#bundle\0" + struct.pack(">Q", time) + b"".join(struct.pack(">I", len(each)) + each for each in elements)


class UdpSender(socket.socket):
    def __init__(self, port):
        super().__init__(type=socket.SOCK_DGRAM)
        self.connect(("127.0.0.1", port))
