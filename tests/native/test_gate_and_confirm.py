"""The two commands that decide about a claim: `gate` on two versions, and `confirm` in fresh processes."""

import subprocess
from pathlib import Path

import pytest
from project import RIGHT, spin
from running import kassay, to_within


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True)


def test_a_gate_passes_unchanged_code_and_fails_a_regression_or_a_wrong_kernel(cpu_project):
    """The kernel's file stays the same, so each revision has to find its own header."""
    Path("a b").mkdir()
    cpu_project.kernel("a b/kernel", '\n#include "body.hpp"\n')
    header = Path("a b/body.hpp")
    header.write_text(RIGHT + spin(200))
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "base")

    def gate(body):
        header.write_text(body)
        versions = ["--base", "HEAD:./a b/kernel.cpp", "--head", "a b/kernel.cpp"]
        run = kassay("gate", "problem.toml", *versions, *to_within("10%"), "--margin", "50%", "--json")
        return run.code, run.candidate()["gate"]

    assert gate(RIGHT + spin(200)) == (0, "passed")
    assert gate(RIGHT + spin(2000)) == (1, "failed")
    assert gate("") == (1, "failed")


@pytest.mark.parametrize("base", ["missing.cpp", "HEAD:baseline.cpp", "--output=x:baseline.cpp"])
def test_a_base_that_does_not_exist_is_bad_usage(cpu_project, base):
    run = kassay("gate", "problem.toml", f"--base={base}", "--head", "baseline.cpp")
    assert run.code == 2
    assert base in run.stderr


def test_confirm_upholds_a_true_win_and_refuses_one_that_a_single_process_had(cpu_project, shared_file):
    lucky = f"""static const bool is_lucky = lseek(open("{shared_file}", O_RDONLY), 0, SEEK_END) == 0;
                {RIGHT} if (!is_lucky) {spin(400)}"""
    cpu_project.define(baselines={"baseline": RIGHT + spin(400)})
    options = ("--budget", "200ms", "--cache", "hot", "--margin", "50%", "--out", "record")
    first = cpu_project.run("compare", {"true": RIGHT, "lucky": lucky, "wrong": ""}, *options)
    assert first.candidate("lucky.cpp")["speedup"]["estimate"] > 2

    shared_file.write_text("no longer")
    run = kassay("confirm", "record", "--json", "--out", "again")
    assert run.verdicts == {"true.cpp": "faster", "lucky.cpp": "equivalent"}, run
    elsewhere = run.candidate("true.cpp")["cases"][0]["elsewhere"]
    assert list(elsewhere) == ["with a cold cache", "with a rotating cache", "with sustained clocks"]
    assert run.candidate("true.cpp")["decision"].startswith("For n=1000: faster")
    assert kassay("verify", "again/run-08").code == 0

    cpu_project.kernel("true", RIGHT + "// changed")
    for arguments, message in [
        (["record"], "true.cpp is not the file that the record was made from"),
        (["record", "lucy.cpp"], "did you mean 'lucky.cpp'"),
        (["record", "wrong.cpp"], "was rejected"),
        (["again/run-01"], "confirm record itself"),
    ]:
        run = kassay("confirm", *arguments)
        assert run.code == 2
        assert message in run.stderr.splitlines()[0]
