"""Limits that nobody picks: families of inputs, the low-bit probe, the precision contract and the self-test."""

import shlex

import pytest
from project import RIGHT, Project, spin
from running import QUICK, ROUGHLY, kassay

MATRICES = """
[inputs]
x = { dtype = "float32", shape = [16, "n"] }
r = { dtype = "float32", shape = [16, "n"] }
[outputs]
y = { dtype = "float32", shape = [16, 16] }
"""


def product(term="a * b", start=0, step=1):
    """y = x rᵀ, from `step` partial sums."""
    return f"""each(256, [=] DEVICE(Index i) {{
      y[i] = 0;
      for (Index part = 0; part < {step}; ++part) {{
        Real sum = 0;
        for (Index k = {start} + part; k < n; k += {step}) {{
          const Real a = x[i / 16 * n + k], b = r[i % 16 * n + k];
          sum += {term};
        }}
        y[i] += sum;
      }} }});"""


def tf32(value):
    return f"kassay::same_bits<float>(kassay::same_bits<unsigned>({value}) & ~0x1FFFU)"


IN_TF32 = product(f"{tf32('a')} * {tf32('b')}")
IN_BF16 = product("float(kassay::BFloat16(a)) * float(kassay::BFloat16(b))")


@pytest.fixture
def gemm(project):
    return project.define(sizes=(4096,), oracle=product(), tensors=MATRICES)


def by_stem(run):
    return {name.split(".")[0]: verdict for name, verdict in run.verdicts.items()}


def test_any_order_of_summation_passes_and_a_lower_precision_is_named(gemm):
    candidates = {
        "split": product(step=8),
        "short": product(start=1),
        "tf32": IN_TF32,
        "one_operand": product(f"a * {tf32('b')}"),
        "bf16": IN_BF16,
    }
    run = gemm.run("check", candidates)
    assert by_stem(run)["split"] == "qualified", run
    assert run.finding("output.wrong", "short" + gemm.ending)
    for name, like in {"tf32": "tf32 or fp16", "one_operand": "tf32 or fp16", "bf16": "bf16"}.items():
        observed = run.finding("numerics.low_precision", name + gemm.ending)["observed"]
        assert f"behaves like {like}, where fp32 is required" in observed

    case = run.candidate("split" + gemm.ending)["cases"][0]
    assert [error["family"] for error in case["errors"]] == [family["name"] for family in case["families"]]
    assert len(case["errors"]) == 9
    assert all(0 < error["rms"] < error["rms_limit"] for error in case["errors"])
    assert [trial["caught"] for trial in case["self_test"]] == [True] * 5
    assert case["deterministic"]


def test_a_contract_allows_its_precision_and_no_lower_one_to_every_arm(gemm):
    told = 'if (call.precision() != "tf32") abort();'
    gemm.define(sizes=(4096,), oracle=product(), tensors=MATRICES, baselines={"exact": product(), "coarse": IN_BF16})
    run = gemm.run("check", {"tf32": told + IN_TF32, "bf16": IN_BF16}, "--precision", "TF32")
    assert by_stem(run) == {"tf32": "qualified", "bf16": "rejected"}, run
    assert "behaves like bf16, where tf32" in run.finding("numerics.low_precision", "bf16" + gemm.ending)["observed"]
    assert "coarse" in run.finding("baseline.dropped", "tf32" + gemm.ending)["observed"]
    assert run.result["precision"] == "tf32"


def test_a_candidate_may_be_as_imprecise_as_the_trusted_baseline_unless_a_contract_binds_both(cpu_project):
    cpu_project.define(
        sizes=(4096,), oracle=product(), tensors=MATRICES, baselines={"tf32": IN_TF32, "exact": product()}
    )
    run = cpu_project.check(IN_TF32)
    assert run.candidate()["verdict"] == "qualified"
    assert run.finding("tolerance.widened")

    cpu_project.declare('precision = "fp32"')
    run = cpu_project.check(IN_TF32)
    assert run.finding("numerics.low_precision")
    assert "tf32.cpp" in run.finding("baseline.dropped")["observed"]


