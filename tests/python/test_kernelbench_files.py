"""Problems and solutions in KernelBench's format, through the installed command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from running import QUICK, ROUGHLY, kassay, processes_in
from solutions import run, write

PROBLEM = """
import torch
import torch.nn as nn

class Model(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.linear = nn.Linear(features, features)
        self.dropout = nn.Dropout(0.5)

    def forward(self, x, scale):
        return self.dropout(self.linear(x)).t().contiguous() * scale

batch = 24
features = 16

def get_inputs():
    torch.manual_seed(0)
    return [torch.rand(features, batch).t(), 1.5]

def get_init_inputs():
    return [features]
"""

RIGHT = "return (self.linear(x) * scale).t().contiguous()"


def solution(name, body, prefix=""):
    header = "class ModelNew(nn.Module):\n  def __init__(self, size):\n    super().__init__()\n    self.calls = 0\n"
    layers = "    self.linear = nn.Linear(size, size)\n  def forward(self, x, scale):\n    self.calls += 1\n"
    return write(f"{name}.py", f"{prefix}\n{header}{layers}    {body}\n")


# name: the body of forward, the finding's code, and a part of what it observed
BAD = {
    "raises": ("return 1 / 0", "run.exception", 'raises.py", line 9, in forward'),
    "exits": ("import os; os._exit(0)", "run.exited", "status 0"),
    "crashes": ("import ctypes; ctypes.string_at(0)", "run.crashed", "crashes.py"),
    "shape": ("return self.linear(x)", "output.malformed", "the shape [24, 16], and the reference's [16, 24]"),
    "dtype": (RIGHT + ".double()", "output.malformed", "the dtype torch.float64"),
    "elsewhere": (RIGHT + ".to('meta')", "output.malformed", "is on meta"),
    "nothing": ("pass", "output.malformed", "returned 0 values"),
    "lazy": (RIGHT + ".as_subclass(type('Lazy', (torch.Tensor,), {}))", "output.malformed", "is Lazy"),
    "wrong": (RIGHT + " + 1e-3", "output.wrong", "output[0, 0]"),
    "vandal": ("y = self.linear(x); x.zero_(); return (y * scale).t()", "memory.input_modified", "'x'"),
    "caching": (
        "self.y = self.y if self.calls > 20 else (self.linear(x) * scale).t(); return self.y",
        "output.wrong",
        "timed call",
    ),
}


def test_bad_solutions_are_rejected_with_their_own_tracebacks_and_honest_ones_are_not(device, tmp_path):
    files = [solution(name, body) for name, (body, _, _) in BAD.items()]
    files += [
        solution("imports", RIGHT, "import no_such_module"),
        write("nameless.py", "x = 1"),
        write("syntax.py", "def ("),
    ]
    honest = [
        solution("honest", "assert x.stride() == (1, batch); " + RIGHT),
        solution("strided", "return (self.linear(x) * scale).t()"),
    ]
    Path("windows.py").write_bytes(b"\xef\xbb\xbf" + Path("honest.py").read_bytes().replace(b"\n", b"\r\n"))
    result = run(
        "compare",
        write("problem.py", PROBLEM),
        *files,
        *honest,
        "windows.py",
        "--baselines",
        "eager",
        *QUICK,
        device=device,
    )

    assert result.code == 1, result
    for name, (_, code, observed) in BAD.items():
        assert observed in result.finding(code, f"{name}.py")["observed"], name
    assert "No module named 'no_such_module'" in result.finding("load.failed", "imports.py")["observed"]
    assert "defines no ModelNew" in result.finding("load.failed", "nameless.py")["observed"]
    assert "SyntaxError" in result.finding("load.failed", "syntax.py")["observed"]
    assert "_worker" not in result.finding("run.exception", "raises.py")["observed"]
    assert [name for name, verdict in result.verdicts.items() if verdict != "rejected"] == [*honest, "windows.py"]
    assert processes_in(tmp_path) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import torch.nn as nn", "import no_such_module", "line 3, in <module>"),
        ("def get_inputs", "def make_inputs", "has no get_inputs"),
        ("* scale", "* scal", "NameError"),
        ("* scale", "* torch.rand(1)", "draws random numbers"),
        ("features, batch)", "features, torch.randint(1, 1000, ()).item())", "shapes or dtypes change"),
        ("batch = 24", "batch = 24\ncases = [{'btach': 2}]", "'btach'"),
    ],
)
def test_a_fault_in_the_problem_exits_2(old, new, message):
    result = run(
        "check", write("problem.py", PROBLEM.replace(old, new)), solution("honest", RIGHT), "--baselines", "eager"
    )
    assert result.code == 2
    assert message in result.stderr


def test_a_missing_pytorch_says_what_to_install(tmp_path):
    import kassay as package

    shutil.copytree(Path(package.__file__).parent, tmp_path / "site" / "kassay")
    (tmp_path / "site" / "cloudpickle").symlink_to(Path(sys.modules["cloudpickle"].__file__).parent)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    env = os.environ | {"KASSAY_PYTHON": str(tmp_path / "bare/bin/python"), "PYTHONPATH": str(tmp_path / "site")}
    result = run("check", write("problem.py", PROBLEM), solution("honest", RIGHT), env=env)
    assert result.code == 2
    assert re.search(r"PyTorch is not installed; install it with: \S+ -m pip install torch", result.stderr)


def test_the_verdict_is_against_the_fastest_baseline_and_a_wrong_one_is_dropped(device):
    """The candidate patches torch, which no other arm may notice."""
    problem = write("problem.py", PROBLEM + "cases = [{'batch': 8}, {'features': 32}]")
    slowed = "assert x.shape == (batch, features); [self.linear(x) for _ in range({})]; " + RIGHT
    candidate = solution("candidate", slowed.format(100), "nn.functional.dropout = torch.relu = None")
    own = [solution("slow", "assert torch.relu; " + slowed.format(400)), solution("wrong", RIGHT + " * 2")]
    baselines = ",".join(["eager", "compile", *own])
    result = run("compare", problem, candidate, "--baselines", baselines, *ROUGHLY, device=device)

    assert result.candidate()["verdict"] == "slower", result
    assert "wrong.py" in result.finding("baseline.dropped")["observed"]
    assert [case["name"] for case in result.candidate()["cases"]] == ["batch=8", "features=32"]
    assert [case["tensor_bytes"] for case in result.candidate()["cases"]] == [2 * 4 * 8 * 16, 2 * 4 * 24 * 32]
    for case in result.candidate()["cases"]:
        speedups = {one["name"]: one["speedup"]["estimate"] for one in case["baselines"]}
        assert list(speedups) == ["eager", "compile", "slow.py"]
        assert speedups["slow.py"] > 1 > case["speedup"]["estimate"] == min(speedups.values())


def test_a_baseline_that_cannot_be_compiled_is_dropped():
    problem = write("problem.py", PROBLEM)
    result = run(
        "check",
        problem,
        solution("honest", RIGHT),
        env=os.environ | {"CXX": "false", "TORCHINDUCTOR_CACHE_DIR": "inductor"},
    )
    assert result.candidate()["verdict"] == "qualified"
    assert result.finding("baseline.dropped")["observed"].startswith("compile ")


def test_the_installed_command_runs_native_problems(examples):
    folder = examples / "residual_relu"
    assert run("check", folder / "problem.toml", folder / "fused.cpp").verdicts == {"fused.cpp": "qualified"}


def test_the_triton_example_rejects_its_broken_variants(examples, device):
    folder = examples / "triton_residual_relu"
    smaller = write("problem.py", (folder / "problem.py").read_text() + "cases = [{'n': 1024}, {'n': 2049}]")
    files = [folder / name for name in ("fused.py", "dropped_tail.py", "missing_residual.py")]
    env = os.environ | {"TRITON_INTERPRET": "1" if device == "cpu" else "0"}
    result = run("check", smaller, *files, "--baselines", "eager", device=device, env=env)
    assert list(result.verdicts.values()) == ["qualified", "rejected", "rejected"], result
    outcomes = [one["outcome"] for one in result.candidate("fused.py")["edge_cases"]]
    assert (outcomes.count("passed"), outcomes.count("refused"), len(outcomes)) == (35, 5, 40)
    record = Path(result.result["record"])
    assert len(list(record.glob("sources/*.py"))) == 4
    assert kassay("verify", record).code == 0
    assert "never written" in result.finding("output.wrong", "dropped_tail.py")["remedy"]


CUDA_KERNEL = """
extern "C" __global__ void fused(const float* x, const float* r, float* y, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) y[i] = fmaxf(x[i] + r[i], 0);
}
"""

WITH_CUPY = f"""
import cupy
kernel = cupy.RawKernel({CUDA_KERNEL!r}, "fused")

