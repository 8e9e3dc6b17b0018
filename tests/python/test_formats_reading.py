"""Reading definitions, workloads and solutions, and their rules for inputs and results. No judge runs here."""

import json
import math
from pathlib import Path

import pytest
import torch
from definitions import as_trace, definition, solution, tensor, workload, write_json
from safetensors.torch import save_file

from kassay._worker.failures import FaultError
from kassay._worker.families import Redrawing
from kassay._worker.formats.defined_problem import DefinedProblem
from kassay._worker.formats.solution import read_solution


def load(described=None, *lines):
    write_json("workload.jsonl", *(lines or [workload()]))
    return DefinedProblem(write_json("definition.json", described or definition()), torch.device("cpu"))


def inputs_of(problem, seed=1):
    return problem.inputs(problem.cases[0], seed)


def refusal(action):
    with pytest.raises(FaultError) as raised:
        action()
    return str(raised.value)


def with_axis(expression):
    return definition(axes=definition()["axes"] | {"half": {"type": "expr", "expression": expression}})


def from_file(path="x.safetensors", key="x"):
    return workload(inputs={"x": {"type": "safetensors", "path": path, "tensor_key": key}})


BAD_PROBLEMS = {
    "`name` is missing": (definition(name=None), workload()),
    "is a solution; name the definition first": ({"sources": []}, workload()),
    "`inputs.x.dtype` must be one of": (definition(inputs={"x": tensor(dtype="real")}), workload()),
    "`outputs.y.shape[0]` is 'columns', which is none": (definition(outputs={"y": tensor("columns")}), workload()),
    "random samples": (definition(op_type="sampling"), workload()),
    "\"open('f')\" is no number": (with_axis("open('f')"), workload()),
    "cannot be worked out": (with_axis("9 ** 9 ** 9"), workload()),
    "must be a whole number from 0, not 1.6": (with_axis("rows / 5"), workload()),
    "workload.jsonl:1: `axes.rows` is missing": (definition(), workload(axes={})),
    "`inputs.z` is none of the definition's inputs": (definition(), workload(inputs={"z": {"type": "random"}})),
    "has no custom_inputs_entrypoint": (definition(), workload(inputs={"x": {"type": "custom"}})),
    "`tolerance.max_atol` must be a number": (definition(), workload(tolerance={"max_atol": "small"})),
    "over the limit of 20000 characters": (definition(), workload("u" * 20_000)),
    "1 to 1000 workloads of scale, not 1001": (definition(), *[workload()] * 1001),
    "1 to 1000 workloads of scale, not 0": (definition(), as_trace(workload(), "another")),
    "gone.safetensors was not found": (definition(), from_file("gone.safetensors")),
    "has no tensor 'other', only x": (definition(), from_file(key="other")),
    "is torch.float32 [2], and the definition has torch.float32 [8, 64]": (definition(), from_file()),
    "cannot be read as safetensors": (definition(), from_file("definition.json")),
    "is a pointer of Git LFS": (definition(), from_file("pointer")),
}


@pytest.mark.parametrize("cause", BAD_PROBLEMS)
def test_a_bad_problem_is_refused_with_its_cause(cause):
    save_file({"x": torch.zeros(2)}, "x.safetensors")
    Path("pointer").write_text("version https://git-lfs.example/spec\n")
    assert cause in refusal(lambda: inputs_of(load(*BAD_PROBLEMS[cause])))


def test_a_definition_without_workloads_says_where_they_go():
    path = write_json("alone.json", definition())
    assert "put workload.jsonl or alone.jsonl beside it" in refusal(lambda: DefinedProblem(path, torch.device("cpu")))


def test_inputs_in_another_order_than_the_references_parameters_are_refused():
    problem = load(definition(inputs=dict(sorted(definition()["inputs"].items()))))
    assert "in the order of the reference's parameters: x, factor" in refusal(lambda: problem.reference({}))


def test_files_saved_on_windows_read_the_same():
    plain = load(definition(), workload(), workload("second", 3))
    for path in Path("definition.json"), Path("workload.jsonl"):
        path.write_bytes(("\ufeff\r\n" + path.read_text().replace("\n", "\r\n \r\n")).encode())
    assert DefinedProblem(Path("definition.json"), torch.device("cpu")).cases == plain.cases


def test_workloads_with_one_uuid_stay_apart():
    assert [case["uuid"] for case in load(definition(), workload(), workload()).cases] == ["first#1", "first#2"]


def test_a_stored_input_is_found_under_the_trace_folder_whatever_its_path_starts_with(monkeypatch):
    Path("elsewhere/blob").mkdir(parents=True)
    save_file({"x": torch.full((8, 64), 3.0)}, "elsewhere/blob/x.safetensors")
    monkeypatch.setenv("FLASHINFER_TRACE_DIR", "elsewhere")
    assert inputs_of(load(definition(), from_file("data/set/blob/x.safetensors")))[0].eq(3).all()


def test_custom_inputs_get_all_axes_and_follow_the_secret_seed():
    code = "import torch\ndef make(axes, device):\n    torch.manual_seed(0)\n"
    code += "    return {'x': torch.rand(axes['half'], generator=torch.Generator(device)), 'factor': 2}"
    described = with_axis("width // 2") | {"reference": code, "custom_inputs_entrypoint": "make"}
    problem = load(described, workload(inputs={"x": {"type": "custom"}, "factor": {"type": "custom"}}))
    x, factor = inputs_of(problem)
    assert (x.shape, factor) == ((32,), 2)
    assert torch.equal(x, inputs_of(problem)[0])
    assert not torch.equal(x, inputs_of(problem, seed=2)[0])


