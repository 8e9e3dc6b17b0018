"""What the benchmarks share: running kassay, and printing tables."""

import itertools
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELU = ROOT / "examples" / "residual_relu"
KASSAY = os.environ.get("KASSAY", str(ROOT / "build" / "bin" / "kassay"))

Json = dict[str, Any]


def compare(*arguments: object) -> Json:
    """On the first GPU."""
    return run_kassay("compare", *arguments, "--device", "cuda:0")


def example(folder: Path) -> str:
    """The example's problem, with paths that hold wherever it is saved."""
    text = (folder / "problem.toml").read_text()
    return re.sub(r'"(\w+\.(?:cu|cpp))"', lambda file: f'"{folder / file[1]}"', text)


def write_problem(folder: Path, problem: str, cases: Iterable[Mapping[str, int]]) -> Path:
    """With other cases than its own."""
    listed = ", ".join("{" + ", ".join(f"{axis} = {size}" for axis, size in case.items()) + "}" for case in cases)
    path = folder / "problem.toml"
    path.write_text(re.sub(r"(?m)^cases = .*$", f"cases = [{listed}]", problem))
    return path


def relu_problem(folder: Path, sizes: Iterable[int]) -> Path:
    return write_problem(folder, example(RELU), ({"n": size} for size in sizes))


def run_kassay(*arguments: object, out: Path | None = None) -> Json:
    """The result, with the command's wall time added as `command_s`. The record stays only at `out`."""
    with tempfile.TemporaryDirectory() as folder:
        command = [KASSAY, *map(str, arguments), "--json", "--out", str(out or folder)]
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
