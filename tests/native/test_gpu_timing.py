"""The CUDA device's timers and their fallbacks."""

import pytest
from project import RIGHT, spin
from running import QUICK

pytestmark = pytest.mark.gpu

SIDE_STREAM = """
  static cudaStream_t side;
  static cudaEvent_t fork, join;
  if (calls == 1) {
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&fork, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&join, cudaEventDisableTiming);
  }
"""
WORK_ASIDE = "each_on(side, n, [=] DEVICE(Index i) { y[i] = 2 * x[i] + r[i]; if (i == 0) spin_us(400); });"
UNJOINED = SIDE_STREAM + WORK_ASIDE
JOINED = (
    SIDE_STREAM
    + "cudaEventRecord(fork, call.stream()); cudaStreamWaitEvent(side, fork);"
    + WORK_ASIDE
    + "cudaEventRecord(join, side); cudaStreamWaitEvent(call.stream(), join);"
)
SYNCING = RIGHT + "if (cudaDeviceSynchronize() != cudaSuccess) exit(1);"


def conditions(run):
    return run.result["candidates"][0]["cases"][0]["conditions"]


def test_the_span_covers_every_stream_and_copies(gpu_project):
    copying = (
        "static char* pair; if (calls == 1) cudaMalloc(&pair, 2 << 29);"
        "cudaMemcpyAsync(pair, pair + (1 << 29), 1 << 29, cudaMemcpyDeviceToDevice, call.stream());" + RIGHT
    )
    gpu_project.define(baselines={"baseline": RIGHT + spin(50)})
    run = gpu_project.run("compare", {"unjoined": UNJOINED, "joined": JOINED, "copying": copying}, "--budget", "300ms")
    assert set(run.verdicts.values()) == {"slower"}
    assert (conditions(run)["timer"], conditions(run)["gated"]) == ("cupti", True)


def test_events_state_their_floor_and_give_an_unjoined_stream_no_credit(gpu_project):
    gpu_project.define(baselines={"baseline": RIGHT + spin(300)})
    run = gpu_project.run("compare", {"honest": RIGHT, "unjoined": UNJOINED}, "--budget", "300ms", "--timer", "events")
    assert conditions(run)["timer"] == "events"
    assert "floor of" in run.finding("timer.events", "honest.cu")["observed"]
    assert run.verdicts["honest.cu"] == "faster"
    assert run.verdicts["unjoined.cu"] in ("inconclusive", "slower")


def test_an_arm_that_synchronises_qualifies_and_ungates_all(gpu_project):
    run = gpu_project.compare(SYNCING)
    assert run.code == 0
    assert not conditions(run)["gated"]
    assert "candidate.cu" in run.finding("timer.ungated")["observed"]


@pytest.mark.parametrize("cache", ["cold", "rotating"])
def test_graphs_are_timed_whole(gpu_project, cache):
    gpu_project.define(sizes=(1000, 2000), baselines={"baseline": RIGHT + spin(100)})
    options = ("--launch", "graph", "--cache", cache, "--budget", "200ms")
    run = gpu_project.run("compare", {"quick": RIGHT, "joined": JOINED}, *options)
    assert conditions(run)["launch"] == "graph"
    assert run.verdicts == {"quick.cu": "faster", "joined.cu": "slower"}


@pytest.mark.parametrize(
    "body",
    [SYNCING, UNJOINED, "each_on(nullptr, n, [=] DEVICE(Index i) { y[i] = 2 * x[i] + r[i]; });"],
    ids=["syncing", "unjoined", "default_stream"],
)
def test_an_arm_that_cannot_be_captured_gets_a_finding_and_a_verdict(gpu_project, body):
    run = gpu_project.compare(body, *QUICK, "--launch", "graph")
    assert run.code == 0, run
    assert conditions(run)["launch"] == "plain"
    assert run.finding("launch.not_capturable")["severity"] == "warning"
