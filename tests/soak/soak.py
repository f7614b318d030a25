"""Churns clients against the real server, with a reload now and then, and requires its memory and descriptors flat."""

import json
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BOT, Server, wait_until
from process_stats import descriptor_count, memory_kb

HERE = Path(__file__).parent
CLIENTS = 200
SAMPLES = 120
RELOADS = 12
# The first quarter is for filling caches. From the second to the last, memory may grow by no more than this.
GROWTH_SHARE, GROWTH_KB = 0.03, 512


def churn(server: Server, seconds: float, report: Path) -> list[int]:
    """Returns the server's memory at even intervals."""
    memory: list[int] = []
    command = [BOT, server.url, HERE / "bot.lua", "--clients", str(CLIENTS), "--duration", str(seconds),
               "--json", report]
    with subprocess.Popen(command) as bots:
        for sample in range(1, SAMPLES + 1):
            try:
                bots.wait(seconds / SAMPLES)
                break
            except subprocess.TimeoutExpired:
                memory.append(memory_kb(server.popen.pid))
            if sample % (SAMPLES // RELOADS) == 1:
                server.popen.send_signal(signal.SIGHUP)
    return memory


def main(seconds: float) -> int:
    with tempfile.TemporaryDirectory() as folder, Server(folder, HERE / "scene.lua") as server:
        pid = server.popen.pid
        idle = descriptor_count(pid)
        memory = churn(server, seconds, Path(folder, "report.json"))
        report = json.loads(Path(folder, "report.json").read_text())
        assert server.popen.poll() is None, f"the server died:\n{server.output()}"
        # Whether the run was valid bears on its timings, which are not judged here.
        assert not report["errors"] and not report["desyncs"], f"the bots failed; the server said\n{server.output()}"
        wait_until(lambda: descriptor_count(pid) <= idle, lambda: f"{descriptor_count(pid)} descriptors to be {idle}")
        assert "traceback" not in server.output(), server.output()

    size = len(memory) // 4
    quarters = [statistics.median(memory[i * size:(i + 1) * size]) for i in range(4)]
    growth, allowed = quarters[3] - quarters[1], GROWTH_SHARE * quarters[1] + GROWTH_KB
    print(f"\nserver memory by quarter: {', '.join(f'{kb:,.0f}' for kb in quarters)} KB")
    print(f"server descriptors: back to {idle} once the bots had gone")
    print(f"{'flat' if growth <= allowed else 'NOT FLAT'}: {growth:+,.0f} KB, where {allowed:,.0f} is allowed")
    return 0 if growth <= allowed else 1


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1])))
