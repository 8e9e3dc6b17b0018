"""Every dtype and every kind of argument reaches a kernel, and is checked."""

import pytest
from project import RIGHT, Project, spin
from running import QUICK, ROUGHLY

FLOATS = {
    "float64": "double",
    "float32": "float",
    "float16": "kassay::Float16",
    "bfloat16": "kassay::BFloat16",
    "float8_e4m3": "kassay::Float8E4M3",
    "float8_e5m2": "kassay::Float8E5M2",
}
INTEGERS = {f"{sign}int{bits}": f"std::{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)}
DTYPES = FLOATS | INTEGERS | {"bool": "bool"}


def custom(tmp_path, device, **definition):
    project = Project(tmp_path, device)
    project.arguments = ""
    return project.define(**definition)


def reversal(types, spoil=None):
    """Reverses a tensor of each dtype; the last element of `spoil` gets a value that no input has."""
    lines = []
    for dtype, element in types.items():
        wrong = f"if (i == n - 1) b[i] = T({'!b[i]' if dtype == 'bool' else 30});" if dtype == spoil else ""
        lines.append(
            f'{{ using T = {element}; const T* a = call.input<T>("a_{dtype}"); T* b = call.output<T>("b_{dtype}");'
            f" each(n, [=] DEVICE(Index i) {{ b[i] = a[n - 1 - i]; {wrong} }}); }}"
        )
    return "\n".join(lines)


def test_every_dtype_passes_when_right_and_fails_when_one_element_is_wrong(tmp_path, device):
    def table(prefix):
        ranges = dict.fromkeys(INTEGERS if prefix == "a" else [], ", range = [0, 20]")
        return "\n".join(
            f'{prefix}_{name} = {{ dtype = "{name}", shape = ["n"]{ranges.get(name, "")} }}' for name in DTYPES
        )

    project = custom(
        tmp_path,
        device,
        sizes=(4099,),
        oracle=reversal(DTYPES | dict.fromkeys(FLOATS, "double")),
        baselines={"baseline": reversal(DTYPES)},
        tensors=f"[inputs]\n{table('a')}\n[outputs]\n{table('b')}",
    )
    run = project.run(
        "compare", {"right": reversal(DTYPES)} | {name: reversal(DTYPES, name) for name in DTYPES}, *QUICK
    )
    assert run.verdicts["right" + project.ending] != "rejected", run
    for name in DTYPES:
        assert f"the first is b_{name}[4098]" in run.finding("output.wrong", name + project.ending)["observed"]


def test_scalars_ranges_constants_and_in_place_arguments(tmp_path, device):
    tensors = """
      [inputs]
      y = { dtype = "float32", shape = [2, "n"], in_place = true }
      weight = { dtype = "float32", shape = ["n"], range = [0.5, 2], constant = true }
      index = { dtype = "int64", shape = ["2 * n"], range = [0, "n - 1"] }
      [scalars]
      alpha = { dtype = "float32", value = 0.1 }
      shift = "n + 1"
      negate = true
    """
    body = """
      auto* y = call.output<Real>("y");
      const auto* weight = call.input<Real>("weight");
      const auto* index = call.input<Index>("index");
      if (call.scalar<double>("alpha") != double{0.1F} || call.scalar<int>("shift") != n + 1) abort();
      if (call.tensor("y").rank != 2 || call.tensor("y").shape[1] != n) abort();
      const Real alpha = call.scalar<Real>("alpha") * (call.scalar<bool>("negate") ? -1 : 1);
      each(2 * n, [=] DEVICE(Index i) { y[i] += alpha * std::log(weight[index[i]]); });
    """
    lapse = body + "if (calls == 30) each(1, [=] DEVICE(Index) { y[n + 4] = 50; });"
    project = custom(tmp_path, device, oracle=body, tensors=tensors)
    run = project.run("compare", {"right": body, "lapse": lapse}, *QUICK)
    assert run.verdicts["right" + project.ending] != "rejected", run
    assert (
        "1 of 2000 elements are wrong; the first is y[1, 4] = 50"
        in run.finding("output.wrong", "lapse" + project.ending)["observed"]
    )


def test_only_constants_may_be_remembered(cpu_project):
    remembering = "static float kept[1000]; if (calls == 1) memcpy(kept, r, sizeof kept); r = kept;" + RIGHT
    assert cpu_project.compare(remembering).code == 1
    text = cpu_project.problem.read_text()
    cpu_project.problem.write_text(text.replace("r = { dtype", "r = { constant = true, dtype"))
    assert cpu_project.compare(remembering).code == 0


def test_sizes_of_zero_and_one(project):
    assert project.define(sizes=(0, 1)).compare(RIGHT).code == 0


def test_values_that_are_not_finite_must_be_where_the_oracle_has_them(project):
    logarithm = "each(n, [=] DEVICE(Index i) { y[i] = i == 0 ? INFINITY : std::log(x[i]); });"
    candidates = {
        "right": logarithm,
        "finite": logarithm.replace("x[i]", "std::fabs(x[i])"),
        "sign": logarithm.replace("INF", "-INF"),
    }
    run = project.define(oracle=logarithm).run("check", candidates)
    assert list(run.verdicts.values()) == ["qualified", "rejected", "rejected"]


def test_a_problem_whose_output_is_always_zero_gives_no_win(cpu_project):
    zeros = "each(n, [=](Index i) { y[i] = 0; });"
    run = cpu_project.define(oracle=zeros, baselines={"baseline": zeros + spin(20_000)}).compare(zeros, *ROUGHLY)
    assert run.finding("problem.blind")["severity"] == "warning"
    assert run.finding("timing.unearned")
    assert run.candidate()["verdict"] == "inconclusive"


def test_an_honest_kernel_that_misses_the_screen_is_cleared_by_the_oracle(project):
    """Its error is 90% of the limit in every call, and the screen passes two thirds."""
    coarse = "each(n, [=] DEVICE(Index i) { y[i] = (2 * x[i] + r[i]) * (1 + 0.9F * 0x1p-15F); });"
    assert project.compare(coarse).code == 0


@pytest.mark.gpu
def test_the_oracle_may_run_on_the_gpu(gpu_project):
    run = gpu_project.define(oracle_ending=".cu").run("check", {"right": RIGHT, "wrong": RIGHT.replace("2 *", "")})
    assert list(run.verdicts.values()) == ["qualified", "rejected"]
