"""Starts a real NATS broker and relays on loopback, for tests and benchmarks."""

import signal
import socket

from harness import BUILD, ROOT, TOKEN, Process

RELAY = BUILD / "bin" / "scenecast-relay"
CONFIGURATION = ROOT / "packaging" / "nats-server.conf"


class Broker(Process):
    """Runs with the configuration that we ship, unless it is given another."""

    def __init__(self, *flags, port=-1, configuration=CONFIGURATION, **options):
        super().__init__("nats-server", "-c", configuration, "--port", port, *flags, **options)
        self.port = int(self.wait_for("client connections on").rsplit(":", 1)[1])
        self.wait_for("Server is ready")
        self.url = f"nats://127.0.0.1:{self.port}"

    def publish(self, subject, payload):
        """Returns once the broker has taken the message."""
        with socket.create_connection(("127.0.0.1", self.port)) as link, link.makefile("rb") as answers:
            link.sendall(b'CONNECT {"verbose":false}\r\nPUB %s %d\r\n%s\r\nPING\r\n'
                         % (subject.encode(), len(payload), payload))
            while answers.readline() not in (b"PONG\r\n", b""):
                pass

    def __exit__(self, *_):
        if not self.stopped:
            self.stop(signal.SIGKILL)


class Relay(Process):
    def __init__(self, broker_url, *flags, port=0, wait=True, env=None, **options):
        super().__init__(RELAY, "--nats", broker_url, "--port", port, *flags,
                         env={"SCENECAST_TOKEN": TOKEN, **(env or {})}, **options)
        if wait:
            self.wait_until_serving()

    def wait_until_serving(self):
        self.url = self.wait_for("serving http").split()[1]
        self.port = int(self.url.rstrip("/").rsplit(":", 1)[1])
        self.ws_url = f"ws{self.url[4:]}ws"
