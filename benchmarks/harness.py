"""What the benchmarks share: running kassay, and printing tables."""

import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
KASSAY = os.environ.get("KASSAY", str(ROOT / "build" / "bin" / "kassay"))

Json = dict[str, Any]


def compare(*arguments: object) -> Json:
    """On the first GPU."""
    return run_kassay("compare", *arguments, "--device", "cuda:0")


def run_kassay(*arguments: object) -> Json:
    """The result, with the command's wall time added as `command_s`."""
    with tempfile.TemporaryDirectory() as folder:
        command = [KASSAY, *map(str, arguments), "--json", "--out", folder]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        elapsed = time.perf_counter() - start
    result: Json = json.loads(done.stdout) if done.stdout else {"error": done.stderr, "candidates": []}
    return result | {"command_s": elapsed}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown."""
    print()
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