ROLES = {
    "q_norm_weight": lambda x: x.eq(1).all(),
    "layernorm2_bias": lambda x: x.eq(0).all(),
    "causal_mask": lambda x: x[0, 1] < -1e38 and x.tril().eq(0).all(),
    "drop_mask": lambda x: x.unique().tolist() == [0, 1],
    "rope_cos": lambda x: x.abs().max() <= 1,
    "running_var": lambda x: x.min() >= 0.1,
    "A_log": lambda x: x.min() >= -5 and x.max() <= -1,
    "A_cumsum": lambda x: x.diff().le(0).all(),
    "attn_weights": lambda x: torch.allclose(x.sum(-1), torch.ones(64)),
    "up_proj": lambda x: math.isclose(x.std(), 1 / 8, rel_tol=0.1),
}


@pytest.mark.parametrize("name", ROLES)
def test_sol_execbench_alone_gives_an_input_the_values_that_its_name_suggests(name):
    described, line = definition(inputs={name: tensor("width", "64")}), workload(inputs={})
    assert ROLES[name](*inputs_of(load(described, line)))
    assert not ROLES[name](*inputs_of(load(described, as_trace(line))))


def test_another_family_leaves_decays_negative_and_variances_positive():
    problem = load(definition(inputs={"g": tensor("width"), "var": tensor("width")}), workload(inputs={}))
    with Redrawing(3, "plain"):
        decay, variance = inputs_of(problem)
    assert decay.min() < -5
    assert decay.max() <= 0 < variance.min()


def off_by(error, elements=1):
    return torch.cat([torch.full((elements,), 1.0 + error), torch.ones(200 - elements)])


@pytest.mark.parametrize(
    ("changes", "line", "result", "passes"),
    [
        ({}, as_trace(workload()), off_by(0.009, 200), True),
        ({}, as_trace(workload()), off_by(0.015), False),
        ({}, as_trace(workload()), off_by(math.inf), False),
        ({"op_type": "moe"}, as_trace(workload()), off_by(9, 9), True),
        ({"op_type": "moe"}, as_trace(workload()), off_by(9, 11), False),
        ({}, workload(), off_by(0.015, 200), True),
        ({}, workload(), off_by(9), True),
        ({}, workload(), off_by(9, 3), False),
        ({}, workload(), off_by(math.nan), False),
        ({}, workload(tolerance={"max_error_cap": 5}), off_by(9), False),
        ({}, workload(tolerance={"max_atol": 5}), torch.zeros(200), False),
    ],
)
def test_each_format_has_its_own_pass_rule(changes, line, result, passes):
    problem = load(definition(**changes), line)
    assert problem.rule(problem.cases[0], [torch.ones(200), 1], [result]).passes is passes


@pytest.mark.parametrize("allowed", [True, False])
def test_sol_execbench_takes_a_matching_negative_infinity_only_where_the_workload_allows_it(allowed):
    problem = load(definition(), workload(tolerance={"allow_negative_inf": allowed}))
    assert problem.rule(problem.cases[0], [off_by(-math.inf), 1], [off_by(-math.inf)]).passes is allowed


BAD_SOLUTIONS = {
    "is '/tmp/main.py', and must be a relative path": ({"/tmp/main.py": "pass"}, {}),
    "is 'a/../../main.py', and must be a relative path": ({"a/../../main.py": "pass"}, {}),
    "is '.', and must be a relative path": ({".": "pass"}, {}),
    "is 'a\\x00.py', and must be a relative path": ({"a\0.py": "pass"}, {}),
    "collides with 'main.py'": ({"main.py": "pass", "./main.py/inner.py": "pass"}, {}),
    "gone.py, whose content the solution leaves out: it does not exist": ({"gone.py": None}, {}),
    "is a link that leads out of the solution's folder": ({"link.py": None}, {}),
    "has 1001 entries": ({f"{i}.py": "pass" for i in range(1001)}, {}),
    "must be FILE::FUNCTION": ("pass", {"entry_point": "run"}),
    "`spec.language` must be one of": ("pass", {"language": "fortran"}),
    "mixes Python and C++": ("pass", {"languages": ["triton", "cublas"]}),
    "must be in a .py file": ({"main.cu": "pass"}, {}),
    "`spec.destination_passing_style` must be true or false": ("pass", {"destination_passing_style": "no"}),
}


@pytest.mark.parametrize("cause", BAD_SOLUTIONS)
def test_a_bad_solution_is_refused_with_its_cause(cause):
    Path("link.py").symlink_to(__file__)
    sources, spec = BAD_SOLUTIONS[cause]
    assert cause in refusal(lambda: read_solution(solution("bad", sources, **spec)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"name": ', "is not valid JSON"),
        (b"[" * 100_000, "is not valid JSON"),
        (json.dumps({}).encode("utf-16"), "is not UTF-8 text"),
        (b" " * ((16 << 20) + 1), "is over the limit of 16 MiB"),
    ],
    ids=["cut", "deep", "utf-16", "large"],
)
def test_a_file_that_is_no_json_is_refused(content, cause):
    Path("bad.json").write_bytes(content)
    assert cause in refusal(lambda: read_solution(Path("bad.json")))


def test_a_solution_that_cannot_run_here_is_refused_before_it_is_built():
    cuda = solution("cuda", {"main.cu": "no compiler sees this"}, language="cuda")
    assert "is written in CUDA, and the run is on the CPU" in refusal(lambda: load().arm(cuda))
    other = load(definition(name="other"), as_trace(workload(), "other"))
    assert "is a solution of 'scale', and the problem is 'other'" in refusal(lambda: other.arm(cuda))
