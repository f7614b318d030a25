"""Starts the built programs for tests and benchmarks."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("SCENECAST_BUILD", "build")
SERVER, VIEW, BOT = (BUILD / "bin" / f"scenecast-{name}" for name in ("server", "view", "bot"))
TOKEN = "token-of-the-tests"
PATIENCE_S = 60  # only a failing test waits this long

# scripts/setup unpacks nginx and promtool here if the machine has none.
os.environ["PATH"] += f":/usr/sbin:{ROOT}/build/tools/usr/bin:{ROOT}/build/tools/usr/sbin"


def wait_until(condition, what, timeout=PATIENCE_S):
    """Polls until condition() is true, and returns its value. `what` may be a function, for a late description."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.01)
    return value


def run(*command, timeout=PATIENCE_S, **options):
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace",
                          timeout=timeout, check=False, **options)


def run_bots(url, folder, script, *flags):
    """Runs a bot script, which must end with no error. A busy machine may make the run invalid, and that is let by."""
    (folder / "bot.lua").write_text(script, "utf-8")
    result = run(BOT, url, folder / "bot.lua", "--json", "-", *flags)
    report = json.loads(result.stdout or "{}")
    assert (report.get("errors"), report.get("desyncs")) == (0, 0), result.stderr


def scene_path(folder, scene):
    """A Path is a scene already; Lua source is saved as the folder's main.lua."""
    if isinstance(scene, Path):
        return scene
    path = Path(folder, "main.lua")
    path.write_text(scene, "utf-8")
    return path


def run_scene(scene, *flags, ticks=1):
    with tempfile.TemporaryDirectory() as folder:
        return run(SERVER, scene_path(folder, scene), "--ticks", ticks, *flags)


class Process:
    """A running program whose lines gather in `out` and `err`. Leaving the `with` ends it and wants exit 0."""

    def __init__(self, *command, env=None, **options):
        self.popen = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                      stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace",
                                      env={**os.environ, **(env or {})}, **options)
        self.out, self.err, self.stopped = [], [], False
        self.readers = [threading.Thread(target=self._read, args=pair, daemon=True)
                        for pair in ((self.popen.stdout, self.out), (self.popen.stderr, self.err))]
        for reader in self.readers:
            reader.start()

    @staticmethod
    def _read(pipe, lines):
        with pipe:
            for line in pipe:
                lines.append(line.rstrip("\n"))

    def output(self):
        return "\n".join(self.out + self.err)

    def wait_for(self, text, count=1):
        """Waits until `count` lines of stdout or stderr hold the text, and returns the last of them."""
        def found():
            ended = not any(reader.is_alive() for reader in self.readers)
            lines = [line for line in self.out + self.err if text in line]
            assert len(lines) >= count or not ended, f"it ended without {text!r}:\n{self.output()}"
            return lines[count - 1:count]
        return wait_until(found, lambda: f"{text!r} in:\n{self.output()}")[0]

    def stop(self, how=signal.SIGTERM):
        """Sends the signal, if there is one, and returns the exit status."""
        self.stopped = True
        if how:
            self.popen.send_signal(how)
        try:
            self.popen.wait(PATIENCE_S)
        finally:
            self.popen.kill()
        for reader in self.readers:
            reader.join(PATIENCE_S)
        return self.popen.returncode

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if not self.stopped:
            status = self.stop()
            assert failure or status == 0, f"exit status {status}:\n{self.output()}"


class Server(Process):
    def __init__(self, folder, scene=None, *flags, port=0, env=None, **options):
        self.scene = None if scene is None else scene_path(folder, scene)
        super().__init__(SERVER, *([self.scene] if self.scene else []), "--port", port, *flags,
                         env={"SCENECAST_TOKEN": TOKEN, **(env or {})}, **options)
        self.url = self.wait_for("serving http").split()[1]
        self.port = int(self.url.rstrip("/").rsplit(":", 1)[1])
        self.ws_url = f"ws{self.url[4:]}ws"

    def complaints(self):
        """Returns its warnings and errors. Dropped ticks are left out, since they depend on the machine's load."""
        return [line for line in self.err if ("warning" in line or "error" in line) and "fell behind" not in line]
