"""Verdicts on kernels whose times differ so much that any machine agrees."""

from collections import Counter, defaultdict

import pytest
from project import CALLS_TO_QUALIFY, RIGHT, spin
from running import QUICK, ROUGHLY, to_within

SHORT = RIGHT + spin(100)
MEDIUM = RIGHT + spin(400)
LONG = RIGHT + spin(1600)


def test_several_candidates_get_their_own_verdicts(project):
    project.define(sizes=(100, 200), baselines={"baseline": MEDIUM})
    candidates = {
        "short": SHORT,
        "long": LONG,
        "same": MEDIUM,
        "uneven": f"if (n == 100) {{ {SHORT} }} else {{ {LONG} }}",
    }
    run = project.run("compare", candidates, *to_within("10%"), "--margin", "30%")
    assert run.code == 0, run
    assert list(run.verdicts.values()) == ["faster", "slower", "equivalent", "mixed"]
    assert (
        run.candidate("uneven" + project.ending)["decision"]
        == f"Use it for n=100. Keep baseline{project.ending} for n=200."
    )


def test_faster_means_faster_than_every_baseline(project):
    run = project.define(baselines={"weak": LONG, "strong": SHORT}).compare(MEDIUM, *ROUGHLY)
    case = run.candidate()["cases"][0]
    assert run.candidate()["verdict"] == "slower"
    assert case["fastest_baseline"] == "strong" + project.ending
    assert case["baselines"][0]["speedup"]["low"] > 1 > case["baselines"][1]["speedup"]["high"]


def test_baselines_can_be_chosen_by_name(cpu_project):
    run = cpu_project.define(baselines={"weak": LONG, "strong": SHORT}).compare(MEDIUM, *ROUGHLY, "--baselines", "weak")
    assert run.candidate()["verdict"] == "faster"
    assert [one["name"] for one in run.result["baselines"]] == ["weak.cpp"]


def test_slow_calls_that_the_median_hides_withhold_faster(cpu_project):
    bursts = RIGHT + f"if (calls % 70 == 0) {spin(20_000)}"
    run = cpu_project.define(baselines={"baseline": SHORT}).compare(bursts, "--budget", "2s", "--cache", "hot")
    assert run.candidate()["speedup"]["low"] > 1
    assert run.candidate()["verdict"] == "inconclusive"
    assert run.finding("timing.totals_disagree")


@pytest.mark.parametrize(
    ("broken", "cause"),
    [("oops", "compile.failed"), ("", "output.wrong"), (RIGHT + "if (calls > 50) abort();", "run.crashed")],
)
@pytest.mark.parametrize("place", ["first", "second"])
def test_a_broken_baseline_is_dropped_and_never_blamed_on_the_candidate(cpu_project, broken, cause, place):
    baselines = {"broken": broken, "sound": RIGHT} if place == "first" else {"sound": RIGHT, "broken": broken}
    run = cpu_project.define(baselines=baselines).compare(RIGHT)
    assert run.code == 0, run
    assert cause in run.finding("baseline.dropped")["observed"]
    assert [one["name"] for one in run.candidate()["cases"][0]["baselines"]] == ["sound.cpp"]


def test_a_trusted_baseline_that_goes_wrong_later_is_dropped(cpu_project):
    run = cpu_project.define(baselines={"fickle": RIGHT + "if (calls > 50) y[3] = 100;", "sound": RIGHT}).compare(RIGHT)
    assert run.code == 0, run
    assert "fickle.cpp" in run.finding("baseline.dropped")["observed"]


def test_a_problem_whose_only_baseline_is_wrong_is_a_bad_problem(cpu_project):
    run = cpu_project.define(baselines={"baseline": "each(n, [=](Index i) { y[i] = x[i]; });"}).compare(RIGHT)
    assert run.code == 2
    assert "no baseline is left" in run.stderr


@pytest.mark.parametrize("cache", ["cold", "hot", "rotating"])
def test_the_record_shows_mirrored_rounds_on_fresh_inputs_that_candidates_meet_first(project, cache):
    project.define(baselines={"trusted": RIGHT, "other": RIGHT})
    run = project.run("compare", {"one": RIGHT, "two": RIGHT}, "--budget", "1ms", "--cache", cache)
    assert run.result["candidates"][0]["cases"][0]["conditions"]["cache"] == cache, run
    samples = run.samples()

    met = defaultdict(list)
    for row in samples:
        met[row["draw"]].append(row["arm"].removesuffix(project.ending))
    for arms in met.values():
        assert sorted(arms[:2]) == ["one", "two"]
        assert arms[2:] == ["trusted", "other"]

    rounds = defaultdict(Counter)
    for row in samples:
        if row["phase"] == "timed":
            rounds[row["round"]][row["turn"], row["arm"]] += 1
    orders = [tuple(arm for _, arm in turns) for turns in rounds.values()]
    assert len(orders) >= 15
    assert all(len(order) == 8 and order == order[::-1] for order in orders)
    assert len(set(orders)) > 3
    assert all(len(set(turns.values())) == 1 for turns in rounds.values())


def test_an_arm_never_sees_the_same_values_twice(cpu_project):
    remembering = """
      static float seen[100000];
      for (Index i = first_timed; i < calls; ++i) if (seen[i] == x[0] * r[1] && seen[i + 50000] == x[2]) abort();
      seen[calls] = x[0] * r[1];
      seen[calls + 50000] = x[2];
    """
    assert (
        cpu_project.compare(f"const Index first_timed = {CALLS_TO_QUALIFY + 1};" + remembering + RIGHT, *QUICK).code
        == 0
    )
