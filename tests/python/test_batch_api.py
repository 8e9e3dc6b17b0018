"""kassay.batch, and what a Python problem keeps between its candidates."""

import json
from pathlib import Path

import pytest
import running
from definitions import definition, solution, workload, write_json

import kassay

QUICK = {"device": "cpu", "baselines": ["eager"], "budget": 0.001, "cache": "hot", "winners": 0, "progress": False}

# Only trusted workers can write the log.
PROBLEM = """
import contextlib, os, torch

with contextlib.suppress(PermissionError), open("loaded.log", "a") as log:
    print(os.getpid(), file=log)

class Model(torch.nn.Module):
    def forward(self, x):
        return {factor} * x

def get_inputs():
    return [torch.randn(1000)]

def get_init_inputs():
    return []
"""

CANDIDATE = """
import torch

assert not hasattr(torch, "met_a_candidate")
torch.met_a_candidate = True

class ModelNew(torch.nn.Module):
    def forward(self, x):
        return {}
"""


def jobs(**bodies):
    for name, body in bodies.items():
        Path(f"{name}.py").write_text(CANDIDATE.format(body))
    return [{"id": name, "problem": Path("problem.py"), "candidate": f"{name}.py"} for name in bodies]


def test_a_loop_keeps_the_trusted_workers_until_the_problem_changes():
    Path("problem.py").write_text(PROBLEM.format(factor=2))
    with kassay.Batch("out", **QUICK) as judge:
        first = {one.id: one for one in judge.run(iter(jobs(right="x + x", wrong="x")))}
        loaded = Path("loaded.log").read_text()
        second = next(judge.run(jobs(later="2 * x")))
        assert Path("loaded.log").read_text() == loaded
        Path("problem.py").write_text(PROBLEM.format(factor=3))
        (third,) = judge.run(jobs(outdated="2 * x"))
    assert [one.reward > 0 for one in (first["right"], first["wrong"], second, third)] == [True, False, True, False]
    assert list(second.cases[0].baselines) == ["eager"]
    assert sorted(file.name[9:] for file in (second.record / "sources").iterdir()) == ["later.py", "problem.py"]
    assert judge.leaderboard["devices"][0]["share_correct"] == 0.5
    stale, stored = kassay.batch(jobs(later="2 * x", outdated="2 * x"), out="out", **QUICK)
    assert (stale.verdict, [finding.code for finding in stale.findings], stored) == ("error", ["job.changed"], third)
    assert running.processes_in(Path.cwd()) == []


def test_each_solution_of_a_definition_gets_a_record_that_exports_as_its_own_trace():
    write_json("scale.json", definition())
    write_json("workload.jsonl", workload())
    code = "def run(x, factor):\n    return x * {}"
    files = {"right": "factor", "wrong": "2", "later": "factor"}
    listed = [
        {
            "id": name,
            "problem": "scale.json",
            "candidate": solution(name, code.format(body), destination_passing_style=False),
        }
        for name, body in files.items()
    ]
    found = {}
    for result in kassay.batch(listed, out="out", group=2, **QUICK):
        trace = json.loads(running.kassay("report", result.record, "--format", "traces").stdout)
        found[trace["solution"]] = trace["evaluation"]["status"]
    assert found == {"right_v1": "PASSED", "wrong_v1": "INCORRECT_NUMERICAL", "later_v1": "PASSED"}


def test_a_bad_job_is_a_result_and_a_bad_option_an_exception():
    Path("jobs.jsonl").write_text('{"id": 1}\n')
    (result,) = kassay.batch("jobs.jsonl", out="out", flag=["-DA", "-DB"], sanitize=True, **QUICK)
    assert {"--flag=-DA", "--flag=-DB", "--sanitize", "--stop-below=0.9", "--device=cpu"} <= set(
        json.loads(Path("out/batch.json").read_text())["options"]
    )
    assert (result.id, result.verdict, result.reward, result.record) == (1, "error", None, None)
    with pytest.raises(kassay.UsageError, match="--cache takes"):
        list(kassay.batch([{"id": 2}], out="other", cache="warm", progress=False))


def test_leaving_an_endless_batch_ends_its_processes():
    endless = kassay.batch(({"id": i} for i in range(10**12)), out="out", **QUICK)
    assert [next(endless).id for _ in range(3)] == [0, 1, 2]
    endless.close()
    assert running.processes_in(Path.cwd()) == []
