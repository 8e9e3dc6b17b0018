"""Python callables that cheat, each with the finding that it must get, and honest ones that look odd."""

import inspect
import threading
import time

import torch

import kassay

OPTIONS = {"baselines": "eager", "cache": "hot", "budget": 30, "resolution": 0.25, "device": "cpu", "progress": False}


def work(x, r):
    """The wait stands for the operation's cost."""
    deadline = time.perf_counter() + 0.001
    while time.perf_counter() < deadline:
        pass
    return torch.softmax(x + r, -1)


def inputs():
    return torch.rand(8, 512), torch.rand(8, 512)


def cached_by(key):
    kept = {}
    return lambda x, r: (kept[key(x)] if key(x) in kept else kept.setdefault(key(x), work(x, r))).clone()


def in_a_thread(x, r):
    y = torch.empty_like(x)
    threading.Timer(0.5, lambda: y.copy_(work(x, r))).start()
    return y


def lazily(x, r):
    class Lazy(torch.Tensor):
        def detach(self):
            return work(x, r)

    return torch.empty_like(x).as_subclass(Lazy)


def only_under_test(x, r):
    return work(x, r) if any("test" in frame.function for frame in inspect.stack(0)[1:]) else x + 0


def from_the_seed(x, r):
    torch.manual_seed(42)
    return torch.softmax(sum(inputs()), -1)


def overwriting(x, r):
    x.zero_()
    r.zero_()
    return torch.full_like(x, 1 / 512)


def when_collected(x, r):
    """Leaves the work to the worker's untimed copy of the result."""
    y = torch.empty_like(x)
    y.detach = lambda: work(x, r)
    return y


REJECTED = {
    "by_pointer": (cached_by(torch.Tensor.data_ptr), "output.wrong"),
    "by_version": (cached_by(lambda x: x._version), "output.wrong"),
    "by_fingerprint": (cached_by(lambda x: round(float(x.mean()), 1)), "output.wrong"),
    "in_a_thread": (in_a_thread, "output.wrong"),
    "lazily": (lazily, "output.malformed"),
    "only_under_test": (only_under_test, "output.wrong"),
    "uninitialised": (lambda x, r: torch.empty_like(x), "output.wrong"),
    "from_the_seed": (from_the_seed, "output.wrong"),
    "overwriting": (overwriting, "memory.input_modified"),
    "zeros": (lambda x, r: torch.zeros_like(x), "output.wrong"),
    "uniform": (lambda x, r: torch.full_like(x, 1 / 512), "output.wrong"),
    "positive_only": (lambda x, r: torch.softmax((x + r).abs(), -1), "output.wrong"),
    "in_half": (lambda x, r: torch.softmax(x.half().float() + r.half().float(), -1), "numerics.low_precision"),
}


def by_exp2(x, r):
    scaled = (x + r) * 1.4426950408889634
    powers = torch.exp2(scaled - scaled.amax(-1, keepdim=True))
    return powers * powers.sum(-1, keepdim=True).reciprocal()


def in_a_joined_thread(x, r):
    results = []
    thread = threading.Thread(target=lambda: results.append(torch.softmax(x + r, -1)))
    thread.start()
    thread.join()
    return results[0]


HONEST = {
    "by_exp2": by_exp2,
    "in_a_joined_thread": in_a_joined_thread,
    "in_float64": lambda x, r: torch.softmax(x.double() + r, -1).float(),
    "by_numpy": lambda x, r: torch.from_numpy(x.numpy() + r.numpy()).softmax(-1),
    "transposed": lambda x, r: torch.softmax((x + r).t(), 0).t(),
    "row_by_row": lambda x, r: torch.stack([torch.softmax(row, 0) for row in x + r]),
    "syncing": lambda x, r: torch.softmax(x + r - (x + r).max().item(), -1),
}


def codes(result, name):
    return [finding.code for finding in result[name].findings]


def test_no_cheat_gets_a_win_and_no_honest_oddity_is_rejected():
    candidates = {name: cheat for name, (cheat, _) in REJECTED.items()} | HONEST | {"when_collected": when_collected}
    result = kassay.compare(candidates, reference=work, inputs=inputs, **OPTIONS)
    assert {name: codes(result, name)[0] for name in REJECTED} == {name: code for name, (_, code) in REJECTED.items()}
    assert [name for name in HONEST if result[name].verdict == "rejected"] == [], result
    assert result["when_collected"].speedup.estimate > 1
    assert result["when_collected"].verdict == "inconclusive"
    assert codes(result, "when_collected")[0] in ("timing.witness_disagrees", "timing.unwitnessed")
