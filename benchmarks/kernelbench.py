"""Runs KernelBench problems with each reference as its own candidate against eager, at their real sizes.

None should be rejected, or called faster or slower: python3 benchmarks/kernelbench.py KernelBench/level1/*.py
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from harness import Json, compare, print_table


def against_itself(problem: Path, budget: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        candidate = Path(folder) / "itself.py"
        candidate.write_bytes(problem.read_bytes() + b"\n\nModelNew = Model\n")
        return compare(problem, candidate, "--baselines", "eager", "--budget", budget)


def row_for(problem: Path, result: Json) -> list[str]:
    title = f"{problem.parent.name}/{problem.stem}"
    command = f"{result['command_s']:.1f}"
    if "error" in result:
        return [title, "cannot run", "", "", "", command, result["error"].splitlines()[-1][:200]]
    candidate = result["candidates"][0]
    if candidate["verdict"] == "rejected":
        return [title, "rejected", "", "", "", command, candidate["findings"][0]["observed"][-300:].replace("\n", " ")]
    case = candidate["cases"][0]
    speedup = "{estimate:.4f} [{low:.4f}, {high:.4f}]".format(**candidate["speedup"])
    codes = " ".join(finding["code"] for finding in candidate["findings"])
    return [
        title,
        candidate["verdict"],
        speedup,
        f"{case['time_us']:.0f}",
        f"{case['tensor_bytes'] / 2**30:.2f}",
        command,
        codes,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, nargs="+")
    parser.add_argument("--budget", default="10s")
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()

    def run(problem: Path) -> list[str]:
        row = row_for(problem, against_itself(problem, arguments.budget))
        verdicts[row[1]] += 1
        return row

    print_table(
        ["problem", "verdict", "speedup", "time, µs", "tensors, GiB", "command, s", "findings"],
        map(run, arguments.problems),
    )
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
