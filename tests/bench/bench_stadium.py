"""100,000 clients on the real server and broker. Four programs speak as relays, with clients that have no sockets.

The server has a core to itself, if there are two.
"""

import contextlib
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from api_client import ask, metrics
from bench_clients import row
from harness import BUILD, Server, wait_until
from process_stats import memory_kb
from relays import Broker

SCENE = Path(__file__).parent / "poll.lua"
CLIENTS, FEW, RELAYS = 100_000, 100, 4
CORES = sorted(os.sched_getaffinity(0))


class Crowd:
    def __init__(self, server: Server, relays: list[subprocess.Popen[str]]) -> None:
        self.server, self.relays = server, relays

    def order(self, letter: str, answer: str) -> float:
        """Returns how many seconds all the relays took."""
        start = time.monotonic()
        for relay in self.relays:
            assert relay.stdin
            relay.stdin.write(letter)
            relay.stdin.flush()
        for relay in self.relays:
            assert relay.stdout and relay.stdout.readline().strip() == answer
        return time.monotonic() - start

    def mean_tick_us(self, seconds: float) -> float:
        before = metrics(self.server)
        time.sleep(seconds)
        after = metrics(self.server)
        spent, ticks = (after[name] - before[name] for name in ("tick_seconds_sum", "tick_seconds_count"))
        return float(1e6 * spent / ticks)


@contextlib.contextmanager
def crowd(broker: Broker, show: str, clients: int) -> Iterator[Crowd]:
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(Server(folder, SCENE, "--nats", broker.url, "--show", show, "--max-clients",
                                            clients, preexec_fn=lambda: os.sched_setaffinity(0, CORES[:1])))
        command = [str(BUILD / "tests/tools/crowd_relay"), broker.url, show, str(clients // RELAYS)]
        relays = [stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                       stderr=subprocess.DEVNULL, text=True)) for _ in range(RELAYS)]
        made = Crowd(server, relays)
        made.order("", "ready")
        yield made


def request_ms(server: Server, path: str) -> float:
    start = time.monotonic()
    assert ask(server, "GET", path).status == 200
    return 1000 * (time.monotonic() - start)


def dropped(server: Server) -> float:
    return float(metrics(server)["dropped_ticks_total"])


def main() -> None:
    os.sched_setaffinity(0, CORES[1:] or CORES)
    with Broker() as broker, crowd(broker, "stadium", CLIENTS) as stadium:
        server = stadium.server
        empty_kb = memory_kb(server.popen.pid)
        row("100,000 clients join, through the broker", stadium.order("j", "joined"), "s", at_most=20)
        time.sleep(9)  # Each client sends its first statuses, which do reach the server.
        row("the server's memory for each of them", (memory_kb(server.popen.pid) - empty_kb) / CLIENTS, "KB",
            at_most=1.5)
        with crowd(broker, "few", FEW) as few:
            few.order("j", "joined")
            turns = [(stadium.mean_tick_us(0.5), few.mean_tick_us(0.5)) for _ in range(8)]
        many_us, few_us = (statistics.median(each) for each in zip(*turns))
        row("the server's tick with those 100,000 idle", many_us, "µs", reference=few_us, reference_name="100 clients",
            ratio=many_us / few_us, at_most=1.5)
        row("100,000 clients vote", stadium.order("v", "voted"), "s", at_most=5)
        wait_until(lambda: ask(server, "GET", "store/tally").json == {"votes": CLIENTS, "repeats": 0}, "the tally")
        row("ticks dropped while they joined and voted", dropped(server), "ticks", at_most=0)

        row("the console's list of those clients", request_ms(server, "clients?limit=100"), "ms")
        row("a search among them that finds nothing", request_ms(server, "clients?limit=100&search=nobody"), "ms")
        before = dropped(server)
        assert ask(server, "POST", "reload").status < 300
        wait_until(lambda: ask(server, "GET", f"clients?after={CLIENTS - 1}").json["clients"], "the last to rejoin")
        row("ticks dropped while they rejoin after a reload", dropped(server) - before, "ticks", at_most=0)
        before = dropped(server)
        for relay in stadium.relays:
            relay.send_signal(signal.SIGKILL)
        wait_until(lambda: metrics(server)["away_clients"] == CLIENTS, "all to be away")
        row("ticks dropped while they all go away", dropped(server) - before, "ticks", at_most=0)


if __name__ == "__main__":
    main()
