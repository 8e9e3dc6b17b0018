"""A problem's own rules, in place of the derived limits. They hold in timed calls too."""

import pytest
from project import CALLS_TO_QUALIFY, RIGHT, TENSORS
from running import QUICK

ROWS = TENSORS.replace('["n"]', '["n / 10", 10]')


def changed(statement):
    return RIGHT + f"each(n, [=] DEVICE(Index i) {{ {statement} }});"


def steps(count):
    return changed(f"for (int step = 0; step < {count}; ++step) y[i] = std::nextafter(y[i], INFINITY);")


# the tolerance, a kernel that meets it, and one that does not
RULES = {
    "atol": ("{ atol = 1e-2 }", changed("y[i] += 0.009F;"), changed("y[i] += 0.011F;")),
    "rtol": ("{ y = { RTOL = 1e-2 } }", changed("y[i] *= 1.009F;"), changed("y[i] *= 1.011F;")),
    "ulps": ("{ ulps = 4 }", steps(2), steps(9)),
    "bitwise": ("{ bitwise = true }", RIGHT, changed("if (i == 5) y[i] = std::nextafter(y[i], INFINITY);")),
    "rows": (
        '{ atol = 1e-4, quantile = "98%" }',
        changed("if (i < 20) y[i] += 5;"),
        changed("if (i % 400 == 0) y[i] += 5;"),
    ),
    "elements": (
        '{ quantile = 0.99, of = "elements" }',
        changed("if (i % 100 == 0) y[i] += 5;"),
        changed("if (i == 0) y[i] = NAN;"),
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_an_override_holds_in_every_call(project, rule):
    tolerance, within, outside = RULES[rule]
    project.define(tensors=ROWS).declare(f"tolerance = {tolerance}")
    late = f"if (calls <= {CALLS_TO_QUALIFY + 5}) {{ {within} }} else {{ {outside} }}"
    run = project.run("compare", {"within": within, "outside": outside, "late": late}, *QUICK)
    assert run.verdicts["within" + project.ending] != "rejected", run
    assert "the problem asks for" in run.finding("output.wrong", "outside" + project.ending)["observed"]
    assert "timed call" in run.finding("output.wrong", "late" + project.ending)["observed"]
    error = run.candidate("within" + project.ending)["cases"][0]["errors"][0]
    assert error["override"]
    assert error["rms_limit"] is None
    if rule == "rows":
        assert error["largest"] == pytest.approx(5, abs=1e-4)


def test_a_tolerance_that_lets_zeros_pass_gives_a_warning(cpu_project):
    run = cpu_project.declare("tolerance.atol = 1000").check(RIGHT)
    assert "from zeros, or a constant" in run.finding("problem.blind")["observed"]


def test_elements_that_a_mask_blanks_do_not_count(project):
    blank = "each(n, [=] DEVICE(Index i) { if (i >= n / 2 && i < n - 100) y[i] = 0; });"
    project.define(oracle=RIGHT + blank, baselines={"baseline": RIGHT})
    project.declare(f'dont_care = "{project.kernel("mask", blank).name}"')
    candidates = {"padding": changed("if (i == 700) y[i] = NAN;"), "data": changed("if (i == 499) y[i] = NAN;")}
    run = project.run("compare", candidates, *QUICK)
    assert [verdict == "rejected" for verdict in run.verdicts.values()] == [False, True], run


def test_a_check_of_the_problem_s_own_judges_a_random_result(cpu_project):
    noisy = "each(n, [=](Index i) {{ y[i] = x[i] + {} * Real(drand48()); }});"
    check = """
      if (y[0] == 77) abort();
      each(n, [=](Index i) { if (!(y[i] >= x[i] && y[i] <= x[i] + 1)) throw std::runtime_error("out of range"); });
    """
    cpu_project.define(baselines={"baseline": noisy.format(1)}).declare('check = "check.cpp"')
    cpu_project.kernel("check", check)
    late = noisy.format(f"(calls < {CALLS_TO_QUALIFY + 5} ? 1 : 2)")
    run = cpu_project.run("compare", {"fatal": "y[0] = 77;", "late": late, "right": noisy.format(0.5)}, *QUICK)
    assert run.verdicts["right.cpp"] != "rejected", run
    assert "out of range" in run.finding("output.wrong", "late.cpp")["observed"]
    assert "SIGABRT" in run.finding("output.wrong", "fatal.cpp")["observed"]
    assert all(trial["caught"] for trial in run.candidate("right.cpp")["cases"][0]["self_test"][:4])


def test_an_absolute_tolerance_does_not_bind_inputs_of_another_scale(cpu_project):
    assert (
        cpu_project.declare("tolerance.atol = 2e-5").check(changed("y[i] *= 1 + 1e-6F;")).candidate()["findings"] == []
    )
