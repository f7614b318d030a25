"""Plays every example and starter on today's server, with the real viewer and bot of release 1.0.

A scene fails if either program desyncs, reports an error or loses its connection, or if the server logs an error.
The viewer's last picture of each scene is saved in the build folder, under old-viewers/screenshots."""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from api_client import ask, metrics
from desktop import Desktop
from harness import BUILD, ROOT, Process, Server, run, wait_until

RELEASE_1_0 = "a14d9f6"
OUTPUT = BUILD / "old-viewers"
SECONDS, PHONES, MOST_SCREENS = 8, 6, 6
WIDTH, HEIGHT = 960, 540
# The quiz makes up a key for its host's screen unless it is given one, and the bots bring this key.
KEY = "key-of-the-check"
ARGUMENTS = {"quiz": [KEY]}
# This scene has every kind of node that 1.1 added, whatever the examples use.
EVERY_KIND = ROOT / "tests/promises/release_1_1/conversation"
# A random touch may reach a view that has just changed. Any other refusal is a fault.
HARMLESS_REFUSALS = ("misaimed_touch", "stray_touch")


def build_release():
    source = OUTPUT / "source"
    if not source.exists():
        archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE_1_0], stdout=subprocess.PIPE, check=True)
        source.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    subprocess.run([source / "scripts/setup", "viewer", "bot"], check=True)
    subprocess.run(["env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "make", "-s", "-C", source, "view", "bot", "VARIANT=",
                    "BUILD=build"], check=True)
    return source / "build/bin"


def faults_of_bots(result):
    if not result.stdout:
        return [f"the bot made no report: {result.stderr}"]
    report = json.loads(result.stdout)
    faults = [f"the bots had {report[count]} {count}" for count in ("desyncs", "errors", "drops", "kicked")
              if report[count]]
    faults += [f"a bot said: {message}" for message in report["error_messages"]]
    if report["joined"] < report["clients"] or report["hash_checks"] < report["clients"]:
        faults.append(f"{report['joined']} of {report['clients']} bots joined, and made {report['hash_checks']} checks")
    return faults


def faults_of_server(server):
    counts = metrics(server)
    return [f"the server counted {count:g} {name}" for name, count in counts.items() if count and (
        name in ("desyncs_total", "script_errors_total", "resumes_total")
        or name.startswith("refusals_total") and name.split('"')[1] not in HARMLESS_REFUSALS)]


def faults_of_viewer(viewer, client):
    faults = [f"the viewer said: {line}" for line in viewer.err if "warning" in line or "error" in line]
    return faults + [f"the viewer has {key} = {client[key]}" for key in ("desyncs", "asset_errors", "away")
                     if client[key]]


def play(scene, programs, desktop, folder):
    """Returns the number of hashes that the bots compared, and the faults."""
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server(folder, scene, "--", *ARGUMENTS.get(scene.name, ())))
        screens = [screen["name"] for screen in ask(server, "GET", "clients").json["screens"]]
        screens = screens[::max(len(screens) // MOST_SCREENS, 1)][:MOST_SCREENS]
        viewer = stack.enter_context(Process(
            programs / "scenecast-view", server.url, *(["--screen", screens[0]] if screens else []), "--key", KEY,
            "--cache", "", "--software", "--position", "0,0", "--size", f"{WIDTH}x{HEIGHT}", env=desktop.env))
        viewer.wait_for("connected to")

        def viewers_row():
            return ask(server, "GET", "clients?limit=1").json["clients"][0]
        wait_until(lambda: viewers_row()["ready"], lambda: f"the viewer's images:\n{viewer.output()}")
        if scene == EVERY_KIND:
            ask(server, "POST", "events/perform")
        bots = run(programs / "scenecast-bot", server.url, Path(__file__).with_name("old_bot.lua"), "--key", KEY,
                   "--clients", len(screens) + PHONES, "--duration", SECONDS, "--json", "-", "--", *screens)
        Image.fromarray(desktop.frame.copy()).save(OUTPUT / "screenshots" / f"{scene.name}-in-{scene.parent.name}.png")
        faults = faults_of_bots(bots) + faults_of_viewer(viewer, viewers_row()) + faults_of_server(server)
        if viewer.popen.poll() is not None:
            faults.append(f"the viewer ended with status {viewer.stop()}")
    return json.loads(bots.stdout or "{}").get("hash_checks", 0), faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, help="a folder with the programs of 1.0; without it they are built")
    parser.add_argument("scenes", nargs="*", type=Path, help="the scenes' folders; without them, all")
    options = parser.parse_args()
    programs = options.programs or build_release()
    for program in ("scenecast-view", "scenecast-bot"):
        version = run(programs / program, "--version").stdout.strip()
        if not version.endswith(" 1.0.0"):
            sys.exit(f"{programs / program} is not of release 1.0: it says {version!r}")
    scenes = [scene.resolve() for scene in options.scenes] or [
        *sorted(main_file.parent for main_file in ROOT.glob("examples/**/main.lua")), EVERY_KIND]
    (OUTPUT / "screenshots").mkdir(parents=True, exist_ok=True)
    failed = 0
    with Desktop(WIDTH, HEIGHT) as desktop, tempfile.TemporaryDirectory() as folder:
        for scene in scenes:
            checks, faults = play(scene, programs, desktop, folder)
            print(f"{'FAILED' if faults else 'ok':6} {scene.parent.name}/{scene.name}: {checks} hashes compared",
                  *faults, sep="\n    ", flush=True)
            failed += bool(faults)
    print(f"{len(scenes) - failed} passed, {failed} failed; the screenshots are in {OUTPUT / 'screenshots'}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
