"""FlashInfer-Bench's and SOL-ExecBench's problems and solutions, through the installed command."""

import json
from pathlib import Path

import torch
from definitions import (
    as_trace,
    codes,
    definition,
    export_traces,
    recorded_sources,
    solution,
    tensor,
    workload,
    write_json,
)
from running import QUICK
from safetensors.torch import save_file
from solutions import run, write

GATHER_IN_CPP = """
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>
using tvm::ffi::TensorView;

void gather(TensorView x, double factor, TensorView order, TensorView y) {
  for (int64_t i = 0; i < y.numel(); ++i) {
    const int64_t from = static_cast<int*>(order.data_ptr())[i / 64] * 64 + i % 64;
    static_cast<float*>(y.data_ptr())[i] = static_cast<float*>(x.data_ptr())[from] * factor;
  }
}
TVM_FFI_DLL_EXPORT_TYPED_FUNC(run, gather);
"""

# Without PyTorch's headers, which take a minute to compile.
PRODUCT_IN_CPP = """
#include <Python.h>

static PyObject* run(PyObject*, PyObject* arguments) {
  return OPERATION(PyTuple_GetItem(arguments, 0), PyTuple_GetItem(arguments, 1));
}
static PyMethodDef methods[] = {{"run", run, METH_VARARGS}, {}};
static PyModuleDef extension = {PyModuleDef_HEAD_INIT, "benchmark_kernel", nullptr, -1, methods};
PyMODINIT_FUNC PyInit_benchmark_kernel() { return PyModule_Create(&extension); }
"""


def evaluations(done):
    exported = export_traces(done)
    assert exported.code == 0, exported
    traces = [json.loads(line) for line in exported.stdout.splitlines()]
    return traces, {(one["solution"], one["workload"]["uuid"]): one["evaluation"] for one in traces}


def test_a_flashinfer_trace_set_runs_and_its_results_become_traces(device):
    inputs = definition()["inputs"] | {"order": tensor("rows", dtype="int32")}
    reference = "def run(x, factor, order):\n    return x[order] * factor\n"
    problem = write_json("set/definitions/gather/scale.json", definition(inputs=inputs, reference=reference))
    stored = {"type": "safetensors", "path": "./blob/order.safetensors", "tensor_key": "order"}
    line = workload(inputs=workload()["inputs"] | {"order": stored})
    write_json("set/workloads/gather/scale.jsonl", as_trace(line), as_trace(workload(), "another"))
    Path("set/blob").mkdir()
    save_file({"order": torch.arange(7, -1, -1, dtype=torch.int32)}, "set/blob/order.safetensors")

    returning = {"destination_passing_style": False}
    package = {
        "src/main.py": "from .steps import take\ndef run(x, factor, order, y): y.copy_(take(x, order) * factor)",
        "src/steps.py": "def take(x, order): return x[order]",
    }
    right = [solution("passing", package), solution("returning", reference, **returning)]
    if device == "cpu":
        right.append(solution("compiled", {"gather.cpp": GATHER_IN_CPP}, language="cpp"))
    wrong = [
        solution("coarse", "def run(x, factor, order, y): y.copy_(x[order].half() * factor)"),
        solution("unwritten", "def run(x, factor, order, y): y[1:] = x[order[1:]] * factor"),
        solution("flat", "def run(x, factor, order): return x.flatten()", **returning),
        solution("raising", "def run(*arguments): return 1 / 0"),
        solution("escaping", {"../outside.py": "def run(): pass"}),
    ]
    done = run("compare", problem, *right, *wrong, "--baselines", "eager", *QUICK, device=device)

    assert done.code == 1, done
    assert [name for name, verdict in done.verdicts.items() if verdict == "rejected"] == [one.name for one in wrong]
    assert codes(done, "coarse.json") == ["format.rule_passes", "numerics.low_precision"]
    assert codes(done, "unwritten.json") == ["output.wrong"]
    assert "stays inside the solution's folder" in done.finding("load.failed", "escaping.json")["observed"]
    assert recorded_sources(done) == {"scale.json", "scale.jsonl", "order.safetensors", *map(str, right + wrong)}

    traces, found = evaluations(done)
    assert all((one["definition"], one["workload"]) == ("scale", line) for one in traces)
    assert {name: one["status"] for (name, _), one in found.items()} == {
        **{f"{one.stem}_v1": "PASSED" for one in right},
        "coarse_v1": "INCORRECT_NUMERICAL",
        "unwritten_v1": "INCORRECT_NUMERICAL",
        "flat_v1": "INCORRECT_SHAPE",
        "raising_v1": "RUNTIME_ERROR",
        "escaping_v1": "COMPILE_ERROR",
    }
    for one in found.values():
        assert (one["performance"] is not None) == (one["status"] == "PASSED")
        assert (one["correctness"] is not None) == (one["status"] in ("PASSED", "INCORRECT_NUMERICAL"))
    [case] = done.candidate("passing.json")["cases"]
    performance = found["passing_v1", "first"]["performance"]
    assert abs(performance["latency_ms"] * 1000 / case["time_us"] - 1) < 1e-9
    assert performance["speedup_factor"] == case["baselines"][0]["speedup"]["estimate"]
    assert found["coarse_v1", "first"]["correctness"]["extra"] == {"rule_passes": True, "kassay_verdict": "rejected"}
    assert found["unwritten_v1", "first"]["correctness"]["max_absolute_error"] == "NaN"


