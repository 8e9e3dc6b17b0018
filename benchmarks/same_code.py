"""How often is code called faster or slower than itself, and does `confirm` refuse the luckiest copy?

python3 benchmarks/same_code.py [--device cuda:0] [--runs 200] [--budget 10s]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from harness import RELU, Json, print_table, relu_problem, run_kassay

SIZES = {"48 KiB": 1 << 12, "0.75 MiB": 1 << 16, "12 MiB": 1 << 20}
COPIES = 50


def shown(speedup: Json) -> str:
    return "{estimate:.3f} [{low:.3f}, {high:.3f}]".format(**speedup)


def tally(candidates: list[Json]) -> list[object]:
    verdicts = Counter(one["verdict"] for one in candidates)
    estimates = [one["speedup"]["estimate"] for one in candidates]
    return [
        ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()),
        sum(one["speedup"]["low"] <= 1 <= one["speedup"]["high"] for one in candidates),
        f"{min(estimates):.3f} to {max(estimates):.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--runs", type=int, default=200, help="over all sizes")
    parser.add_argument("--budget", default="10s")
    arguments = parser.parse_args()
    kernel = RELU / ("fused.cpp" if arguments.device == "cpu" else "fused.cu")
    options = ("--baselines", kernel, "--device", arguments.device, "--budget", arguments.budget)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def against_itself(size: int, runs: int) -> list[Json]:
            problem = relu_problem(folder, [size])
            return [run_kassay("compare", problem, kernel, *options)["candidates"][0] for _ in range(runs)]

        shares = [len(range(first, arguments.runs, len(SIZES))) for first in range(len(SIZES))]
        print_table(
            ["residual + ReLU against itself", "verdicts", "intervals that hold 1", "speedups"],
            ([title, *tally(against_itself(n, runs))] for (title, n), runs in zip(SIZES.items(), shares, strict=True)),
        )

        problem = relu_problem(folder, [min(SIZES.values())])
        copies = run_kassay("compare", problem, *[kernel] * COPIES, *options, out=folder / "record")["candidates"]
        best = max(copies, key=lambda one: one["speedup"]["estimate"])
        (again,) = run_kassay("confirm", folder / "record", best["name"])["candidates"]
        print_table(
            [f"the best of {COPIES} copies", "verdict", "speedup"],
            ([title, one["verdict"], shown(one["speedup"])] for title, one in [("compare", best), ("confirm", again)]),
        )


if __name__ == "__main__":
    main()
