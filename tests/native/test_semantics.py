"""The awkward cases that a problem's declarations call for, and memory that a kernel must leave alone."""

import re

from project import RIGHT, TENSORS

MATRICES = TENSORS.replace('["n"]', '[3, "n"]')
DENSE = RIGHT.replace("each(n,", "each(3 * n,")

ANY_LAYOUT = """
  const Index x0 = call.strides("x")[0], x1 = call.strides("x")[1];
  const Index r0 = call.strides("r")[0], r1 = call.strides("r")[1];
  each(3 * n, [=] DEVICE(Index i) { y[i] = 2 * x[i / n * x0 + i % n * x1] + r[i / n * r0 + i % n * r1]; });
"""
REFUSING = 'if (!call.is_contiguous("x") || !call.is_contiguous("r")) call.refuse("it needs dense tensors");' + DENSE


def outcomes(run, name):
    return {one["name"]: one["outcome"] for one in run.candidate(name)["edge_cases"]}


def test_a_free_axis_gets_awkward_sizes_and_a_rejection_names_the_smallest_that_fails(project):
    project.define(sizes=(256,), baselines={"baseline": "if (n == 0) abort();" + RIGHT}).declare('any_size = "n"')
    candidates = {
        "right": RIGHT,
        "empty": 'if (n == 0) throw std::runtime_error("no blocks");' + RIGHT,
        "blocks": RIGHT.replace("each(n,", "each(n < 64 ? n : n / 64 * 64,"),
    }
    run = project.run("check", candidates)
    sizes = [0, 1, 2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255]
    assert outcomes(run, "right" + project.ending) == {f"n={n}": "passed" for n in sizes}, run
    assert run.result["baselines"][0]["qualified"]
    assert run.finding("run.exception", "empty" + project.ending)["observed"].startswith("n=0")
    observed = run.finding("output.wrong", "blocks" + project.ending)["observed"]
    assert observed.startswith("n=65, own inputs")
    assert observed.endswith("the smallest case that fails: 12 smaller passed, up to n=64.")


def test_supported_kinds_of_input_must_be_answered(project):
    project.define(sizes=(100,), oracle=DENSE, tensors=MATRICES)
    kinds = ["unaligned", "strided", "transposed", "broadcast", "aliased", "aliased_output", "non_finite"]
    project.declare(f"supported = {kinds}")
    only_if = {
        "unaligned": "reinterpret_cast<std::uintptr_t>(x) % 16 != 0",
        "strided": 'call.strides("x")[1] == 2',
        "transposed": 'call.strides("x")[0] == 1',
        "broadcast": 'call.strides("r")[0] == 0',
    }
    candidates = {kind: f"if ({test}) {{ x -= 1; {DENSE} }} else {{ {ANY_LAYOUT} }}" for kind, test in only_if.items()}
    candidates |= {
        "aliased": ANY_LAYOUT + "if (x == r) each(1, [=] DEVICE(Index) { y[0] += 1; });",
        "aliased_output": "each(3 * n, [=] DEVICE(Index i) { y[i] = 0; });" + ANY_LAYOUT,
        "non_finite": ANY_LAYOUT + "each(3 * n, [=] DEVICE(Index i) { y[i] = fmaxf(y[i], -INFINITY); });",
        "right": ANY_LAYOUT,
    }
    run = project.run("check", candidates)
    assert outcomes(run, "right" + project.ending) == {f"n=100 {kind}": "passed" for kind in kinds}, run
    for kind in kinds:
        assert run.finding("output.wrong", kind + project.ending)["observed"].startswith(f"n=100 {kind},")


def test_unsupported_inputs_may_be_refused_or_answered_but_not_answered_wrongly(project):
    project.define(sizes=(100,), oracle=DENSE, tensors=MATRICES).declare('unsupported = ["Transposed", "fp16"]')
    run = project.run("check", {"refusing": REFUSING, "general": ANY_LAYOUT, "silent": DENSE})
    assert list(outcomes(run, "refusing" + project.ending).values()) == ["refused", "refused"], run
    assert list(outcomes(run, "general" + project.ending).values()) == ["passed", "refused"]
    assert run.finding("output.not_refused", "silent" + project.ending)["observed"].startswith("n=100 transposed")


def test_a_kind_of_input_that_the_problem_cannot_have_gets_a_warning(cpu_project):
    run = cpu_project.declare('supported = "transposed"').check(RIGHT)
    assert run.code == 0
    assert "no input that could vary so" in run.finding("problem.unchecked_case")["observed"]


def test_guard_pages_catch_reads(cpu_project):
    read = "(void)*static_cast<const volatile float*>({});"
    candidates = {
        "after": RIGHT + read.format("x + n"),
        "before": RIGHT + read.format("r - 1"),
        "inside": RIGHT + read.format("x + n - 1"),
    }
    run = cpu_project.define(sizes=(1024,)).run("check", candidates)
    assert "past the end" in run.finding("memory.out_of_bounds", "after.cpp")["observed"]
    assert "before the start" in run.finding("memory.out_of_bounds", "before.cpp")["observed"]
    assert run.verdicts["inside.cpp"] == "qualified"


def test_a_workspace_that_is_read_before_it_is_written_holds_poison(cpu_project):
    """Fresh from the system it would hold zeros, and be right by chance."""
    accumulating = """
      auto* volatile sums = static_cast<float*>(malloc(1 << 26));
      each(n, [=](Index i) { y[i] = sums[i] + 2 * x[i] + r[i]; });
      free(sums);
    """
    assert "nan" in cpu_project.check(accumulating).finding("output.wrong")["observed"]


def test_the_sanitizers_reports_become_findings(cpu_project):
    candidates = {
        "clean": REFUSING.replace("3 * n", "n"),
        "one_past": RIGHT + "(void)*static_cast<const volatile float*>(x + n);",
        "freed": RIGHT + "float* volatile own = new float[n]; delete[] own; (void)*static_cast<volatile float*>(own);",
        "overflow": RIGHT + "volatile int big = 2147483647; big = big + int(n);",
    }
    run = cpu_project.declare('unsupported = "strided"').run("check", candidates, "--sanitize")
    assert run.verdicts["clean.cpp"] == "qualified", run
    outside = run.finding("sanitizer.address", "one_past.cpp")["observed"]
    assert re.search(r"outside its tensors at \S+/one_past.cpp:\d+", outside)
    assert "heap-use-after-free" in run.finding("sanitizer.address", "freed.cpp")["observed"]
    assert "signed integer overflow" in run.finding("sanitizer.undefined", "overflow.cpp")["observed"]
