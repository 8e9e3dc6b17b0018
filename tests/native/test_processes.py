"""No process outlives a run, however the run ends."""

import json
import signal
import subprocess

import pytest
from project import CALLS_TO_QUALIFY, RIGHT, spin
from running import KASSAY, ROUGHLY, kassay, processes_in, wait_until

DAEMON = "if (calls == 1 && fork() == 0) { setsid(); if (fork() != 0) _exit(0); sleep(120); _exit(0); }"


def test_a_daemon_that_a_candidate_starts_ends_with_the_run(cpu_project):
    assert cpu_project.compare(DAEMON + RIGHT).code == 0
    assert processes_in(cpu_project.folder) == []


def start(project, file):
    command = [
        KASSAY,
        "compare",
        project.problem,
        file,
        "--device",
        project.device,
        "--resolution",
        "0%",
        "--budget",
        "100s",
    ]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("then", ["", "if (calls == 10) sleep(100);"], ids=["measuring", "hanging"])
def test_a_signal_to_the_judge_ends_every_worker(project, shared_file, stop, then):
    announce = f'if (calls == 10) (void)!write(open("{shared_file}", O_WRONLY), "started", 7);'
    with start(project, project.kernel("candidate", DAEMON + RIGHT + announce + then)) as judge:
        wait_until(shared_file.read_text)
        assert len(processes_in(project.folder)) > 3
        judge.send_signal(stop)
        code = judge.wait(timeout=60)
    if stop == signal.SIGKILL:
        wait_until(lambda: not processes_in(project.folder))
    else:
        assert code == 128 + stop
        assert processes_in(project.folder) == []
    assert not (project.folder / "kassay-records").exists()


def test_ctrl_c_keeps_the_cases_that_were_timed_and_marks_the_record_as_partial(cpu_project, shared_file):
    cpu_project.define(sizes=(100, 200), baselines={"baseline": RIGHT + spin(1000)})
    stalling = f"""static Index in_second_case = 0;
      if (n == 200 && ++in_second_case > {CALLS_TO_QUALIFY}) {{
        (void)!write(open("{shared_file}", O_WRONLY), "started", 7);
        sleep(100);
      }}"""
    command = [
        KASSAY,
        "compare",
        "problem.toml",
        cpu_project.kernel("candidate", RIGHT + stalling),
        *ROUGHLY,
        "--json",
    ]
    with subprocess.Popen([*command, "--out", "record"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as judge:
        wait_until(shared_file.read_text)
        judge.send_signal(signal.SIGINT)
        result = json.loads(judge.communicate()[0])
    assert (judge.returncode, result["partial"]) == (128 + signal.SIGINT, True)
    candidate = result["candidates"][0]
    assert candidate["verdict"] == "inconclusive"
    assert [(case["name"], case["verdict"]) for case in candidate["cases"]] == [("n=100", "faster")]
    assert kassay("verify", "record").code == 0


def test_killing_the_judge_ends_a_compiler_and_its_children(cpu_project):
    subprocess.run(["mkfifo", "never.hpp"], check=True)
    file = cpu_project.kernel("candidate", '\n#include "never.hpp"\n')
    # Opening the pipe returns once the compiler is reading it.
    with start(cpu_project, file) as judge, (cpu_project.folder / "never.hpp").open("w"):
        judge.kill()
        judge.wait()
        wait_until(lambda: not processes_in(cpu_project.folder))


def test_a_worker_is_frozen_off_its_turn(cpu_project, shared_file):
    """The candidate's thread keeps counting in a shared file, and the baseline aborts if the count moves."""
    shared = f"""
      static void* mapped = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED, open("{shared_file}", O_RDWR), 0);
      static auto* count = static_cast<volatile long*>(mapped);
    """
    shared_file.write_bytes(bytes(8))
    watching = shared + "usleep(20000); const long before = *count; usleep(2000); if (*count != before) abort();"
    busy = (
        shared
        + """
      const auto work = [](void* none) {
        for (Index end = now_ns() + 60e9; now_ns() < end;) *count = *count + 1;
        return none;
      };
      if (pthread_t thread; calls == 1) pthread_create(&thread, nullptr, work, nullptr);
      usleep(1000);
    """
    )
    run = cpu_project.define(baselines={"baseline": watching + RIGHT}).compare(busy + RIGHT)
    assert run.code == 0, run
    assert shared_file.read_bytes() != bytes(8)
