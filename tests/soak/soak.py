"""Runs a server, two relays and a viewer through churning clients, uploads, video and reloads, and requires that the
memory and the descriptors of each stay flat."""

import contextlib
import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from api_client import ask
from harness import BOT, VIEW, Process, Server, wait_until
from media_files import clip, media_route, picture, upload
from process_stats import descriptor_count, memory_kb, open_files
from relays import Broker, Relay

HERE = Path(__file__).parent
CLIENTS = 200
ROUNDS = 120
RELOADS = 12
# The uploads take these few names in turn, so each round replaces or deletes an earlier round's files.
UPLOAD_NAMES = 3
# The first quarter is for filling caches. From the second to the last, memory may grow by no more than this.
GROWTH_SHARE, GROWTH_KB = 0.03, 512


def upload_round(server: Server, folder: Path, number: int) -> None:
    """Uploads a picture and a clip that differ from those of every other round."""
    color = f"#{number:02x}80{255 - number:02x}"
    files = {"png": picture(color, (1280, 720)), "mp4": clip(folder / "clip.mp4", color, "white")}
    for suffix, data in files.items():
        answer = upload(server, f"{number % UPLOAD_NAMES}.{suffix}", data)
        assert answer.status in (200, 201), answer.body
        if number % 2:
            ask(server, "DELETE", media_route(f"{(number + 1) % UPLOAD_NAMES}.{suffix}"))


def show_one_of_each(server: Server, folder: Path, number: int) -> None:
    """Leaves one picture and one clip in the library, and waits until the viewer shows them. The server keeps a
    library's clips open, so descriptors can only be compared in this state."""
    for name in range(UPLOAD_NAMES):
        for suffix in ("png", "mp4"):
            ask(server, "DELETE", media_route(f"{name}.{suffix}"))
    before = {line: server.out.count(line) for line in ("shown picture", "shown video")}
    upload_round(server, folder, number)
    wait_until(lambda: all(server.out.count(line) > count for line, count in before.items()), server.output)


def churn(programs: dict[str, Process], folder: Path, seconds: float) -> dict[str, list[int]]:
    """Runs the bots, and returns each program's memory at even intervals."""
    server = programs["server"]
    memory: dict[str, list[int]] = {name: [] for name in programs}
    urls = [programs[name].url for name in ("server", "first relay", "second relay")]
    command = [BOT, *urls, HERE / "bot.lua", "--clients", str(CLIENTS), "--duration", str(seconds),
               "--json", folder / "report.json"]
    began = time.monotonic()
    with subprocess.Popen(command) as bots:
        for number in range(ROUNDS):
            if number % (ROUNDS // RELOADS) == 1:
                server.popen.send_signal(signal.SIGHUP)
            upload_round(server, folder, number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                bots.wait(max(0, began + (number + 1) * seconds / ROUNDS - time.monotonic()))
                break
            for name, program in programs.items():
                assert program.popen.poll() is None, f"the {name} died:\n{program.output()}"
                memory[name].append(memory_kb(program.popen.pid))
    return memory


def check_work(server: Server, folder: Path, rounds: int) -> None:
    """Requires that nothing failed, and that the viewer really showed the uploads."""
    report = json.loads((folder / "report.json").read_text())
    # Whether the run was valid bears on its timings, which are not judged here.
    assert not report["errors"] and not report["desyncs"], f"the bots failed; the server said\n{server.output()}"
    assert "traceback" not in server.output(), server.output()
    counts = {line: server.out.count(line) for line in ("shown picture", "shown video", "fetched")}
    print(f"\n{rounds} rounds of uploads; " + ", ".join(f"{line}: {count}" for line, count in counts.items()))
    # A reload removes what the round's uploads were about to show.
    assert min(counts.values()) >= rounds - RELOADS, server.output()


def is_flat(name: str, memory: list[int]) -> bool:
    size = len(memory) // 4
    quarters = [statistics.median(memory[i * size:(i + 1) * size]) for i in range(4)]
    growth, allowed = quarters[3] - quarters[1], GROWTH_SHARE * quarters[1] + GROWTH_KB
    print(f"{name}: {', '.join(f'{kb:,.0f}' for kb in quarters)} KB by quarter; "
          f"{'flat' if growth <= allowed else 'NOT FLAT'}: {growth:+,.0f} KB, where {allowed:,.0f} is allowed")
    return growth <= allowed


def start(stack: contextlib.ExitStack, folder: Path) -> dict[str, Process]:
    broker = stack.enter_context(Broker())
    server = stack.enter_context(Server(folder, HERE / "scene.lua", "--state", folder / "state", "--nats", broker.url,
                                        env={"no_proxy": "*"}))
    relays = [stack.enter_context(Relay(broker.url)) for _ in range(2)]
    ask(server, "PUT", "store/feed", relays[1].url + "healthz")
    # The viewer's budgets and atlas pages are small, so that its caches are full within the first quarter.
    viewer = Process(VIEW, relays[0].url, "--screen", "lobby", "--size", "480x270", "--cache", folder / "cache",
                     "--memory", 16, "--max-texture", 512, "--media-cache", 1,
                     env={"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"})
    stack.enter_context(viewer)
    return {"server": server, "first relay": relays[0], "second relay": relays[1], "viewer": viewer}


def main(seconds: float) -> int:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        programs = start(stack, folder)
        # Helper processes, the library and the viewer's threads hold descriptors from their first use on.
        show_one_of_each(programs["server"], folder, ROUNDS)
        idle = {name: open_files(program.popen.pid) for name, program in programs.items()}

        memory = churn(programs, folder, seconds)
        check_work(programs["server"], folder, len(memory["server"]))
        show_one_of_each(programs["server"], folder, ROUNDS + 2)
        for name, program in programs.items():
            pid = program.popen.pid
            wait_until(lambda: descriptor_count(pid) <= len(idle[name]),
                       lambda: f"the {name}'s descriptors\n{open_files(pid)}\nto be as few as\n{idle[name]}")
            print(f"{name}: back to {len(idle[name])} descriptors once the bots had gone")
    return 0 if all([is_flat(name, samples) for name, samples in memory.items()]) else 1


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1])))
