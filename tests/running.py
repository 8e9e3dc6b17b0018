"""Running the `kassay` program, and reading what it leaves."""

import csv
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KASSAY = os.environ.get("KASSAY", str(ROOT / "build" / "bin" / "kassay"))

# A check has error rates, so tests fix its inputs. Run them under other seeds to find out about those rates.
SEED = os.environ.get("KASSAY_TEST_SEED", "1")

# The least number of rounds, for tests that do not look at the times.
QUICK = ("--budget", "1ms", "--cache", "hot", "--seed", SEED)


def to_within(resolution):
    """For tests of verdicts: as many rounds as a busy machine needs, and no seed, which withholds every "faster"."""
    return ("--budget", "30s", "--resolution", resolution, "--cache", "hot")


# For times that differ several times over.
ROUGHLY = to_within("25%")


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def result(self):
        return json.loads(self.stdout)

    @property
    def verdicts(self):
        return {one["name"]: one["verdict"] for one in self.result["candidates"]}

    def candidate(self, name=None):
        found = [one for one in self.result["candidates"] if name in (None, one["name"])]
        assert len(found) == 1, self
        return found[0]

    def finding(self, code, name=None):
        found = [one for one in self.candidate(name)["findings"] if one["code"] == code]
        assert found, self.candidate(name)
        return found[0]

    def samples(self):
        with (Path(self.result["record"]) / "samples.csv").open(newline="") as file:
            return list(csv.DictReader(file))


def kassay(*arguments, env=None, program=(KASSAY,)):
    if arguments[:1] == ("check",) and not any(str(word).startswith("--seed") for word in arguments):
        arguments += ("--seed", SEED)
    done = subprocess.run(
        [*program, *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=900,
        env=env,
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def processes_in(folder):
    """The ids of the processes whose working directory this is, other than the test's own."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").readlink() == folder and int(entry.name) != os.getpid():
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
