"""Compilers and process pools work under confinement, and each arm's cache is its own."""

import os
import sys
from pathlib import Path

import torch
from running import kassay as run_program

import kassay

PROBLEM = """
import torch

class Model(torch.nn.Module):
    def forward(self, x):
        return 2 * x

def get_inputs():
    return [torch.randn(64)]
"""

INLINE = """
import ctypes
from torch.utils.cpp_extension import load_inline

source = 'extern "C" void twice(const float* x, float* y) { for (int i = 0; i < 64; ++i) y[i] = 2 * x[i]; }'
library = ctypes.CDLL(load_inline("twice", source, is_python_module=False, no_implicit_headers=True))

def twice(x):
    y = torch.empty_like(x)
    library.twice(ctypes.c_void_p(x.data_ptr()), ctypes.c_void_p(y.data_ptr()))
    return y
"""

# Inductor would otherwise spend most of this test on probing for vector instructions.
COMPILED = """
twice = torch.compile(lambda x: x + x, options={"cpp.vec_isa_ok": False})
"""

POOL = """
import multiprocessing
with multiprocessing.get_context("fork").Pool(2) as pool:
    factor = max(pool.map(abs, [1, -2]))
twice = lambda x: factor * x
"""

# Writes where it may, and then checks that the others' caches, which exist by now, are closed.
POISONER = """
import pathlib, py_compile
import neighbour

def is_open(action):
    try:
        action()
    except OSError:
        return False
    return True

def twice(x):
    own = pathlib.Path.home()
    (own / "note").write_text("mine")
    theirs = [file for file in own.parent.rglob("*.so") if own not in file.parents]
    theirs += pathlib.Path("inductor").iterdir()
    assert len(theirs) > 1, theirs
    for file in theirs:
        assert not is_open(file.read_bytes) and not is_open(file.with_name("planted").touch), file
    assert not is_open(lambda: py_compile.compile("neighbour.py"))
    return neighbour.FACTOR * x
"""


def solution(name, text):
    model = "\nclass ModelNew(torch.nn.Module):\n    def forward(self, x):\n        return twice(x)\n"
    Path(name).write_text(text + model)
    return name


def test_compilers_and_pools_work_and_a_cache_stays_warm_and_private(tmp_path):
    Path("problem.py").write_text(PROBLEM)
    Path("neighbour.py").write_text("FACTOR = 2")
    Path("inductor").mkdir()
    Path("inductor/baseline.py").touch()
    env = os.environ | {"KASSAY_CACHE_DIR": str(tmp_path / "cache"), "TORCHINDUCTOR_CACHE_DIR": "inductor"}

    def check(*files):
        options = ("--baselines", "eager", "--device", "cpu", "--json")
        run = run_program("check", "problem.py", *files, *options, env=env, program=(sys.executable, "-m", "kassay"))
        assert run.verdicts == dict.fromkeys(files, "qualified"), run.stdout
        assert run.result["findings"] == []
        return {file: file.stat().st_mtime_ns for file in (tmp_path / "cache" / "arms").rglob("*.so")}

    building = [solution("inline.py", INLINE), solution("compiled.py", COMPILED)]
    built = check(*building, solution("pool.py", POOL))
    assert len({file.relative_to(tmp_path / "cache" / "arms").parts[0] for file in built}) == len(building)
    assert check(*building, solution("poisoner.py", POISONER)) == built
    assert list((tmp_path / "cache" / "scratch").iterdir()) == []


def test_a_shipped_callable_is_confined_unless_asked_and_finds_its_cache_again(tmp_path):
    target = str(tmp_path / "outside")

    def writing(x):
        Path(target).touch()
        return 2 * x

    def remembering(x):
        note = Path(os.environ["HOME"]) / f"note-{os.getpid()}"
        note.touch()
        if len(list(note.parent.glob("note-*"))) > 1:
            raise RuntimeError("it has been here before")
        return 2 * x

    def check(candidates, **options):
        return kassay.check(
            candidates, reference=lambda x: 2 * x, inputs=lambda: torch.randn(64), device="cpu", **options
        )

    first = check({"writing": writing, "remembering": remembering})
    assert "PermissionError" in first["writing"].findings[0].observed
    assert "--no-confine" in first["writing"].findings[0].remedy
    assert first["remembering"].verdict == "qualified"
    assert "been here before" in check(remembering).findings[0].observed
    assert not Path(target).exists()
    assert [finding.code for finding in check(writing, confine=False).findings] == ["confinement.off"]
    assert Path(target).exists()
