"""The examples are honest kernels, and get verdicts."""

import shutil
import subprocess

import pytest
from running import ROOT, SEED, kassay


@pytest.mark.parametrize(
    ("example", "candidate"),
    [
        ("residual_relu", "fused.cpp"),
        ("reduction", "lanes.cpp"),
        pytest.param("residual_relu", "fused.cu", marks=pytest.mark.gpu),
        pytest.param("reduction", "atomic.cu", marks=pytest.mark.gpu),
        pytest.param("gemm", "wmma.cu", marks=pytest.mark.gpu),
    ],
)
def test_the_example_qualifies_in_every_timed_call(examples, example, candidate):
    files = (examples / example / "problem.toml", examples / example / candidate)
    cache = "cold" if candidate.endswith(".cu") else "hot"  # a CPU's evictions would take most of the time
    run = kassay("compare", *files, "--budget", "300ms", "--cache", cache, "--seed", SEED, "--json")
    assert run.code == 0, run
    assert run.result["device"]["id"] == ("cuda:0" if candidate.endswith(".cu") else "cpu")
    assert run.result["findings"] == [] or {one["severity"] for one in run.result["findings"]} == {"note"}
    assert all(case["speedup"]["low"] > 0 for case in run.candidate()["cases"])


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize(
    "source",
    sorted([*ROOT.glob("examples/*/*.cu"), *ROOT.glob("benchmarks/*/*.cu"), *ROOT.glob("share/*/*.cu")]),
    ids=lambda path: path.name,
)
def test_the_cuda_source_compiles_without_warnings(source):
    command = [
        "nvcc",
        "-std=c++20",
        "-arch=sm_90",
        "-Werror=all-warnings",
        f"-I{ROOT}/include",
        "-c",
        source,
        "-o",
        "arm.o",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
