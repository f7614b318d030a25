"""What a client costs at a lower rate, when idle and through a relay, with the real programs and bots.

The program that is measured has a core to itself. Everything else shares another.
"""

import contextlib
import json
import os
import resource
import signal
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from api_client import ask, metrics
from bench_clients import row
from harness import BOT, Process, Server, wait_until
from process_stats import cpu_seconds, memory_kb
from relays import Broker, Relay

HERE = Path(__file__).parent
CLIENTS, CROWD, ROUNDS = 1000, 15_000, 3
SWARM = HERE / "swarm.lua"
CORES = sorted(os.sched_getaffinity(0))
TAPPER = "return function(bot) while true do bot:wait(0.2 * math.random()) bot:tap(960, 540) end end"


class TooBusy(Exception):
    """The bots fell behind and were sent fewer frames, which would flatter the figures."""


def on_core(index: int) -> Callable[[], None]:
    return lambda: os.sched_setaffinity(0, {CORES[index]})


def cpu_share(program: Process, seconds: float) -> float:
    before, start = cpu_seconds(program.popen.pid), time.monotonic()
    time.sleep(seconds)
    return (cpu_seconds(program.popen.pid) - before) / (time.monotonic() - start)


def cost(folder: str, scene: Path, *arguments: object, clients: int = CLIENTS,
         relayed: bool = False) -> tuple[float, float]:
    """Returns the microseconds a second that the measured program takes for each client: in all, and beyond its own."""
    with contextlib.ExitStack() as stack:
        flags = ["--nats", stack.enter_context(Broker(preexec_fn=on_core(1))).url] if relayed else []
        server = stack.enter_context(Server(folder, scene, *flags, "--", *arguments, preexec_fn=on_core(int(relayed))))
        measured = stack.enter_context(Relay(flags[1], preexec_fn=on_core(0))) if relayed else server
        alone = cpu_share(measured, 0.5)
        bots = stack.enter_context(Process(BOT, measured.url, HERE / "watcher.lua", "--clients", clients, "--ramp", 1,
                                           "--duration", 100, preexec_fn=on_core(1)))
        wait_until(lambda: metrics(server)["clients"] == clients, "the bots")
        time.sleep(1.5)
        share = cpu_share(measured, 2)
        skips = metrics(measured)["skips_total"]
        bots.stop(signal.SIGKILL)
    if skips:
        raise TooBusy
    return 1e6 * share / clients, 1e6 * (share - alone) / clients


def cost_rows(folder: str) -> None:
    """The four take turns, and each counts its median, since the machine's speed changes within seconds."""
    rounds = [(*cost(folder, SWARM, 200), cost(folder, SWARM, 200, relayed=True)[0],
               cost(folder, SWARM, 200, "swarm", 20)[1], cost(folder, HERE / "poll.lua", clients=5 * CLIENTS)[1])
              for _ in range(ROUNDS)]
    whole, at_60, relayed, at_20, idle = map(statistics.median, zip(*rounds))
    row("CPU for each client at rate = 20", at_20, "µs a second", reference=at_60, reference_name="at 60",
        ratio=at_20 / at_60, at_most=0.4)
    row("an idle client's CPU", idle, "µs a second", reference=at_60, reference_name="at 60 Hz", ratio=idle / at_60,
        at_most=0.03)
    row("a relay's CPU for each frame", relayed / 60, "µs", reference=whole / 60, reference_name="the server's",
        ratio=relayed / whole, at_most=1.1)


def latency_row(folder: str) -> None:
    script = Path(folder, "tapper.lua")
    script.write_text(TAPPER)
    with (Broker() as broker, Server(folder, SWARM, "--nats", broker.url, "--", 200) as server,
          Relay(broker.url) as relay):
        runs = [Process(BOT, target.url, script, "--clients", 50, "--duration", 6, "--json", "-")
                for target in (relay, server)]
        for each in runs:
            each.stop(None)
    relayed, direct = (json.loads("".join(each.out))["touch_ms"]["p50"] for each in runs)
    row("added by a relay, from touch to update, median", relayed - direct, "ms", at_most=3)


def crowd_rows(folder: str) -> None:
    """A relay is killed in the middle of the vote."""
    with contextlib.ExitStack() as stack:
        broker = stack.enter_context(Broker())
        server = stack.enter_context(Server(folder, HERE / "poll.lua", "--nats", broker.url, "--max-clients", CROWD))
        relays = [stack.enter_context(Relay(broker.url)) for _ in range(3)]
        empty_kb = statistics.mean(memory_kb(relay.popen.pid) for relay in relays)
        urls = [relay.url for relay in relays]
        bots = stack.enter_context(Process(BOT, *urls, HERE / "voter.lua", "--clients", CROWD,
                                           "--cores", 2, "--ramp", 10, "--allow-drops", "--json", "-", "--", 14, 24))
        wait_until(lambda: (ask(server, "GET", "store/tally").json or {}).get("votes", 0) > CROWD / 3,
                   "a third to vote")
        row("a relay's memory for each client", (memory_kb(relays[1].popen.pid) - empty_kb) / (CROWD / 3), "KB")
        relays[0].stop(signal.SIGKILL)
        bots.stop(None)
        report, tally, counts = json.loads("".join(bots.out)), ask(server, "GET", "store/tally").json, metrics(server)
    assert not report["errors"] and report["counters"]["votes"] == CROWD, report
    # A bot cannot tell whether a tap that was cut off arrived, so it repeats it. No other vote may come twice.
    twice = max(tally["repeats"] - report["counters"].get("taps cut off", 0), 0)
    name = "15,000 bots through three relays, with one killed"
    row(f"{name}: votes lost or applied twice", abs(tally["votes"] - CROWD) + twice, "votes", at_most=0)
    row(f"{name}: twins", counts["joins_total"] - CROWD, "clients", at_most=0)
    row(f"{name}: desyncs", report["desyncs"], "desyncs", at_most=0)
    row(f"{name}: resumed at another", report["resumed"], "clients")


def main() -> None:
    if len(CORES) < 2 or 0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[1] < CROWD:
        print(json.dumps({"name": "rates and relays", "skipped": "it needs two cores, and 15,000 open files"}))
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            cost_rows(folder)
        except TooBusy:
            print(json.dumps({"name": "the CPU for each client", "skipped": "the bots could not keep up"}))
        latency_row(folder)
        crowd_rows(folder)


if __name__ == "__main__":
    main()
