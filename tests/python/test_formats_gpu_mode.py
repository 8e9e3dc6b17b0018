"""Tasks and submissions in GPU MODE's format."""

import sys
from pathlib import Path

import pytest
import torch
from definitions import codes, export_traces, recorded_sources
from running import QUICK
from solutions import run, write

from kassay._worker.failures import FaultError
from kassay._worker.formats.gpu_mode import GpuModeTask

TASK = """
files:
  - {"name": "submission.py", "source": "@SUBMISSION@"}
  - {"name": "utils.py", "source": "../shared helpers.py"}
  - {"name": "reference.py", "source": "reference.py"}
lang: "py"
description: Adds two vectors, and sums the result.
tests:
  - {"size": 37, "seed": 1}
  - {"size": 37, "seed": 2}
  - {"size": 512, "seed": 3}
benchmarks:
  - {"size": 512, "seed": 4}
"""

REFERENCE = """
import torch
from utils import DEVICE

def generate_input(size, seed):
    generator = torch.Generator(device=DEVICE)
    generator.manual_seed(seed)
    a, b = (torch.randn(size, device=DEVICE, generator=generator) for _ in range(2))
    return a, b, torch.empty(size, device=DEVICE)

def ref_kernel(data):
    a, b, out = data
    out[...] = a + b
    return out, a - b

def check_implementation(data, output):
    assert type(output) is tuple
    close = all(torch.allclose(*pair, atol=0.05) for pair in zip(output, ref_kernel(data)))
    return close, "" if close else "they differ"
"""


def task(text=TASK, reference=REFERENCE, device="cpu"):
    Path("two sums").mkdir(exist_ok=True)
    write("shared helpers.py", f"DEVICE = {device!r}\n")
    write("two sums/reference.py", reference)
    return Path(write("two sums/task.yml", text))


def submission(name, body):
    header = "import torch, utils\ndef custom_kernel(data):\n    a, b, out = data\n"
    return write(f"{name}.py", f"{header}    {body}\n")


@pytest.fixture
def load(monkeypatch):
    """A task's files are imported under their own names, as they are in a worker."""
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    yield lambda path: GpuModeTask(path, torch.device("cpu"))
    for module in ("reference", "utils"):
        sys.modules.pop(module, None)


def test_submissions_get_kassays_verdict_and_the_tasks_own_where_it_differs(device):
    submissions = [
        submission("uses_buffer", "return torch.add(a, b, out=out), a - b"),
        submission("allocates", "return b + a, a - b"),
        submission("coarse", "return (a.half() + b.half()).float(), a - b"),
        submission("overwrites", "d = a - b; return a.add_(b), d"),
        submission("accumulates", "return out.add_(a).add_(b), a - b"),
        submission("even_only", "return a + b + len(a) % 2, a - b"),
        write("empty.py", ""),
    ]
    done = run("compare", task(device=device), *submissions, "--baselines", "eager", *QUICK, device=device)

    assert done.code == 1, done
    assert done.result["problem"]["name"] == "two sums"
    assert done.result["findings"] == []
    for name in ("uses_buffer.py", "allocates.py"):
        assert [case["name"] for case in done.candidate(name)["cases"]] == ["size=512"]
        assert [(one["name"], one["outcome"]) for one in done.candidate(name)["edge_cases"]] == [("size=37", "passed")]
        assert not any(code.startswith("format.") for code in codes(done, name))
    assert codes(done, "coarse.py") == ["format.rule_passes", "output.wrong"]
    assert codes(done, "overwrites.py") == ["format.rule_passes", "memory.input_modified"]
    assert codes(done, "accumulates.py") == codes(done, "even_only.py") == ["output.wrong"]
    assert "size=37" in done.finding("output.wrong", "even_only.py")["observed"]
    assert "defines no custom_kernel" in done.finding("load.failed", "empty.py")["observed"]
    assert recorded_sources(done) == {"task.yml", "reference.py", "shared_helpers.py", *submissions}

    refused = export_traces(done)
    assert refused.code == 2
    assert "only a FlashInfer-Bench or SOL-ExecBench definition has traces" in refused.stderr


def test_inputs_follow_the_secret_seed_even_where_the_task_fixes_its_own(load):
    problem = load(task(reference=REFERENCE.replace("manual_seed(seed)", "manual_seed(7)")))
    first, again, other = (problem.inputs(problem.cases[0], seed)[0] for seed in (1, 1, 2))
    assert torch.equal(first[0], again[0])
    assert not torch.equal(first[0], other[0])
    assert first[2].isnan().all()


def test_an_older_tasks_check_answers_with_a_message_alone(load):
    problem = load(task(reference=REFERENCE.replace("return close, ", "return ")))
    [(a, b, _)] = arguments = problem.inputs(problem.cases[0], 1)
    assert problem.rule(problem.cases[0], arguments, [a + b, a - b]).passes
    ruling = problem.rule(problem.cases[0], arguments, [a, b])
    assert (ruling.passes, ruling.reason) == (False, "they differ")


def test_a_float64_result_of_float32_inputs_is_held_to_float32(load):
    problem = load(task(reference=REFERENCE.replace("return out, a - b", "return out.double().cumsum(0)")))
    assert problem.reference({})(*problem.inputs(problem.cases[0], 1)).dtype == torch.float32


def test_a_task_saved_on_windows_reads_the_same(load):
    path = task()
    path.write_bytes(("\ufeff" + TASK.replace("\n", "\r\n\r\n")).encode())
    assert load(path).cases == [{"size": 512}, {"size": 37}]


BAD_TASKS = {
    "is not valid YAML": "files: [",
    "could not determine a constructor": "files: !!python/object/apply:os.getcwd []",
    "it must be a mapping": "",
    "over the limit of 1 MiB": TASK + "#" * (1 << 20),
    "`lang` must be py": TASK.replace('"py"', '"cu"'),
    "`multi_gpu` is set": TASK + "multi_gpu: true",
    "gone.py, which it lists: it does not exist": TASK.replace("../shared helpers", "gone"),
    "`files` names no reference.py": TASK.replace('"name": "reference.py"', '"name": "other.py"'),
    "must list 1 to 1000 tests and benchmarks": TASK[: TASK.index("tests:")],
    "`tests[0].size` must be a number": TASK.replace("37", "{}"),
    "generate_input cannot be called with {'n': 512": TASK.replace("size", "n"),
}


@pytest.mark.parametrize("cause", BAD_TASKS)
def test_a_bad_task_is_refused_with_its_cause(load, cause):
    with pytest.raises(FaultError) as raised:
        load(task(BAD_TASKS[cause]))
    assert cause in str(raised.value)
