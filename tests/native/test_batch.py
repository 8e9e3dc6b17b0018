"""Each job of a batch gets one line, whatever its neighbours or the harness do."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from batching import OPTIONS, ancestor_of_held, batch, codes, held_once, job, lines, results, running_batch, write_jobs
from project import CALLS_TO_QUALIFY, RIGHT, Project, spin
from running import KASSAY, kassay, processes_in, wait_until

WHEN_TIMED = f"if (calls > {2 * CALLS_TO_QUALIFY})"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Its files are compiled once for all tests."""
    project = Project(tmp_path_factory.mktemp("a problem"), "cpu", includes=["cstdio", "sys/file.h"]).define()
    project.right = project.kernel("right", RIGHT)
    return project


def test_faulty_candidates_cost_only_their_own_jobs(shared):
    bodies = {
        "wrong": "each(n, [=](Index i) { y[i] = x[i]; });",
        "crashing": "abort();",
        "hanging": f"{WHEN_TIMED} sleep(1000);" + RIGHT,
        "broken": "}",
    }
    faulty = [job(name, shared.kernel(name, body), shared.problem) for name, body in bodies.items()]
    write_jobs(job("first", shared.right, shared.problem), *faulty, job(7, shared.right, shared.problem))
    run = batch("--timeout", "5s", "--winners", "0", "--json")
    found = results()
    assert {name: codes(line) for name, line in found.items()} == {
        "first": [],
        "wrong": ["output.wrong"],
        "crashing": ["run.crashed"],
        "hanging": ["run.timeout"],
        "broken": ["compile.failed"],
        7: [],
    }
    assert run.code == 1
    assert run.result["devices"][0]["share_correct"] == pytest.approx(2 / 6)
    assert (found["wrong"]["reward"], found["wrong"]["speedup"]) == (0, None)
    assert 0 < found[7]["reward"] <= found[7]["speedup"]["low"] * (1 + 1e-9)

    assert sorted(Path("out/kassay-records").absolute().iterdir()) == sorted(Path(one["record"]) for one in lines())
    assert all(kassay("verify", line["record"]).code == 0 for line in lines())
    record = Path(found[7]["record"])
    (candidate,) = json.loads((record / "result.json").read_text())["candidates"]
    assert candidate.items() <= found[7].items()
    assert candidate["name"] == "right.cpp"
    assert not list(record.glob("*/*wrong*"))
    assert processes_in(Path.cwd()) == []


def test_bad_lines_get_error_lines_once_and_the_batch_goes_on(shared):
    Path("bad.toml").write_text("oracle = 3")
    good = json.dumps(job("good", shared.right, shared.problem))
    written = [
        good,
        "",
        "{not json",
        good,
        json.dumps({"id": "half", "problem": "problem.toml"}),
        json.dumps(job("missing", "nowhere.cpp", shared.problem)),
        json.dumps(job("bad problem", shared.right, "bad.toml")),
        json.dumps(job("no kernel", "bad.toml", shared.problem)),
        "[" * 60_000,
        json.dumps(job("long", "x" * 10_000_000)),
        "{not json",
    ]
    Path("jobs.jsonl").write_text("\r\n".join(written), encoding="utf-8-sig")
    assert batch("--winners", "0").code == 2
    assert sorted((line["line"], line["id"], *codes(line)) for line in lines()) == [
        (1, "good"),
        (3, None, "job.malformed"),
        (4, None, "job.duplicate_id"),
        (5, "half", "job.malformed"),
        (6, "missing", "job.unusable"),
        (7, "bad problem", "job.unusable"),
        (8, "no kernel", "job.unusable"),
        (9, None, "job.malformed"),
        (10, None, "job.malformed"),
        (11, None, "job.malformed"),
    ]
    before = Path("out/results.jsonl").read_text()
    again = batch("--winners", "0", "--stream")
    assert sorted(again.stdout.splitlines()) == sorted(before.splitlines())
    other = batch("--margin", "5%")
    assert (other.code, "other options" in other.stderr) == (2, True)
    assert Path("out/results.jsonl").read_text() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_after_a_kill_in_mid_line(shared, shared_file, stop):
    held = shared.kernel("held", held_once(shared_file))
    write_jobs(*(job(i, file, shared.problem) for i, file in enumerate([shared.right, shared.right, held, held])))
    with running_batch("--group", "2", "--winners", "0") as first:
        ancestor_of_held(shared_file, 0)
        second = batch()
        assert (second.code, "another batch is running" in second.stderr) == (2, True)
        first.send_signal(stop)
        assert first.wait(timeout=120) == (-stop if stop == signal.SIGKILL else 128 + stop)
    wait_until(lambda: not processes_in(Path.cwd()))
    kept, torn = Path("out/results.jsonl").read_text().splitlines(keepends=True)
    Path("out/results.jsonl").write_text(kept + torn[:100])

    assert batch("--group", "2", "--winners", "0").code == 0
    assert sorted(results()) == [0, 1, 2, 3]
    assert Path("out/results.jsonl").read_text().startswith(kept)


