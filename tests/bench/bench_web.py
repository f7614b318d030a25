"""The browser viewer's size and decoder, and the rows of Colyseus, which is installed for this benchmark only."""

import filecmp
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD, ROOT

PEER = ROOT / "tests/bench/colyseus"
PAGES = ROOT / "build/web/pages"
NODE_22 = ROOT / "build/node22"
SIZE_ROW = "browser: the viewer, gzipped"
CODEC_ROWS = ("Colyseus: bytes per node and tick", "encoding, 10,000 nodes", "browser: decoding, 10,000 nodes")
SERVER_ROWS = ("Colyseus: CPU per frame sent, 1,000 clients", "Colyseus: clients held at 60 Hz on one core")


def row(name, **fields):
    print(json.dumps({"name": name, **fields}), flush=True)


def skip(names, why):
    for name in names:
        row(name, skipped=why)


def succeeds(*command, **options):
    return subprocess.run(command, stdout=sys.stderr, check=False, **options).returncode == 0


def viewer_size():
    page = PAGES / "viewer.html"
    files = [page, *(PAGES / name for name in re.findall(r'(?:src|href)="([^":]+)"', page.read_text()))]
    row(SIZE_ROW, value=sum(Path(f"{file}.gz").stat().st_size for file in files) / 1000, unit="KB", at_most=50)


def install_peer():
    lock, installed = PEER / "package-lock.json", PEER / "node_modules/.installed-lock"
    if installed.exists() and filecmp.cmp(lock, installed, shallow=False):
        return True
    done = succeeds("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", cwd=PEER)
    return done and shutil.copy(lock, installed)


def node_22():
    """The machine's own if it is new enough, or else conda-forge's, under build/."""
    if succeeds("node", "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)"):
        return "node"
    program = NODE_22 / "bin/node"
    if not program.exists() and shutil.which("micromamba"):
        succeeds("micromamba", "create", "--yes", "--quiet", "--prefix", NODE_22, "-c", "conda-forge", "nodejs=22")
    return program if program.exists() else None


def codecs(node):
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "swarm.stream")
        with open(recording, "wb") as output:
            subprocess.run([BUILD / "tests/tools/record_stream", ROOT / "tests/bench/swarm.lua", "0", "600", "10000"],
                           stdout=output, check=True)
        subprocess.run([node, PEER / "codec.mjs", recording, BUILD / "tests/bench/bench_codec"], check=True,
                       preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))


def fan_out(node):
    cores = sorted(os.sched_getaffinity(0))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if len(cores) < 2 or 0 <= most_files < 10200:
        skip(SERVER_ROWS, "it needs a second core for the clients, and 10,200 open files")
        return
    for hz in 60, 20:
        subprocess.run([node, PEER / "fanout.mjs", str(cores[0]), str(hz)], check=True, timeout=300,
                       preexec_fn=lambda: os.sched_setaffinity(0, cores[1:]))


def main():
    if not (PAGES / "viewer.html").exists() or not shutil.which("node"):
        skip((SIZE_ROW, *CODEC_ROWS, *SERVER_ROWS), "the pages are not built; it needs Node.js and `make web-setup`")
        return
    viewer_size()
    if not install_peer():
        skip(CODEC_ROWS + SERVER_ROWS, "npm could not install Colyseus")
        return
    node = node_22()
    codecs(node or "node")
    if node:
        fan_out(node)
    else:
        skip(SERVER_ROWS, "its server needs Node.js 22: install that, or micromamba, which fetches it from conda-forge")


main()