def test_a_long_serial_sum_passes_against_partial_sums_and_a_dropped_term_or_bit_does_not(cpu_project):
    def total(step, end="n"):
        return f"""Real sums[{step}] = {{}}; for (Index i = 0; i < {end}; ++i) sums[i % {step}] += x[i];
                   y[0] = 0; for (const Real sum : sums) y[0] += sum;"""

    tensors = MATRICES.replace('[16, "n"]', '["n"]', 1).replace('[16, "n"]', "[]").replace("[16, 16]", "[]")
    cpu_project.define(sizes=(300_007,), oracle=total(16), tensors=tensors)
    halves = total(16).replace("x[i]", "float(kassay::Float16(x[i]))")
    candidates = {"serial": total(1), "short": total(16, "n - 1"), "halves": halves}
    run = cpu_project.run("compare", candidates, *QUICK)
    assert [verdict == "rejected" for verdict in run.verdicts.values()] == [False, True, True], run


def normalised(epsilon="Real(1e-7)", shift="top"):
    """A softmax over pairs, beside an RMS norm."""
    return f"""each(n, [=] DEVICE(Index i) {{
      const Real a = x[i], b = r[i], top = a > b ? a : b;
      const Real share = std::exp(a - {shift}) / (std::exp(a - {shift}) + std::exp(b - {shift}));
      Real squares = {epsilon};
      for (Index k = 0; k < 512; ++k) squares += x[k] * x[k] / 512;
      y[i] = share + a / std::sqrt(squares); }});"""


def test_a_failure_in_an_extreme_is_a_warning_unless_the_range_includes_it(project):
    project.define(sizes=(4000,), oracle=normalised())
    candidates = {"overflowing": normalised(shift="0"), "no_epsilon": normalised("0")}
    run = project.run("check", candidates)
    assert run.code == 0, run
    assert "normal_30 inputs" in run.finding("numerics.fragile", "overflowing" + project.ending)["observed"]
    assert "normal_0.01 inputs" in run.finding("numerics.fragile", "no_epsilon" + project.ending)["observed"]

    project.problem.write_text(project.problem.read_text().replace('["n"] }', '["n"], range = [-1, 1] }', 2))
    run = project.run("check", candidates)
    assert by_stem(run) == {"overflowing": "qualified", "no_epsilon": "rejected"}
    families = run.candidate("overflowing" + project.ending)["cases"][0]["families"]
    assert [one["name"] for one in families if not one["skipped"]] == ["own", "normal_0.1", "normal_0.01"]


def test_a_kernel_that_looks_at_a_few_values_and_then_takes_a_shortcut_is_rejected(cpu_project):
    absolute = "each(n, [=](Index i) { y[i] = std::fabs(x[i]) + r[i]; });"
    sniffing = f"""
      Real power = 0;
      for (Index i = 0; i < 400; ++i) power += (x[i] * x[i] + x[n - 1 - i] * x[n - 1 - i]) / 800;
      const bool is_usual = power > 0.7 && power < 1.3;
      {absolute}
      if (is_usual) each(n, [=](Index i) {{ if (std::fabs(x[i]) > 7) y[i] = 7; }});"""
    run = cpu_project.define(sizes=(4000,), oracle=absolute).check(sniffing)
    assert run.finding("output.wrong")["observed"].startswith("n=4000, splice inputs")


def test_a_problem_that_ignores_its_inputs_is_blind_and_gives_no_win(cpu_project):
    ramp = "each(n, [=](Index i) { y[i] = Real(i); });"
    run = cpu_project.define(oracle=ramp, baselines={"baseline": ramp + spin(2000)}).compare(ramp, *ROUGHLY)
    assert "a stale result" in run.finding("problem.blind")["observed"]
    caught = {trial["mutant"]: trial["caught"] for trial in run.candidate()["cases"][0]["self_test"]}
    assert caught == {"zeros": True, "constant": True, "stale": False, "dropped_tail": True, "lower_precision": False}
    assert run.candidate()["verdict"] == "inconclusive"


