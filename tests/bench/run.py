"""Runs the benchmarks one after another, prints one table, and writes it as JSON.

Each benchmark prints a JSON object a line: name, value and unit, perhaps with reference, reference_name and ratio, and
perhaps with a target (at_most or at_least) on the ratio if there is one, else on the value.
"""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ROOT

HERE = Path(__file__).parent

# Rows that are set against a peer's from another program: ours, theirs, and the target on ours / theirs.
AGAINST_PEER = [
    ("swarm, 10,000 nodes", "Colyseus: bytes per node and tick", {}),
    ("whole server, CPU per frame sent", "Colyseus: CPU per frame sent, 1,000 clients", {"at_most": 1}),
    ("clients held at 60 Hz on one core", "Colyseus: clients held at 60 Hz on one core", {"at_least": 1}),
    ("clients held at rate = 20 on one core", "Colyseus: clients held at 20 Hz on one core", {"at_least": 1.5}),
]


def measure(source):
    print(f"  bench {source.stem[len('bench_'):]}", file=sys.stderr, flush=True)
    command = [sys.executable, "-B", source] if source.suffix == ".py" else [BUILD / "tests/bench" / source.stem]
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, timeout=900, check=False)
    rows = [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]
    return rows + ([{"name": source.name, "failed": f"exit status {result.returncode}"}] if result.returncode else [])


def against_peers(rows):
    named = {row["name"]: row for row in rows if row.get("value")}
    for ours, theirs, target in AGAINST_PEER:
        if ours in named and theirs in named:
            value, reference = named[ours]["value"], named[theirs]["value"]
            yield {"name": f"{ours}, against Colyseus", "value": value, "unit": named[ours]["unit"],
                   "reference": reference, "reference_name": "Colyseus", "ratio": value / reference, **target}


def met(row):
    figure = row.get("ratio", row.get("value"))
    if figure is None or not {"at_most", "at_least"} & set(row):
        return None
    return row.get("at_least", -float("inf")) <= figure <= row.get("at_most", float("inf"))


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def cells(row):
    if "value" not in row:
        why = f"skipped: {row['skipped']}" if "skipped" in row else f"FAILED: {row['failed']}"
        return [row["name"], why, "", "", ""]
    times = "×" if "ratio" in row else ""
    target = " ".join(f"{sign} {number(row[key])}{times}" for key, sign in (("at_most", "≤"), ("at_least", "≥"))
                      if key in row)
    return [row["name"], f"{number(row['value'])} {row.get('unit', '')}".strip(),
            f"{row['reference_name']}: {number(row['reference'])}" if "reference" in row else "",
            f"{number(row['ratio'])}×" if "ratio" in row else "", target + (" MISSED" if row["met"] is False else "")]


def table(rows):
    lines = [["what", "measured", "reference, same run", "ratio", "target"], *map(cells, rows)]
    widths = [min(max(len(line[i]) for line in lines), 70) for i in range(len(lines[0]))]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |" for line in lines)


def machine():
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def main(picked):
    sources = {path.stem[len("bench_"):]: path for path in sorted(HERE.glob("bench_*")) if path.suffix in (".c", ".py")}
    if unknown := set(picked) - set(sources):
        sys.exit(f"no benchmark named {', '.join(unknown)}; choose from {', '.join(sources)}")
    rows = [row for name in picked or sources for row in measure(sources[name])]
    rows = [{**row, "met": met(row)} for row in (*rows, *against_peers(rows))]
    print(f"\n{table(rows)}\n\n{machine()}")
    (BUILD / "bench.json").write_text(json.dumps({"machine": machine(), "rows": rows}, indent=1) + "\n")
    verdicts = [row["met"] for row in rows]
    print(f"{verdicts.count(True)} targets met, {verdicts.count(False)} missed; the figures are in "
          f"{os.path.relpath(BUILD / 'bench.json')}")
    return 1 if any("failed" in row for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
