"""Does a batch on the CPU lose no job, leave no process and stay flat, and what does a candidate cost?

python benchmarks/batch.py [--jobs 1000]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import KASSAY, RELU, print_table, relu_problem

import kassay

FAULTS = {
    "run.crashed": "std::abort();",
    "run.timeout": "if (static int calls = 0; ++calls > 40) pause();",
    "output.wrong": "y[n - 1] += 1;",
}
TORCH_PROBLEM = """
import torch

class Model(torch.nn.Module):
    def forward(self, x, r):
        return torch.relu(x + r)

def get_inputs():
    return [torch.randn(4096), torch.randn(4096)]

def get_init_inputs():
    return []
"""
TORCH_CANDIDATE = """
import torch

class ModelNew(torch.nn.Module):
    def forward(self, x, r):
        return (x + r).relu_()
"""


def write_native_jobs(folder: Path, count: int) -> list[str]:
    """Returns the finding that each job must get, or "right". Every tenth is faulty."""
    body = (RELU / "fused.cpp").read_text().rstrip().removesuffix("}")
    for name, fault in {"right": "", **FAULTS}.items():
        (folder / f"{name}.cpp").write_text(f"#include <unistd.h>\n#include <cstdlib>\n{body}  {fault}\n}}\n")
    relu_problem(folder, [4096])
    expected = [list(FAULTS)[i // 10 % 3] if i % 10 == 9 else "right" for i in range(count)]
    jobs = ({"id": i, "problem": "problem.toml", "candidate": f"{name}.cpp"} for i, name in enumerate(expected))
    (folder / "jobs.jsonl").write_text("".join(json.dumps(job) + "\n" for job in jobs))
    return expected


def processes_in(folder: Path) -> list[tuple[list[str], int]]:
    """The arguments and the resident KiB of each."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").readlink() == folder:
                pages = int((entry / "statm").read_text().split()[1])
                found.append(((entry / "cmdline").read_text().split("\0"), pages * os.sysconf("SC_PAGESIZE") >> 10))
        except OSError:
            continue
    return found


def await_lines(results: Path, count: int, batch: subprocess.Popen[bytes]) -> None:
    while not results.exists() or results.read_bytes().count(b"\n") < count:
        assert batch.poll() is None, "the batch ended early"
        time.sleep(0.2)


def resident(folder: Path) -> str:
    sizes = {words[1]: size for words, size in processes_in(folder) if len(words) > 1}
    return f"judge {sizes['batch-judge'] / 1024:.1f} MiB, batch {sizes['batch'] / 1024:.1f} MiB"


def native(folder: Path, count: int) -> None:
    """Both kills come early, so that one judge serves from a tenth of the jobs to the last."""
    expected = write_native_jobs(folder, count)
    results = folder / "out" / "results.jsonl"
    command = [KASSAY, "batch", "-", "--out=out", "--device=cpu", "--cache=hot", "--budget=1ms", "--timeout=500ms"]
    rows: list[tuple[str, object]] = []
    start = time.perf_counter()
    for kill_at in (count * 3 // 100, count * 6 // 100, None):
        # Its input stays open, so that its memory can be read after the last job.
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as batch:
            assert batch.stdin is not None
            batch.stdin.write((folder / "jobs.jsonl").read_bytes())
            batch.stdin.flush()
            for lines in [kill_at] if kill_at else [count // 10, count]:
                await_lines(results, lines, batch)
                rows += [] if kill_at else [(f"resident at {lines} lines", resident(folder))]
            if kill_at:
                batch.kill()
    rows.append(("seconds", round(time.perf_counter() - start)))

    found = [json.loads(line) for line in results.read_text().splitlines()]
    ids = Counter(line["id"] for line in found)
    outcomes = {line["id"]: [one["code"] for one in line["findings"] if one["severity"] == "error"] for line in found}
    verified = (subprocess.run([KASSAY, "verify", one["record"]], capture_output=True, check=False) for one in found)
    rows += [
        ("jobs lost", count - len(ids)),
        ("jobs doubled", len(found) - len(ids)),
        ("outcomes not as expected", sum((codes or ["right"]) != [expected[i]] for i, codes in outcomes.items())),
        ("records that do not verify", sum(done.returncode != 0 for done in verified)),
        ("processes left", len(processes_in(folder))),
    ]
    print_table([f"{count} native jobs, killed twice", ""], rows)


def pytorch(folder: Path) -> None:
    (folder / "problem.py").write_text(TORCH_PROBLEM)
    jobs = [{"id": i, "problem": folder / "problem.py", "candidate": folder / f"new_{i}.py"} for i in range(25)]
    for job in jobs:
        Path(str(job["candidate"])).write_text(TORCH_CANDIDATE)
    rows = []
    with kassay.Batch(folder / "torch", device="cpu", cache="hot", budget=0.1, winners=0, progress=False) as judge:
        for title, rounds in {
            "the first, which imports PyTorch and compiles the baseline": [jobs[:1]],
            "warm, one at a time": [[job] for job in jobs[1:9]],
            "warm, 16 at once": [jobs[9:]],
        }.items():
            start = time.perf_counter()
            results = [result for some in rounds for result in judge.run(some)]
            assert all(result.reward and len(result.cases[0].baselines) == 2 for result in results), results
            timing = sum(result.json["cases"][0]["measuring_s"] for result in results)
            rows.append((title, *(f"{spent / len(results):.2f}" for spent in (time.perf_counter() - start, timing))))
    print_table(["a PyTorch candidate against eager and compile", "seconds each", "of which timing"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000, help="at least 100")
    count = parser.parse_args().jobs
    with tempfile.TemporaryDirectory() as name:
        os.environ["KASSAY_CACHE_DIR"] = f"{name}/cache"
        native(Path(name).resolve(), count)
        pytorch(Path(name).resolve())


if __name__ == "__main__":
    main()
