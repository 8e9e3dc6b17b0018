"""The in-process timers."""

import itertools

import pytest
import torch

import kassay


def work(device, times):
    x = torch.randn(1 << 16, device=device)
    return lambda: [x.sin() for _ in range(times)]


def test_it_takes_and_returns_what_tritons_does(device):
    options = {"device": device, "cache": "hot"}
    every = kassay.do_bench(work(device, 1), 1, 5, return_mode="all", **options)
    assert len(every) >= 3
    assert min(every) > 0
    median, low, high = kassay.do_bench(work(device, 1), warmup=1, rep=5, quantiles=[0.5, 0.2, 0.8], **options)
    assert low <= median <= high
    assert isinstance(kassay.do_bench(work(device, 1), quantiles=[0.5], **options), float)
    assert kassay.do_bench(work(device, 50), return_mode="min", device=device) > kassay.do_bench(
        work(device, 1), return_mode="min", device=device
    )


def test_gradients_are_cleared_before_each_call(device):
    x = torch.ones(4, device=device, requires_grad=True)
    kassay.do_bench(lambda: x.sum().backward(), 1, 1, grad_to_none=[x], device=device)
    assert x.grad.tolist() == [1, 1, 1, 1]


def test_the_paired_form_gives_a_verdict(device):
    timing = kassay.do_bench_pair(work(device, 1), work(device, 20), device=device, cache="hot", resolution=0.25)
    assert timing.verdict == "faster"
    assert timing.candidate_ms < timing.baseline_ms
    assert timing.rounds >= 15


def test_a_closures_exception_reaches_the_caller_and_the_next_run_works(device):
    counter = itertools.count()
    one = work(device, 1)
    with pytest.raises(ZeroDivisionError):
        kassay.do_bench(lambda: (one(), 1 / (5 - next(counter))), device=device)
    assert kassay.do_bench(one, device=device) > 0


@pytest.mark.parametrize(
    "options",
    [{"cache": "warm"}, {"cache": "rotating"}, {"device": "tpu"}, {"return_mode": "best"}, {"quantiles": [50]}],
)
def test_bad_options_raise(options):
    with pytest.raises(kassay.UsageError):
        kassay.do_bench(int, **({"device": "cpu"} | options))


@pytest.mark.gpu
def test_work_on_another_stream_counts_and_a_synchronising_closure_gets_a_warning():
    side, heavy = torch.cuda.Stream(), work("cuda", 50)

    def aside():
        with torch.cuda.stream(side):
            heavy()

    assert kassay.do_bench_pair(aside, work("cuda", 1), budget=0.1).verdict == "slower"
    with pytest.warns(RuntimeWarning, match="waits for the device"):
        kassay.do_bench(lambda: float(heavy()[0][0]))
