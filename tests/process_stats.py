"""Measures what a running process uses, from Linux's /proc."""

import os
import re
from pathlib import Path


def memory_kb(pid: int) -> int:
    """Returns its resident memory, without the files that it maps."""
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def descriptor_count(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def open_files(pid: int) -> list[str]:
    """Returns what each of its descriptors stands for, such as a path or a socket's number."""
    return sorted(os.path.realpath(link) for link in Path(f"/proc/{pid}/fd").iterdir())


def deleted_files(pid: int) -> list[str]:
    """Returns the paths of the deleted files that it still has open, and whose space is therefore not free."""
    return [path.removesuffix(" (deleted)") for path in open_files(pid) if path.endswith(" (deleted)")]


def cpu_seconds(pid: int) -> float:
    """Returns the CPU time of all its threads, including time in the kernel."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