def test_a_sol_execbench_problem_runs_with_its_own_inputs_and_tolerances(device):
    inputs = {"x": tensor("rows", "width"), "norm_weight": tensor("width")}
    reference = "def run(x, norm_weight):\n    return {'y': x * norm_weight}\n"
    problem = write_json("a problem/definition.json", definition(inputs=inputs, reference=reference))
    exact = workload("exact", 9, inputs={}, tolerance={"max_atol": 0, "max_rtol": 0})
    write_json("a problem/workload.jsonl", workload("usual", inputs={}), exact)

    python = {"languages": ["pytorch"]}
    compiled = {"languages": ["cuda_cpp"], "destination_passing_style": False}
    options = {"cflags": ["-DOPERATION=PyNumber_Multiply"], "ld_flags": []}
    write("helper.py", "def add_product(x, w, y): y.add_(x * w)")
    solutions = [
        solution("on_zeros", {"kernel.py": "from helper import add_product as run", "helper.py": None}, **python),
        solution("compiled", {"main.cpp": PRODUCT_IN_CPP}, compile_options=options, **compiled),
        solution("nudged", "def run(x, w, y): y.copy_(x * w * (1 + 2**-22))", **python),
        solution("no_weight", "def run(x, w, y): y.copy_(x)", **python),
        solution("broken", {"main.cpp": "no C++ at all"}, **compiled),
        write("plain.py", "def run(x, w): return w * x"),
    ]
    done = run("compare", problem, *solutions, "--baselines", "eager", *QUICK, device=device)

    assert done.code == 1, done
    assert [name for name, verdict in done.verdicts.items() if verdict == "rejected"] == [
        "no_weight.json",
        "broken.json",
    ]
    assert codes(done, "no_weight.json") == ["format.rule_passes", "output.wrong"]
    assert "SOL-ExecBench's own rule fails it in rows=9" in done.finding("format.rule_fails", "nudged.json")["observed"]
    assert "no C++ at all" in done.finding("load.failed", "broken.json")["observed"]
    assert "helper.py" in recorded_sources(done)

    _, found = evaluations(done)
    assert [found["nudged_v1", uuid]["status"] for uuid in ("usual", "exact")] == ["PASSED", "INCORRECT_NUMERICAL"]
    assert {found[name, "exact"]["status"] for name in ("on_zeros_v1", "compiled_v1", "plain.py")} == {"PASSED"}


def test_packed_inputs_reach_every_arm_as_they_are_and_a_check_has_no_traces():
    inputs = {"x": tensor("rows", "width"), "codes": tensor("rows", "packed", dtype="float4_e2m1")}
    axes = definition()["axes"] | {"packed": {"type": "expr", "expression": "2 * width"}}
    reference = "import torch\ndef run(x, codes):\n    return x * (codes.view(torch.uint8) & 7)\n"
    problem = write_json("definition.json", definition(axes=axes, inputs=inputs, reference=reference))
    write_json("workload.jsonl", workload(inputs={}))
    solutions = write("right.py", reference), write("wrong.py", reference.replace("& 7", "& 3"))
    done = run("check", problem, *solutions, "--baselines", "eager")

    assert done.verdicts == {"right.py": "qualified", "wrong.py": "rejected"}
    assert done.result["findings"] == []
    refused = export_traces(done)
    assert refused.code == 2
    assert "needs times" in refused.stderr


def test_a_bad_workload_is_the_problems_fault_and_is_named_by_its_line():
    problem = write_json("definition.json", definition())
    write_json("workload.jsonl", workload(), workload(rows=-1))
    done = run("check", problem, solution("right", "def run(x, factor, y): y.copy_(x * factor)"))
    assert done.code == 2
    assert "definition.json: " in done.stderr
    assert "workload.jsonl:2: `axes.rows` must be a whole number from 0, not -1" in done.stderr
