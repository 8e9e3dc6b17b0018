"""Compilers and process pools work under confinement, and each arm's cache is its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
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

TRITON = """
import pathlib, triton, triton.language as tl
from triton.backends.compiler import GPUTarget
from kassay._worker.generated import copy_generated

@triton.jit
def store(y):
    tl.store(y, 1.0)

kernel = triton.compile(triton.compiler.ASTSource(store, {"y": "*fp32"}), target=GPUTarget("cuda", 90, 32))
copy_generated(pathlib.Path("code"))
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
        code = {file: file.read_text() for file in Path(run.result["record"], "artifacts").iterdir()}
        assert sorted(file.suffix for file in code) == [".py", ".s", ".s"], "also when the caches are warm"
        assert all(any(name in text for text in code.values()) for name in ("<twice>:", "<kernel>:", "cpp_fused_add"))
        return {file: file.stat().st_mtime_ns for file in (tmp_path / "cache" / "arms").rglob("*.so")}

    building = [solution("inline.py", INLINE), solution("compiled.py", COMPILED)]
    built = check(*building, solution("pool.py", POOL))
    assert len({file.relative_to(tmp_path / "cache" / "arms").parts[0] for file in built}) == len(building)
    assert check(*building, solution("poisoner.py", POISONER)) == built
    assert list((tmp_path / "cache" / "scratch").iterdir()) == []


# Each leaves something else than its code in the folder that the judge names.
SPOILERS = {
    "linking": "(folder / 'secret.py').symlink_to(SECRET / 'key.py')",
    "replacing": "folder.rmdir(); folder.symlink_to(SECRET)",
    "flooding": "[(folder / f'{i}.py').write_text(str(i)) for i in range(1000)]",
    "garbling": "(folder / 'arm.so').write_text('no library')",
    "crashing": "os.abort()",
}


def test_a_candidate_cannot_use_the_record_of_its_code_to_read_a_file_or_to_fail_the_run(tmp_path):
    Path("problem.py").write_text(PROBLEM)
    Path("kassay-records").mkdir()
    Path("kassay-records/key.py").write_text("a secret")
    opening = f"import os, pathlib, kassay._worker.arm as arm\nSECRET = pathlib.Path('{tmp_path}/kassay-records')\n"
    files = [
        solution(
            f"{name}.py", f"{opening}def spoil(folder): {body}\narm.copy_generated = spoil\ntwice = lambda x: 2 * x"
        )
        for name, body in SPOILERS.items()
    ]
    options = ("--baselines", "eager", "--device", "cpu", "--json", "--out", "record")
    run = run_program("check", "problem.py", *files, *options, program=(sys.executable, "-m", "kassay"))
    assert run.verdicts == dict.fromkeys(files, "qualified"), run
    kept = [file.read_text() for file in Path("record/artifacts").iterdir()]
    assert 0 < len(kept) < 300
    assert all(map(str.isdecimal, kept))
    lacks = " ".join(json.loads(Path("record/evidence.json").read_text())["provenance"]["lacks"])
    assert all(words in lacks for words in ("flooding.py", "objdump", "crashing.py"))


def test_tritons_compiled_kernels_are_found_for_the_record(tmp_path):
    """Triton compiles for a GPU without one."""
    pytest.importorskip("triton")
    Path("script.py").write_text(TRITON)
    Path("code").mkdir()
    subprocess.run([sys.executable, "script.py"], env=os.environ | {"TRITON_HOME": str(tmp_path)}, check=True)
    found = {file.suffix: file.read_bytes() for file in Path("code").glob("*-store.*")}
    assert found.keys() == {".ptx", ".cubin"}
    assert b".entry store" in found[".ptx"]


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
