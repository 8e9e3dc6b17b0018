"""Writing jobs, reading results, and holding a candidate in mid-call."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from project import RIGHT
from running import KASSAY, ROUGHLY, kassay, wait_until

OPTIONS = ("--device", "cpu", "--out", "out", *ROUGHLY)


def job(name, candidate, problem="problem.toml"):
    return {"id": name, "problem": str(problem), "candidate": str(candidate)}


def write_jobs(*jobs):
    Path("jobs.jsonl").write_text("".join(json.dumps(one) + "\n" for one in jobs))


def batch(*options, env=None):
    return kassay("batch", "jobs.jsonl", *OPTIONS, *options, env=env)


@contextmanager
def running_batch(*options, env=None):
    command = [KASSAY, "batch", "jobs.jsonl", *OPTIONS, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def lines(file="out/results.jsonl"):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def results():
    """By id, of which none may come twice."""
    named = [line for line in lines() if line["id"] is not None]
    assert len({line["id"] for line in named}) == len(named)
    return {line["id"]: line for line in named}


def codes(line):
    return [finding["code"] for finding in line["findings"] if finding["severity"] == "error"]


def held_once(file):
    """A right kernel. The first process to run it writes its id to the file, and waits until that holds "go"."""
    return f"""
      if (int file = calls == 1 ? open("{file}", O_RDWR) : -1; file >= 0 && lseek(file, 0, SEEK_END) == 0) {{
        dprintf(file, "%d\\n", getpid());
        for (char first = 0; pread(file, &first, 1, 0) != 1 || first != 'g';) usleep(10000);
      }}
      {RIGHT}"""


def ancestor_of_held(file, generations):
    """The worker's parent is its keeper, whose parent is the judge."""
    wait_until(lambda: file.read_text().endswith("\n"), seconds=300)
    process = int(file.read_text())
    for _ in range(generations):
        process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    return process
