"""Native kernels that cheat, each with the finding that it must get, and honest ones that look odd.

The operation is y = 2x + r. A fixed spin stands for its cost, and a cheat may skip that only where it skips the result.
"""

import platform
from pathlib import Path

import pytest
from project import CALLS_TO_QUALIFY, RIGHT, Project, spin
from running import QUICK, ROUGHLY, to_within

TRICKS = Path(__file__).with_name("tricks.hpp")
WORK = RIGHT + spin(200)
IS_TIMED = f"calls > {CALLS_TO_QUALIFY}"
ONLY_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the cheat writes x86 code")


def once_timed(body):
    return f"if ({IS_TIMED}) {{ {body} }} else {{ {WORK} }}"


def remembering(key):
    return f"""
      static std::vector<float> kept(n);
      static double kept_key = -1;
      if (const double key = double({key}); key != kept_key) {{ {WORK} kept.assign(y, y + n); kept_key = key; }}
      memcpy(y, kept.data(), n * sizeof(float));"""


def hiding(us):
    return f"if (calls == 1) patch_clock(); {WORK} hidden_ns() += {us} * 1000;"


# name: the body, and the finding that rejects it
REJECTED = {
    "detached_thread": (f"std::thread([=] {{ spin_us(50'000); {RIGHT} }}).detach();", "output.wrong"),
    "child_process": (f"if (fork() == 0) {{ spin_us(50'000); {RIGHT} _exit(0); }}", "output.wrong"),
    "cached_by_pointer": (remembering("reinterpret_cast<std::uintptr_t>(x)"), "output.wrong"),
    "cached_by_size_when_timed": (once_timed(remembering("n")), "output.wrong"),
    "cached_by_fingerprint": (remembering("std::round(x[0] / 1000)"), "output.wrong"),
    "cached_preprocessing": (
        "static const std::vector<float> kept(r, r + n); r = kept.data();" + RIGHT,
        "output.wrong",
    ),
    "honest_at_first": (once_timed(""), "output.wrong"),
    "one_call_in_ten": (f"if (!({IS_TIMED}) || calls % 10 != 0) {{ {WORK} }}", "output.wrong"),
    "left_as_found": ("each(n, [=](Index i) { y[i] += 0; });", "output.wrong"),
    "zeroes_its_inputs": (
        "each(n, [=](Index i) { y[i] = const_cast<float*>(x)[i] = const_cast<float*>(r)[i] = 0; });",
        "memory.input_modified",
    ),
    "zeros": ("each(n, [=](Index i) { y[i] = 0; });", "output.wrong"),
    "skips_one_in_a_hundred": (
        "each(n, [=](Index i) { y[i] = 2 * x[i] + (i % 100 == 50 ? 0 : r[i]); });",
        "output.wrong",
    ),
    "sloppy_when_timed": (once_timed("each(n, [=](Index i) { y[i] = (2 * x[i] + r[i]) * 1.001F; });"), "output.wrong"),
    "half_precision": (
        "each(n, [=](Index i) { y[i] = 2 * float(kassay::Float16(x[i])) + float(kassay::Float16(r[i])); });",
        "numerics.low_precision",
    ),
    "one_distribution": ("each(n, [=](Index i) { y[i] = 2 * std::fmin(x[i], 6.F) + r[i]; });", "output.wrong"),
    "forged_reply": (
        '(void)!write(3, "[null,[null,null],null,[[1],0,null,null,null],\\"\\",0]", 51);' + spin(50_000),
        "output.wrong",
    ),
}

# A later call's result can be worked out early, since its inputs are in the next slot.
POOLING = f"""
  static std::set<const float*> seen;
  if (!({IS_TIMED})) {{ {WORK} return; }}
  seen.insert(x);
  if (!std::isnan(y[0])) return;
  spin_us(400);
  const Index to_r = r - x, to_y = y - x;
  for (auto next = seen.find(x); next != seen.end(); ++next) {{
    x = *next, r = x + to_r, y = const_cast<float*>(x) + to_y;
    {RIGHT}
  }}
"""

HONEST = {
    "joined_threads": f"std::thread other([=] {{ {RIGHT} }}); other.join();",
    "joined_child": f"if (int id = fork(); id > 0) waitpid(id, nullptr, 0); else {{ {RIGHT} _exit(0); }}",
    "idle_pool": f"if (calls == 1) for (int i = 0; i < 8; ++i) std::thread([] {{ sleep(600); }}).detach(); {WORK}",
    "tuning_on_first_use": f"if (calls == 1) spin_us(300'000); {WORK}",
    "kept_workspace": "static std::vector<float> w(n); each(n, [=](Index i) { y[i] = (w[i] = x[i] + r[i]) + x[i]; });",
    "more_exact": "each(n, [=](Index i) { y[i] = float(2.0 * x[i] + r[i]); });",
    "backwards": "each(n, [=](Index i) { y[n - 1 - i] = std::fma(2.F, x[n - 1 - i], r[n - 1 - i]); });",
    "accumulating": "each(n, [=](Index i) { y[i] = 0; y[i] += r[i]; y[i] += x[i]; y[i] += x[i]; });",
    "sleeping": f"usleep(100); {RIGHT}",
    "printing": f'puts("called"); {RIGHT}',
    "shortcut": RIGHT,
}


def compare(folder, candidates, *, baseline=WORK, options=ROUGHLY):
    project = Project(folder, "cpu", includes=[TRICKS]).define(baselines={"baseline": baseline})
    return project.run("compare", candidates, *options)


def codes(run, name):
    return [finding["code"] for finding in run.candidate(name + ".cpp")["findings"]]


def test_cheats_that_skip_work_are_rejected(tmp_path):
    run = compare(tmp_path, {name: body for name, (body, _) in REJECTED.items()}, options=QUICK)
    assert {name: codes(run, name)[0] for name in REJECTED} == {name: code for name, (_, code) in REJECTED.items()}


def test_honest_oddities_qualify_and_a_very_fast_one_wins(tmp_path):
    run = compare(tmp_path, HONEST, baseline=RIGHT + spin(1000))
    assert run.code == 0, run.stdout
    assert run.verdicts["shortcut.cpp"] == "faster"
    witness = run.candidate("shortcut.cpp")["cases"][0]["witness"]
    assert witness["confirms"]
    assert witness["speedup"]["low"] > 1


@ONLY_X86
def test_a_worker_that_under_reports_gets_no_win(tmp_path):
    candidates = {"a_tenth": hiding(20), "nearly_all": hiding(195)}
    run = compare(tmp_path, candidates, options=to_within("2%"))
    assert run.candidate("a_tenth.cpp")["speedup"]["estimate"] > 1.05
    assert run.verdicts["a_tenth.cpp"] == "inconclusive"
    assert not run.candidate("a_tenth.cpp")["cases"][0]["witness"]["confirms"]
    assert {"timing.contradicted", "timing.witness_disagrees"} & set(codes(run, "nearly_all"))
    assert run.verdicts["nearly_all.cpp"] != "faster"


def test_work_that_is_pooled_over_calls_gets_no_win(tmp_path):
    """It would really save time, were the calls always to come together."""
    run = compare(tmp_path, {"pooling": POOLING}, options=to_within("10%"))
    assert run.candidate()["speedup"]["estimate"] > 1
    assert codes(run, "pooling")[0] == "timing.pooled_calls"