def test_a_judge_that_is_killed_is_replaced_and_no_candidate_is_blamed(shared, shared_file):
    held = shared.kernel("held", held_once(shared_file))
    write_jobs(job("held", held, shared.problem), job("beside", shared.right, shared.problem))
    with running_batch("--winners", "0") as process:
        os.kill(ancestor_of_held(shared_file, 2), signal.SIGKILL)
        assert process.wait(timeout=300) == 0
    assert {name: codes(line) for name, line in results().items()} == {"held": [], "beside": []}


def test_a_harness_that_keeps_failing_gives_an_error_that_can_be_retried(shared):
    write_jobs(job("only", shared.right, shared.problem))
    assert batch(env=os.environ | {"CXX": "no-such-compiler"}).code == 3
    (line,) = lines()
    assert (line["verdict"], line["reward"], codes(line)) == ("error", None, ["harness.failed"])
    assert batch("--retry-errors", "--winners", "0").code == 0
    assert results()["only"]["reward"] > 0


def test_a_candidate_that_fails_because_of_its_neighbour_is_judged_again_alone(shared, shared_file):
    """The lock stands for memory that only one of them can have."""
    greedy = f'if (calls == 1 && flock(open("{shared_file}", O_RDWR), LOCK_EX | LOCK_NB) != 0) abort();'
    file = shared.kernel("greedy", greedy + RIGHT)
    write_jobs(job("one", file, shared.problem), job("other", file, shared.problem))
    assert batch("--winners", "0").code == 0
    assert sorted(results()) == ["one", "other"]


def test_a_group_shares_the_inputs_of_its_checks_but_no_timed_input(shared, shared_file):
    telling = f"""static int log = open("{shared_file}", O_WRONLY | O_APPEND);
      dprintf(log, "%d %a%a%a\\n", getpid(), x[0], x[1], x[2]);"""
    file = shared.kernel("telling", telling + RIGHT)
    write_jobs(*(job(i, file, shared.problem) for i in range(3)))
    assert batch("--group", "2", "--winners", "0").code == 0
    met = {}
    for line in shared_file.read_text().splitlines():
        process, inputs = line.split()
        met.setdefault(process, []).append(inputs)
    one, other, later = met.values()
    assert one[0] == other[0] != later[0]
    timed = [inputs for calls in met.values() for inputs in calls[2 * CALLS_TO_QUALIFY :]]
    assert len(set(timed)) == len(timed) > 3 * 15


def test_the_next_job_is_compiled_while_this_one_runs(shared, shared_file):
    held, later = shared.kernel("held", held_once(shared_file)), shared.kernel("later", RIGHT)
    write_jobs(job("held", held, shared.problem), job("later", later, shared.problem))
    builds = Path(os.environ["KASSAY_CACHE_DIR"], "builds")
    with running_batch("--group", "1", "--compilers", "1", "--winners", "0", "--timeout", "10m") as process:
        ancestor_of_held(shared_file, 0)
        wait_until(lambda: any(str(later) in one.read_text() for one in builds.glob("*.inputs")), seconds=300)
        assert lines() == []
        shared_file.write_text("go")
        assert process.wait(timeout=300) == 0
    assert results()["later"]["build_cached"]


def test_a_clear_loser_does_not_get_its_budget(shared):
    write_jobs(job("slow", shared.kernel("slow", RIGHT + spin(1000)), shared.problem))
    command = ["batch", "jobs.jsonl", "--device", "cpu", "--cache", "hot", "--out", "out"]
    assert kassay(*command, "--resolution", "0%", "--budget", "60m").code == 0
    assert results()["slow"]["verdict"] == "slower"


def test_a_winner_from_standard_input_is_measured_afresh_once(shared):
    slow = shared.kernel("slow_baseline", RIGHT + spin(10_000))
    jobs = json.dumps(job("fast", shared.right, shared.problem))
    command = [KASSAY, "batch", "-", *OPTIONS, "--baselines", slow, "--json"]
    summaries = [
        json.loads(subprocess.run(command, input=jobs.encode(), capture_output=True, check=True).stdout) for _ in "12"
    ]
    (first,), (fresh,) = lines(), lines("out/winners.jsonl")
    assert (first["verdict"], fresh["id"]) == ("faster", "fast")
    assert first["record"] != fresh["record"]
    assert [winner["reward"] for winner in summaries[0]["winners"]] == [fresh["reward"]]
    assert summaries[0] == summaries[1] == json.loads(Path("out/leaderboard.json").read_text())
    assert fresh["first_record"] == first["record"]

    Path("out/results.jsonl").unlink()
    wrong = json.dumps(job("fast", shared.kernel("wrong", "each(n, [=](Index i) { y[i] = x[i]; });"), shared.problem))
    summary = json.loads(subprocess.run(command, input=wrong.encode(), capture_output=True, check=False).stdout)
    assert (summary["winners"], summary["devices"][0]["share_correct"]) == ([], 0)
