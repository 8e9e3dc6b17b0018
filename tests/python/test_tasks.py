"""kassay task, on a small classifier."""

import csv
import os
import statistics
from pathlib import Path

import pytest
from running import kassay
from solutions import run, write

TASK = """
import time, torch

metric = "Loss"

class Slow(torch.nn.GELU):
    def forward(self, x):
        time.sleep(0.01)
        return super().forward(x)

def get_model():
    return torch.nn.Sequential(torch.nn.Linear(8, 8), Slow(), torch.nn.Dropout())

def get_examples():
    return [(torch.randn(3 + i % 4, 8), torch.randint(8, (3 + i % 4,))) for i in range(60)]

def score(logits, labels):
    return torch.nn.functional.cross_entropy(logits, labels)
"""


def replacing(name, function):
    return write(f"{name}.py", f"import torch\ndef apply(model):\n    model[1].forward = {function}\n")


CLOSE = "lambda x: x * torch.sigmoid(1.702 * x)"


def test_an_approximation_within_the_budget_gets_its_speedup_and_a_coarse_one_is_rejected(device):
    files = [replacing("close", CLOSE), replacing("coarse", "lambda x: 9 * x"), replacing("nan", "torch.log")]
    result = run("task", write("task.py", TASK), *files, write("empty.py", ""), "--max-worse", "1%", device=device)
    assert result.code == 1, result
    assert list(result.verdicts.values()) == ["faster", "rejected", "rejected", "rejected"]
    assert "the budget is 1%" in result.finding("task.over_budget", "coarse.py")["observed"]
    assert "not finite" in result.finding("output.wrong", "nan.py")["observed"]
    assert "defines no apply" in result.finding("load.failed", "empty.py")["observed"]

    accuracy = result.candidate("close.py")["accuracy"]
    assert accuracy["worse"]["low"] < accuracy["worse"]["estimate"] < accuracy["worse"]["high"] < 0.01
    with (Path(result.result["record"]) / "scores.csv").open() as file:
        scores = [float(row["score"]) for row in csv.DictReader(file) if row["arm"] == "close.py"]
    assert (len(scores), statistics.mean(scores)) == (60, pytest.approx(accuracy["candidate"]))
    assert kassay("verify", result.result["record"]).code == 0


def test_too_few_examples_to_decide_exit_4():
    task = TASK + "metric = 'accuracy'\ndef score(logits, labels): return (logits.argmax(-1) == labels).any()"
    result = run("task", write("task.py", task), replacing("close", CLOSE))
    assert (result.code, result.candidate()["verdict"]) == (4, "inconclusive"), result
    assert result.finding("task.undecided")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Loss"', '"los"', "did you mean 'loss'"),
        ("range(60)", "range(3)", "needs 30 to"),
        ("logits, labels)\n", "z)\n", "'z'"),
    ],
)
def test_a_fault_in_the_task_exits_2(old, new, message):
    result = run("task", write("task.py", TASK.replace(old, new)), replacing("close", CLOSE))
    assert result.code == 2
    assert message in result.stderr


def test_a_confined_candidate_finds_the_models_that_the_task_downloaded(tmp_path):
    """As the Hugging Face library looks for them."""
    (tmp_path / "models" / "hub").mkdir(parents=True)
    (tmp_path / "models" / "hub" / "weights").touch()
    finding = "import os\nopen(os.environ['HF_HUB_CACHE'] + '/weights')\nos.environ['HF_HUB_OFFLINE']\napply = print"
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    task = write("task.py", TASK.replace("range(60)", "range(30)"))
    assert run("task", task, write("finding.py", finding), env=env | {"HF_HOME": str(tmp_path / "models")}).code == 0