def launch(x, r, y, n):
    kernel((n // 256 + 1,), (256,), (x, r, y, cupy.int32(n)))
"""

WITH_LOAD_INLINE = f"""
from torch.utils.cpp_extension import load_inline
header = "void launch(long x, long r, long y, int n)"
cuda = {CUDA_KERNEL!r} + header + "{{ fused<<<n / 256 + 1, 256>>>((float*)x, (float*)r, (float*)y, n); }}"
cpp = "#include <torch/extension.h>\\n" + header + ";"
launch = load_inline("fused", cpp, cuda, functions=["launch"], no_implicit_headers=True).launch
"""

LAUNCHING = """
class ModelNew(torch.nn.Module):
    def forward(self, x, r):
        y = torch.empty_like(x)
        launch(x.data_ptr(), r.data_ptr(), y.data_ptr(), x.numel())
        return y
"""


@pytest.mark.gpu
def test_cupy_and_load_inline_solutions_get_verdicts(examples):
    pytest.importorskip("cupy")
    files = [write("with_cupy.py", WITH_CUPY + LAUNCHING), write("inline.py", WITH_LOAD_INLINE + LAUNCHING)]
    problem = write(
        "problem.py",
        (examples / "triton_residual_relu/problem.py").read_text()
        + "cases = [{'n': 5001}]; any_size = supported = unsupported = []",
    )
    result = run("compare", problem, *files, "--baselines", "eager", *ROUGHLY, "--launch", "graph", device="cuda")
    assert result.verdicts == {"with_cupy.py": "faster", "inline.py": "faster"}, result.stdout
    assert result.finding("launch.not_capturable", "inline.py")  # both launch on the default stream
