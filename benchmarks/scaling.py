"""Do time and memory grow no faster than the job? python3 benchmarks/scaling.py [--device cuda:0]"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import KASSAY, RELU, print_table, relu_problem

COMMANDS = ("compare", "verify", "report")


def cost(*arguments: object) -> tuple[float, float]:
    """Seconds, and the most MiB that any one of its processes held."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([KASSAY, *map(str, arguments)], stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"kassay {' '.join(map(str, arguments))} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def row(title: str, device: str, cases: int = 1, candidates: int = 1, budget_s: float = 0.001) -> list[object]:
    """A millisecond gives the least number of rounds."""
    kernel = RELU / ("fused.cpp" if device == "cpu" else "fused.cu")
    options = ("--device", device, "--cache=hot", "--resolution=0%", "--budget", budget_s)
    with tempfile.TemporaryDirectory() as name:
        record = Path(name, "record")
        problem = relu_problem(Path(name), range(4096, 4096 + cases))
        costs = [cost("compare", problem, *[kernel] * candidates, *options, "--out", record)]
        costs += [cost(command, record) for command in COMMANDS[1:]]
        samples = (record / "samples.csv").read_bytes().count(b"\n") - 1
    return [title, samples, *(f"{seconds:.2f} s, {size:.0f} MiB" for seconds, size in costs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda:0")
    device = parser.parse_args().device
    row("to warm the build cache", device)
    rows = [row(f"{count} cases", device, cases=count) for count in (10, 100)]
    rows += [row(f"{count} candidates", device, candidates=count) for count in (6, 60)]
    rows += [row(f"a budget of {budget} s", device, budget_s=budget) for budget in (3, 30)]
    print_table(["job", "samples", *COMMANDS], rows)


if __name__ == "__main__":
    main()
