"""Usage, exit codes, the report and the record."""

import json
import statistics
from collections import defaultdict
from pathlib import Path

import pytest
from project import RIGHT, spin
from running import QUICK, kassay


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cache", "warm"], "--cache takes cold|hot|rotating, not 'warm'"),
        (["--margin", "0.5"], "a percentage with its sign"),
        (["--budget", "soon"], "such as 500ms"),
        (["--device", "cuda:x"], "auto, cpu or cuda:N"),
        (["--baselines", "basline.cpp"], "did you mean 'baseline.cpp'?"),
        (["--frobnicate"], "--frobnicate"),
        (["missing.cpp"], "missing.cpp: no such candidate file"),
        (["problem.toml"], "is a .cu, .cpp or .so file"),
        (["--out", "."], "never replaces"),
        (["--out", "problem.toml/record"], "cannot be written"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(cpu_project, options, message):
    run = kassay("compare", "problem.toml", "baseline.cpp", *options)
    assert (run.code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_mistyped_command_gets_a_suggestion():
    run = kassay("compair")
    assert run.code == 2
    assert "did you mean 'compare'?" in run.stderr


def test_a_bad_problem_exits_2_with_file_and_line(cpu_project):
    cpu_project.problem.write_text(cpu_project.problem.read_text().replace("float32", "flaot32", 1))
    run = kassay("compare", "problem.toml", "baseline.cpp", "--json")
    assert run.code == 2
    assert "problem.toml:6: unknown dtype 'flaot32'; did you mean 'float32'?" in run.stderr
    assert run.result["error"] in run.stderr


def test_a_case_larger_than_the_device_exits_2_before_anything_is_compiled(project):
    run = project.define(sizes=(10, 2**40), oracle="does not compile").check(RIGHT)
    assert run.code == 2
    assert "problem.toml:3: case n=1099511627776 needs" in run.stderr
    assert "compiling" not in run.stderr


@pytest.mark.parametrize(("oracle", "message"), [("oops", "does not compile"), ("abort();", "SIGABRT")])
def test_a_broken_oracle_is_a_bad_problem(cpu_project, oracle, message):
    run = cpu_project.define(oracle=oracle, baselines={"baseline": RIGHT}).check(RIGHT)
    assert run.code == 2
    assert "oracle.cpp" in run.stderr
    assert message in run.stderr


def test_asking_for_a_gpu_that_is_not_there_is_a_device_failure(gpu_project, why_no_gpu):
    if not why_no_gpu:
        pytest.skip("needs a machine without a GPU")
    assert gpu_project.check(RIGHT).code == 3


def test_the_report_opens_with_the_verdict_and_ends_with_its_conditions(cpu_project):
    cpu_project.define(baselines={"baseline": RIGHT + spin(500)})
    run = kassay(
        "compare", "problem.toml", cpu_project.kernel("mine", RIGHT), "--budget", "300ms", "--out", "my record"
    )
    assert run.stdout.startswith("mine.cpp: FASTER, ")
    assert "cold cache" in run.stdout
    assert "timing n=1000" in run.stderr
    assert Path("my record/report.txt").read_text() == run.stdout


def test_the_speedup_follows_from_the_records_raw_samples(cpu_project):
    run = cpu_project.compare(RIGHT)
    assert json.loads((Path(run.result["record"]) / "result.json").read_text()) == run.result
    rounds = defaultdict(lambda: defaultdict(float))
    for row in run.samples():
        if row["phase"] == "timed" and row["sentinel"] != "repeated":
            rounds[row["round"]][row["role"]] += float(row["time_ns"])
    ratios = [times["baseline"] / times["candidate"] for times in rounds.values()]
    assert run.result["schema"] == 1
    assert len(ratios) == 15
    assert run.candidate()["speedup"] == pytest.approx(
        {"estimate": statistics.median(ratios), "low": min(ratios), "high": max(ratios)}
    )


def test_a_candidates_text_stays_text(cpu_project):
    shouting = cpu_project.kernel("=loud\x1b[2J", r'puts("\x1b[31m\xff"); abort();')
    formula = cpu_project.kernel("=1+1,x", RIGHT)
    run = kassay("compare", "problem.toml", shouting, formula, *QUICK, "--out", "record")
    assert "\x1b" not in run.stdout + run.stderr
    assert "=loud\\x1b[2J.cpp: REJECTED" in run.stdout
    assert json.loads(Path("record/result.json").read_text())["candidates"][0]["name"] == "=loud\x1b[2J.cpp"
    assert ',"\'=1+1,x.cpp",' in Path("record/samples.csv").read_text()
