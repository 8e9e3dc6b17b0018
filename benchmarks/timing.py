"""How true and how quick `kassay compare` is on this GPU: python3 benchmarks/timing.py [--runs 20]."""

import argparse
import statistics
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import RELU, ROOT, Json, example, print_table, write_problem

KERNELS = ROOT / "benchmarks" / "kernels"
GEMM = ROOT / "examples" / "gemm"
PLANTED = 0.03

SPIN_PROBLEM = f"""
oracle = "{KERNELS / "spin_oracle.cpp"}"
baselines = "{KERNELS / "spin.cu"}"
cases = []
outputs.done = {{ dtype = "int32", shape = [] }}
"""


def compare(problem: str, cases: Sequence[Mapping[str, int]], *arguments: object) -> Json:
    """Runs the problem with other cases than its own."""
    with tempfile.TemporaryDirectory() as folder:
        result = harness.compare(write_problem(Path(folder), problem, cases), *arguments)
    if "error" in result or any(one["verdict"] == "rejected" for one in result["candidates"]):
        raise SystemExit(f"kassay failed: {result}")
    return result


def spins() -> None:
    lengths = [1, 2, 4, 10, 100, 1000]
    for cache in ["cold", "hot"]:
        cases = [{"ns": 1000 * us} for us in lengths]
        result = compare(SPIN_PROBLEM, cases, KERNELS / "spin.cu", "--cache", cache)
        read = [case["time_us"] for case in result["candidates"][0]["cases"]]
        offsets = [time - us for time, us in zip(read, lengths, strict=True)]
        print_table(
            ["spin, µs", f"read ({cache}), µs", "offset, µs", "error of the difference from the first, µs"],
            (
                [us, f"{time:.3f}", f"{offset:.3f}", f"{offset - offsets[0]:+.3f}"]
                for us, time, offset in zip(lengths, read, offsets, strict=True)
            ),
        )


@dataclass
class Subject:
    """A kernel, and a copy of it that the axis `delay` slows down."""

    title: str
    problem: str
    sizes: dict[str, int]
    kernel: Path
    delayed: Path
    trial_delays: list[int]
    options: list[str]

    def run(self, delays: Sequence[int], *arguments: object) -> Json:
        cases = [self.sizes | {"delay": delay} for delay in delays]
        return compare(self.problem, cases, *arguments, "--baselines", self.kernel, *self.options)

    def delay_for(self, slowdown: float) -> int:
        """From a line through finely measured trials."""
        cases = self.run(self.trial_delays, self.delayed, "--resolution", "0.25%", "--budget", "2s")
        slowdowns = [1 / case["speedup"]["estimate"] - 1 for case in cases["candidates"][0]["cases"]]
        slope, intercept = statistics.linear_regression(self.trial_delays, slowdowns)
        return max(0, round((slowdown - intercept) / slope))


def count_verdicts(candidates: Sequence[Json]) -> str:
    verdicts = Counter(one["verdict"] for one in candidates)
    return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())


def tally(title: str, candidates: Sequence[Json]) -> list[object]:
    estimates = [one["speedup"]["estimate"] for one in candidates]
    cases = [one["cases"][0] for one in candidates]
    return [
        title,
        f"{statistics.median(case['time_us'] for case in cases):.2f}",
        count_verdicts(candidates),
        f"{statistics.median(estimates):.4f} ({min(estimates):.4f} to {max(estimates):.4f})",
        sum(one["speedup"]["low"] <= 1 <= one["speedup"]["high"] for one in candidates),
        f"{statistics.median(case['measuring_s'] for case in cases):.2f}",
    ]


def verdicts(runs: int) -> None:
    relu = {"n": 1 << 20}
    gemm = {"m": 4096, "n": 4096, "k": 4096}
    subjects = [
        Subject(
            "12 MiB residual + ReLU",
            example(RELU),
            relu,
            RELU / "fused.cu",
            KERNELS / "delayed_relu.cu",
            [100, 300, 500],
            [],
        ),
        Subject(
            "4096³ bf16 GEMM",
            example(GEMM),
            gemm,
            GEMM / "cublas.cu",
            KERNELS / "delayed_gemm.cu",
            [2000, 10000],
            ["-lcublas"],
        ),
    ]
    for subject in subjects:
        delay = subject.delay_for(PLANTED)
        results = [subject.run([delay], subject.kernel, subject.delayed)["candidates"] for _ in range(runs)]
        print_table(
            [subject.title, "time, µs", "verdicts", "speedup: median (range)", "intervals that hold 1", "measuring, s"],
            [
                tally("itself", [pair[0] for pair in results]),
                tally(f"delayed by {delay} cycles", [pair[1] for pair in results]),
            ],
        )


def processes() -> None:
    """What its process does to a short kernel's time, which more rounds cannot average out."""
    copies = 10
    rows = []
    for kernel in [RELU / "fused.cu", RELU / "two_pass.cu"]:
        options = ("--baselines", kernel, "--resolution", "0%", "--budget", "3s")
        candidates = compare(example(RELU), [{"n": 4096}], *[kernel] * copies, *options)["candidates"]
        times = [1000 * one["cases"][0]["time_us"] for one in candidates]
        rows.append([kernel.name, f"{min(times):.0f} to {max(times):.0f}", count_verdicts(candidates)])
    print_table([f"4096 elements, in {copies} processes", "time, ns", "verdicts against itself"], rows)


def speed(runs: int) -> None:
    results = [compare(example(RELU), [{"n": 1 << 20}], RELU / "fused.cu") for _ in range(1 + runs)][1:]
    cases = [result["candidates"][0]["cases"][0] for result in results]
    figures = {
        "interval, ±%": [100 * ((case["speedup"]["high"] / case["speedup"]["low"]) ** 0.5 - 1) for case in cases],
        "rounds": [case["rounds"] for case in cases],
        "measuring, s": [case["measuring_s"] for case in cases],
        "whole command, s": [result["command_s"] for result in results],
    }
    print_table(
        [f"fused against two passes, 12 MiB, {results[0]['device']['name']}", "median", "most"],
        ([title, f"{statistics.median(values):.2f}", f"{max(values):.2f}"] for title, values in figures.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="how often each verdict is repeated")
    parser.add_argument("--only", choices=["spins", "processes", "verdicts", "speed"], action="append")
    arguments = parser.parse_args()
    parts = arguments.only or ["spins", "processes", "verdicts", "speed"]
    if "spins" in parts:
        spins()
    if "processes" in parts:
        processes()
    if "verdicts" in parts:
        verdicts(arguments.runs)
    if "speed" in parts:
        speed(min(arguments.runs, 10))


if __name__ == "__main__":
    main()
