"""Draws the manual's chart from the figures of `make bench`.

    python3 tests/bench/chart.py build/bench.json > docs/images/bench.svg
"""

import json
import sys
from xml.sax.saxutils import escape

# A title, our row and the peer's. Less is better in each.
PANELS = [
    ("Bytes per node and tick", "swarm, 10,000 nodes", "Colyseus: bytes per node and tick"),
    ("Encoding, ns per node", "encoding, 10,000 nodes", None),  # its reference is the peer
    ("Decoding in JavaScript, ns per node", "browser: decoding, 10,000 nodes", None),
    ("CPU per frame sent to 1,000 clients, µs", "whole server, CPU per frame sent",
     "Colyseus: CPU per frame sent, 1,000 clients"),
]
WIDTH, LEFT, LONGEST, PANEL_HEIGHT, BAR_HEIGHT = 640, 100, 470, 84, 20


def panel(top, title, ours, theirs):
    yield f'<text x="16" y="{top}" font-weight="bold">{escape(title)}</text>'
    for i, (name, value, color) in enumerate((("scenecast", ours, "#e8622c"), ("Colyseus", theirs, "#9aa5b1"))):
        y, length = top + 10 + i * (BAR_HEIGHT + 4), LONGEST * value / max(ours, theirs)
        yield f'<text x="16" y="{y + 15}">{name}</text>'
        yield f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR_HEIGHT}" rx="3" fill="{color}"/>'
        yield f'<text x="{LEFT + length + 8:.1f}" y="{y + 15}">{float(f"{value:.3g}"):g}</text>'


def main(path):
    with open(path) as file:
        rows = {row["name"]: row for row in json.load(file)["rows"]}
    height = PANEL_HEIGHT * len(PANELS) + 12
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
          f'font-size="14" fill="#1f2933">\n<rect width="{WIDTH}" height="{height}" fill="#fff"/>')
    for i, (title, ours, theirs) in enumerate(PANELS):
        peer = rows[theirs]["value"] if theirs else rows[ours]["reference"]
        print("\n".join(panel(28 + i * PANEL_HEIGHT, title, rows[ours]["value"], peer)))
    print("</svg>")


if __name__ == "__main__":
    main(sys.argv[1])
