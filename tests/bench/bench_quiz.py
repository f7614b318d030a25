"""A thousand bots join examples/quiz, type their names and play every round, while the server saves their scores."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from bench_clients import metric, row
from harness import BOT, ROOT, Server

PLAYERS = 1000
QUIZ = ROOT / "examples/quiz"
QUESTION_S = 5
GAME_S = 55  # This covers the lobby and all six rounds.
NAME = f"late ticks, {PLAYERS:,} bots playing the quiz"


def main() -> None:
    server_core, *bot_cores = sorted(os.sched_getaffinity(0))
    if not bot_cores:
        print(json.dumps({"name": NAME, "skipped": "it needs a second core for the bots"}))
        return
    with (tempfile.TemporaryDirectory() as folder,
          Server(folder, QUIZ, "--max-clients", PLAYERS, "--state", Path(folder, "state"), "--", "key", QUESTION_S,
                 preexec_fn=lambda: os.sched_setaffinity(0, {server_core})) as server):
        late_at_start = metric(server, "tick_overruns_total")
        command = [BOT, server.url, QUIZ / "bot.lua", "--clients", PLAYERS, "--ramp", QUESTION_S, "--duration", GAME_S,
                   "--json", Path(folder, "report.json")]
        subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL, check=False,
                       preexec_fn=lambda: os.sched_setaffinity(0, bot_cores))
        report = json.loads(Path(folder, "report.json").read_text())
        assert not report["errors"] and not metric(server, "script_errors_total"), (report, server.output())
        assert report["counters"]["names"] >= PLAYERS and report["counters"]["drawings"], report
        row(NAME, metric(server, "tick_overruns_total") - late_at_start, "ticks", at_most=0)
        row(f"mean tick, {PLAYERS:,} bots playing the quiz",
            1000 * metric(server, "tick_seconds_sum") / metric(server, "tick_seconds_count"), "ms")
        row(f"answers, {PLAYERS:,} bots playing the quiz", report["counters"]["answers"], "answers")


if __name__ == "__main__":
    main()
