"""A run beside the machine's ceilings, clocks and neighbours; and the two commands that look at the machine."""

import json
import os
import subprocess
import sys

from project import RIGHT, spin
from running import KASSAY, QUICK, kassay


def test_ceilings_are_kept_and_a_time_under_their_floor_gets_a_warning(cpu_project, monkeypatch, tmp_path):
    monkeypatch.setenv("KASSAY_CACHE_DIR", str(tmp_path / "cache"))
    cpu_project.declare('flops = "1000 * n"')
    run = cpu_project.compare(RIGHT)
    measured = run.result["ceilings"]
    assert set(measured["flops_per_s"]) == {"fp64", "fp32"}
    assert measured["bandwidths"][-1]["footprint_bytes"] > 2 * run.result["device"]["cache_bytes"]

    (file,) = (tmp_path / "cache" / "ceilings").iterdir()
    slow = {"arithmetic": [{"precision": "fp32", "flops_per_s": 1e6}], "were_disturbed": False}
    file.write_text(json.dumps(json.loads(file.read_text()) | slow))
    run = cpu_project.compare(RIGHT)
    case = run.candidate()["cases"][0]
    assert (case["ceiling"]["bound"], case["ceiling"]["floor_us"]) == ("arithmetic", 1e6)
    assert run.code == 0
    assert "1e+06 flops take 1" in run.finding("timing.below_floor")["observed"]

    file.write_text('{"bandw')
    assert set(cpu_project.compare(RIGHT).result["ceilings"]["flops_per_s"]) == {"fp64", "fp32"}


def test_a_busy_neighbour_is_reported_and_some_of_the_rounds_that_it_disturbs_are_repeated(cpu_project):
    on_one_core = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
    arguments = ("compare", "problem.toml", "baseline.cpp", *QUICK, "--json")
    assert kassay(*arguments).code == 0  # so that the neighbour need not sit through the compilation
    busy = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    with subprocess.Popen([*on_one_core, sys.executable, "-c", busy]) as neighbour:
        try:
            run = kassay(*arguments, program=(*on_one_core, KASSAY))
        finally:
            neighbour.kill()
    assert run.finding("machine.neighbour")
    case = run.candidate()["cases"][0]
    assert 0 < case["repeated_rounds"] < case["rounds"] == 15
    rounds = {row["round"]: row["sentinel"] for row in run.samples() if row["phase"] == "timed"}
    assert list(rounds.values()).count("repeated") == case["repeated_rounds"] == len(rounds) - 15
    assert kassay("verify", run.result["record"]).code == 0


def test_sustained_shows_what_a_long_run_of_calls_costs_and_burst_hides(cpu_project):
    # It stands for a chip that throttles in a long run of calls, which it knows by inputs that come again and again.
    hungry = f"""
      static std::map<float, Index> met;
      static Index hot_until = 0;
      if (++met[x[0] + r[1]] > 8) hot_until = calls + 8;
      {RIGHT} if (calls <= hot_until) {spin(1500)}"""
    cpu_project.includes += "#include <map>\n"
    cpu_project.define(baselines={"baseline": RIGHT + spin(300)})
    burst, sustained = (
        cpu_project.compare(hungry, "--budget", "500ms", "--cache", "hot", "--regime", regime)
        for regime in ("burst", "sustained")
    )
    assert burst.candidate()["speedup"]["estimate"] > 1 > sustained.candidate()["speedup"]["estimate"]
    assert sustained.candidate()["cases"][0]["conditions"]["regime"] == "sustained"
    draws = [row["draw"] for row in sustained.samples() if row["role"] == "candidate"]
    assert len(draws) == len(set(draws))


def test_the_doctor_looks_at_every_topic_and_gives_advice_for_each_problem():
    run = kassay("doctor", "--device", "cpu", "--json", env=os.environ | {"KASSAY_PYTHON": "no-such-python"})
    assert run.code == 0, run
    checks = {one["topic"]: one for one in run.result["checks"]}
    topics = ["compiler", "ceilings", "timers", "eviction", "clock", "neighbours", "resolution"]
    assert all(checks[topic]["health"] != "unknown" for topic in topics)
    assert all((one["health"] == "problem") == bool(one["advice"]) for one in checks.values())
    assert checks["python"]["health"] == "problem"
    assert "no-such-python" in checks["python"]["observed"]


def test_without_a_compiler_the_doctor_says_so():
    run = kassay("doctor", "--device", "cpu", env=os.environ | {"CXX": "no-such-compiler"})
    assert run.code == 0, run
    assert "problem  compiler     the C++ compiler 'no-such-compiler' was not found" in run.stdout


def test_no_pitfall_that_is_wrong_or_the_same_code_gets_its_fake_speedup():
    run = kassay("pitfalls", "--json")
    found = {one["name"]: one for one in run.result["pitfalls"]}
    assert len(found) == 11
    rejected = {name for name, one in found.items() if one["verdict"] == "rejected"}
    assert rejected == {"removed work", "lower precision", "unjoined work"}
    assert found["removed work"]["shows"]
    assert found["cold baseline"]["speedup"]["low"] < 1.2