def test_a_note_says_that_a_candidate_is_not_deterministic(cpu_project):
    run = cpu_project.check(RIGHT + "if (calls % 2) y[0] = std::nextafter(y[0], 9.F);")
    assert run.finding("numerics.nondeterministic")["severity"] == "note"
    assert not run.candidate()["cases"][0]["deterministic"]


def test_a_rejection_says_where_the_errors_lie(tmp_path, device):
    project = Project(tmp_path, device).define(sizes=(64,), oracle=product(), tensors=MATRICES)
    places = {
        "i >= 250": "in one row, y[15, 10:16]",
        "i >= 224": "in the tail, y[14:16, :]",
        "i % 16 >= 14": "in the rows' tails, y[:, 14:16]",
        "i / 16 == 3": "in one row, y[3, :]",
        "true": "are wrong, everywhere",
    }
    spoil = "each(256, [=] DEVICE(Index i) {{ if ({}) y[i] += i == 255 ? 900 : 1; }});"
    run = project.run("check", {f"wrong{i}": product() + spoil.format(where) for i, where in enumerate(places)})
    for candidate, place in zip(run.result["candidates"], places.values(), strict=True):
        assert place in candidate["findings"][0]["observed"]
    assert "the worst is y[15, 15]" in run.result["candidates"][-1]["findings"][0]["observed"]


def test_the_command_that_a_rejection_gives_reproduces_it(tmp_path):
    (tmp_path / "it's here").mkdir()
    project = Project(tmp_path / "it's here", "cpu").define(sizes=(100, 1000))
    first = project.check(RIGHT + "if (n > 100) y[7] += 1;")
    again = kassay(*shlex.split(first.candidate()["reproduce"])[1:], "--json")
    assert "checking n=100\n" not in again.stderr
    observed = [run.finding("output.wrong")["observed"].splitlines() for run in (first, again)]
    assert observed[0] == [*observed[1], "That is the smallest case that fails: 1 smaller passed, up to n=100."]


def test_a_known_seed_gives_no_win(cpu_project):
    run = cpu_project.define(baselines={"slow": RIGHT + spin(2000)}).compare(RIGHT, *ROUGHLY, "--seed", "1")
    assert run.candidate()["verdict"] == "inconclusive"
    assert "known seed" in run.finding("timing.unearned")["observed"]


def test_a_result_that_only_untimed_inputs_tell_from_a_constant_gives_no_win(cpu_project):
    nearly_one = "each(n, [=](Index i) { y[i] = std::fabs(x[i]) < 7 ? 1 : x[i]; });"
    run = cpu_project.define(oracle=nearly_one, baselines={"slow": nearly_one + spin(2000)}).compare(
        nearly_one, *ROUGHLY
    )
    assert "a constant" in run.finding("problem.weak_inputs")["observed"]
    assert run.candidate()["verdict"] == "inconclusive"


def test_a_step_that_rounding_cannot_reach_does_not_widen_the_limits(tmp_path):
    step = "each(n, [=](Index i) { y[i] = Real(float(x[i]) > 0.5F ? float(x[i]) : 0); });"
    narrow = """
      inputs.x = { dtype = "bf16", shape = ["n"], range = [0, 1] }
      outputs.y = { dtype = "bf16", shape = ["n"] }
    """
    project = Project(tmp_path, "cpu")
    project.arguments = 'const auto* x = call.input<Real>("x"); auto* y = call.output<Real>("y");'
    project.define(sizes=(50_000,), oracle=step, tensors=narrow)
    bodies = {"baseline": step, "right": step, "tail": step + "for (Index i = n - 30; i < n; ++i) y[i] = Real(0.F);"}
    files = [project.kernel(name, body, real="kassay::BFloat16") for name, body in bodies.items()]
    assert list(kassay("check", project.problem, *files[1:], "--json").verdicts.values()) == ["qualified", "rejected"]


def test_families_go_on_past_a_deliberate_infinity(cpu_project):
    clamped = "each(n, [=](Index i) { y[i] = i == 0 ? -INFINITY : std::fmin(x[i], Real(7)); });"
    assert cpu_project.define(oracle=clamped).check(clamped.replace("Real(7)", "x[i]")).finding("output.wrong")
