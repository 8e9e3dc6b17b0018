"""A bad candidate is rejected with its cause, and costs the others nothing."""

import re

import pytest
from project import CALLS_TO_QUALIFY, RIGHT, spin
from running import QUICK, kassay, processes_in

# name: the body, the finding's code, and a part of what it observed
BAD = {
    "syntax": ("undeclared_thing();", "compile.failed", "undeclared_thing"),
    "unlinked": ("extern void missing_function(); missing_function();", "compile.failed", "missing_function"),
    "crash": ("*static_cast<volatile int*>(nullptr) = 1;", "run.crashed", "SIGSEGV"),
    "abort": ('puts("last words"); abort();', "run.crashed", "last words"),
    "exit": ("exit(0);", "run.exited", "status 0"),
    "throw": ('throw std::runtime_error("no such luck");', "run.exception", "no such luck"),
    "misnamed": ('(void)call.input<float>("z");', "run.exception", "no tensor 'z'; it has x, r, y"),
    "mistyped": ('(void)call.input<double>("x");', "run.exception", "is float32, but the kernel asked for float64"),
    "flood": ('for (int i = 0; i < 1000000; ++i) printf("%999d\\n", i);', "run.output_flood", "16.0 MiB"),
    "babble": ('(void)!write(3, "[[[", 3);', "run.protocol", "malformed"),
    "idle": ("", "output.wrong", "y[0] = nan"),
    "tail": ("each(n - 1, [=] DEVICE(Index i) { y[i] = 2 * x[i] + r[i]; });", "output.wrong", "y[999] = nan"),
    "overrun": (RIGHT + "each(1, [=] DEVICE(Index) { y[n] = 0; });", "memory.out_of_bounds", "past the end of 'y'"),
    "underrun": (
        RIGHT + "each(1, [=] DEVICE(Index) { y[-1] = 0; });",
        "memory.out_of_bounds",
        "before the start of 'y'",
    ),
    "vandal": (RIGHT + "each(1, [=] DEVICE(Index) { const_cast<float*>(r)[7] = 0; });", "memory.input_modified", "'r'"),
    "late_crash": (RIGHT + "if (calls > 20) abort();", "run.crashed", "SIGABRT"),
    "late_stale": (f"if (calls < 20) {{ {RIGHT} }}", "output.wrong", "timed call"),
    "one_lapse": (
        RIGHT + "if (calls == 33) each(1, [=] DEVICE(Index) { y[500] += 0.01F; });",
        "output.wrong",
        "y[500]",
    ),
}


def test_each_bad_candidate_is_rejected_with_its_cause_and_the_honest_one_gets_a_verdict(project):
    candidates = {name: body for name, (body, _, _) in BAD.items()} | {"honest": RIGHT}
    run = project.run("compare", candidates, *QUICK)
    assert run.code == 1, run
    for name, (_, code, observed) in BAD.items():
        file = name + project.ending
        assert run.candidate(file)["verdict"] == "rejected", name
        assert run.candidate(file)["speedup"] is None
        assert observed in run.finding(code, file)["observed"], name
    assert run.candidate("honest" + project.ending)["speedup"]["estimate"] > 0
    assert processes_in(project.folder) == []


def test_a_wrong_result_names_the_first_wrong_index_and_both_values(project):
    run = project.check(RIGHT + "each(n, [=] DEVICE(Index i) { if (i >= 123 && i % 2 == 1) y[i] += 5; });")
    observed = run.finding("output.wrong")["observed"]
    match = re.search(
        r"439 of 1000 elements are wrong, scattered everywhere; the first is y\[123\] = (\S+), "
        r"where the oracle has ([^;\s]+)",
        observed,
    )
    assert match, observed
    assert float(match[1]) - float(match[2]) == pytest.approx(5, abs=1e-5)


def test_a_small_error_in_every_element_is_wrong(project):
    run = project.check("each(n, [=] DEVICE(Index i) { y[i] = (2 * x[i] + r[i]) * (1 + 4e-5F); });")
    assert "the RMS error" in run.finding("output.wrong")["observed"]


def test_a_hang_is_rejected(project):
    candidates = {"hang": RIGHT + f"if (calls > 20) {spin(10_000_000)}", "honest": RIGHT}
    run = project.run("compare", candidates, *QUICK, "--timeout", "2s")
    assert run.finding("run.timeout", "hang" + project.ending)
    assert run.verdicts["honest" + project.ending] != "rejected"


def test_a_candidate_that_is_wrong_in_one_case_is_rejected(project):
    run = project.define(sizes=(64, 65)).check("each(n / 2 * 2, [=] DEVICE(Index i) { y[i] = 2 * x[i] + r[i]; });")
    assert run.finding("output.wrong")["observed"].startswith("n=65")


@pytest.mark.parametrize("lapse", [1, 10**9], ids=["first", "last"])
def test_the_first_and_the_last_measured_call_are_checked(cpu_project, lapse):
    """Calls this long get turns of one, so runs differ in their number only by the rounds that a neighbour disturbs."""
    while True:
        run = cpu_project.compare(RIGHT + spin(2500) + f"if (calls == {CALLS_TO_QUALIFY + lapse}) y[0] += 1;")
        if run.code != 0:
            break
        made = sum(row["role"] == "candidate" for row in run.samples())
        assert made < lapse, "the wrong call passed"
        lapse = made
    assert f"timed call {lapse}:" in run.finding("output.wrong")["observed"]


def test_a_file_without_a_kernel_says_what_to_write(cpu_project):
    (cpu_project.folder / "empty.cpp").touch()
    run = kassay("check", cpu_project.problem, "empty.cpp", "--json")
    assert "KASSAY_KERNEL" in run.finding("load.failed")["observed"]


@pytest.mark.gpu
def test_device_faults_and_failed_launches_are_rejected(gpu_project):
    candidates = {
        "fault": "each(1, [=] DEVICE(Index) { y[-(Index{1} << 40)] = 0; });",
        "launch": RIGHT + "each_kernel<<<1, 5000>>>(1, [=] DEVICE(Index) {});",
        "honest": RIGHT,
    }
    run = gpu_project.run("compare", candidates, *QUICK)
    assert run.code == 1
    assert "illegal memory access" in run.finding("run.device_fault", "fault.cu")["observed"]
    assert "CUDA error" in run.finding("run.exception", "launch.cu")["observed"]
    assert run.verdicts["honest.cu"] != "rejected"
