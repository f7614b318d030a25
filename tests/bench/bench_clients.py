"""The real server under the real bots, on 200 swarm nodes, each program on a core of its own.

STALL_SECONDS (60) is how long one bot stops reading.
"""

import json
import os
import re
import subprocess
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from harness import BOT, TOKEN, Server
from process_stats import cpu_seconds, memory_kb

HERE = Path(__file__).parent
TICK_MS = 1000 / 60
LEAST_HZ = 59
STEPS = (1000, 1500, 1750, 2000, 2250, 2500, 3000, 3500, 4000)
JOIN_PATIENCE_S = 10
RAMP_S = 1
HELD = "bots that decode every frame at 60 Hz, on one core"


@dataclass
class Load:
    report: dict
    complete: bool  # all had joined before the measuring began
    kb_per_client: float  # the most that the server's memory rose
    server_cpu: float  # as a share of a core, while all were online
    ticks_per_s: float
    stolen: float  # the share of the time in which a virtual machine's host kept its cores from it


def metric(server: Server, name: str) -> float:
    request = urllib.request.Request(server.url + "metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return float(re.search(rf"^scenecast_{name} (\S+)", response.read().decode(), re.M)[1])


def stolen_seconds() -> float:
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK") / os.cpu_count()


def load(clients: int, seconds: float, *script: object) -> Load:
    server_core, bot_core = sorted(os.sched_getaffinity(0))[:2]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        scene = Path(folder, "main.lua")
        scene.write_text(f'require("scenecast").args[1] = "200"\n{(HERE / "swarm.lua").read_text()}')
        with Server(folder, scene, "--max-clients", clients + 1,
                    preexec_fn=lambda: os.sched_setaffinity(0, {server_core})) as server:
            pid = server.popen.pid
            metric(server, "tick_seconds_count")
            idle_kb = peak_kb = memory_kb(pid)
            command = [BOT, server.url, "--clients", clients, "--ramp", RAMP_S, "--duration", seconds + 100,
                       "--json", report, *script]
            with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL,
                                  preexec_fn=lambda: os.sched_setaffinity(0, {bot_core})) as bots:
                time.sleep(RAMP_S + 0.5)
                deadline = time.monotonic() + JOIN_PATIENCE_S
                while metric(server, "joins_total") < clients and time.monotonic() < deadline:
                    time.sleep(0.1)
                complete = metric(server, "joins_total") >= clients
                ticks, start, cpu = metric(server, "tick_seconds_count"), time.monotonic(), cpu_seconds(pid)
                stolen = stolen_seconds()
                while time.monotonic() < start + seconds:
                    time.sleep(0.25)
                    peak_kb = max(peak_kb, memory_kb(pid))
                ticks, elapsed = metric(server, "tick_seconds_count") - ticks, time.monotonic() - start
                cpu, stolen = cpu_seconds(pid) - cpu, stolen_seconds() - stolen
                bots.terminate()
        result = Load(json.loads(report.read_text()), complete, (peak_kb - idle_kb) / clients, cpu / elapsed,
                      ticks / elapsed, stolen / elapsed)
    assert not result.report["desyncs"], result.report
    return result


def row(name: str, value: float, unit: str, **more: object) -> None:
    print(json.dumps({"name": name, "value": value, "unit": unit, **more}), flush=True)


def touch_rows(result: Load, case: str) -> None:
    assert result.complete and not result.report["errors"], result.report
    name = f"touch to update, p99, {case}"
    if result.report["valid"]:
        row(name, result.report["touch_ms"]["p99"], "ms", at_most=TICK_MS + 5)
    else:
        print(json.dumps({"name": name, "skipped": result.report["invalid_because"]}))
    row(f"time stolen by the host, {case}", 100 * result.stolen, "%")
    row(f"server memory, {case}", result.kb_per_client, "KB per client", at_most=8)


def holds(clients: int) -> Load | None:
    """Every tick ran, and every bot got every frame: none was made to skip with a second key frame."""
    result = load(clients, 3, HERE / "watcher.lua")
    report = result.report
    at_rate = result.complete and min(result.ticks_per_s, report["frames_per_client_s"]) >= LEAST_HZ
    return result if at_rate and report["key_frames"] == clients and not report["errors"] else None


def capacity_rows() -> None:
    """Where the bot ends, however late its frames are. bench_capacity.c measures the server, with cheaper clients."""
    best = None
    for clients in STEPS:
        if not (result := holds(clients)):
            break
        best = result
    clients = best.report["clients"] if best else 0
    row(HELD, clients, "bots")
    if best:
        row(f"server memory, {clients:,} clients", best.kb_per_client, "KB per client", at_most=8)
        row(f"server CPU, {clients:,} clients", 100 * best.server_cpu, "% of a core")
        row(f"bot CPU, {clients:,} clients", 100 * best.report["generator"]["cpu"], "% of a core")


def main() -> None:
    if len(os.sched_getaffinity(0)) < 2:
        print(json.dumps({"name": HELD, "skipped": "it needs a second core for the bots"}))
        return
    result = load(1000, 8, HERE / "tapper.lua")
    touch_rows(result, "1,000 clients")
    row("server CPU, 1,000 clients that tap", 100 * result.server_cpu, "% of a core")

    stall_s = float(os.environ.get("STALL_SECONDS", "60"))
    result = load(1000, stall_s + 2, HERE / "tapper.lua", "--", stall_s)
    assert result.report["counters"] == {"caught up": 1}, result.report
    touch_rows(result, f"1,000 clients, one not reading for {stall_s:g} s")
    capacity_rows()


if __name__ == "__main__":
    main()
