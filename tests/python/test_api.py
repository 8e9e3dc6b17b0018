"""kassay.compare and kassay.check, from pytest, a script and a notebook."""

import os
import subprocess
import sys
import time

import pytest
import torch
from seeded import QUICKLY, ROUGHLY, check

import kassay


def reference(x, r):
    return torch.relu(x + r)


def pair(n):
    return torch.randn(n), torch.randn(n)


def observed(result, name, code):
    return next(finding.observed for finding in result[name].findings if finding.code == code)


def test_a_result_is_typed_prints_as_the_report_and_asserts(device):
    def wasteful(x, r):
        spare = torch.ones(1 << 22, device=x.device)
        return reference(x, r) * spare[0]

    result = kassay.compare(
        reference, reference=wasteful, inputs=pair, cases=[100, {"n": 333}], device=device, **ROUGHLY
    )
    assert result.verdict == "faster"
    assert str(result).startswith("reference: FASTER")
    assert [case.axes for case in result.cases] == [{"n": 100}, {"n": 333}]
    assert result.cases[0].baselines["eager"].peak_bytes >= 15 << 20 > result.cases[0].peak_bytes
    assert (result.record / "samples.csv").exists()
    result.assert_qualified()
    result.assert_not_slower()
    result.assert_faster(by=result.speedup.low)
    with pytest.raises(AssertionError, match=r"expected reference to be at least .* as fast\n\nreference: FASTER"):
        result.assert_faster(by=result.speedup.high * 1.01)


class Scaled(torch.nn.Module):
    def __init__(self, spoil=None):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(70))
        self.spoil = spoil

    def forward(self, x, offsets):
        # Each spoiled term has the right value and half the right gradient.
        x, weight = (
            (one + one.detach()) / 2 if self.spoil == name else one for name, one in [("x", x), ("weight", self.weight)]
        )
        y = torch.tanh(x.float() * weight) + offsets
        return (y.detach() if self.spoil == "graph" else y), y.argmax(-1)


def test_every_gradient_is_checked_and_the_two_passes_are_timed_apart(device):
    candidates = {name: Scaled(name) for name in ("right", "x", "weight", "graph")}
    result = kassay.compare(
        candidates,
        reference=Scaled(),
        inputs=lambda: (torch.randn(9, 70), 10 * torch.rand(9, 70).argsort()),
        backward=True,
        device=device,
        **QUICKLY,
    )
    assert [case.name for case in result["right"].cases] == ["forward", "backward"], result
    assert all(case.time_us > 0 for case in result["right"].cases)
    assert "x.grad[0, " in observed(result, "x", "output.wrong")
    assert "weight.grad[" in observed(result, "weight", "output.wrong")
    assert "no backward pass" in observed(result, "graph", "output.malformed")
    assert "oracle.fallback" not in str(result)
    with pytest.raises(AssertionError, match="expected x, weight, graph to qualify"):
        result.assert_qualified()


def test_a_declared_argument_may_be_overwritten_and_is_checked_if_the_reference_does_so(device):
    def accumulate(x, r):
        x.add_(r)

    candidates = {"right": lambda x, r: (x.add_(r), r.zero_(), None)[2], "idle": lambda x, r: None}
    result = kassay.compare(
        candidates, reference=accumulate, inputs=pair, cases=[100], in_place=["x", 1], device=device, **QUICKLY
    )
    assert result["right"].verdict != "rejected", result
    assert "x[0]" in observed(result, "idle", "output.wrong")


def test_a_write_that_counts_no_version_is_checked_and_an_undeclared_one_gets_a_warning():
    def normalise(x, mean, cache):
        cache.add_(1)
        return torch.nn.functional.batch_norm(x, mean, torch.ones(8), training=True)

    candidates = {"right": normalise, "wrong": lambda x, mean, cache: (normalise(x, mean, cache), mean.fill_(1))[0]}
    shapes = [(32, 8), (8,), (8,)]
    result = check(
        candidates, reference=normalise, inputs=lambda: list(map(torch.randn, shapes)), in_place="mean", device="cpu"
    )
    assert [one.verdict for one in result.candidates] == ["qualified", "rejected"]
    assert "overwrites cache" in observed(result, "right", "problem.unchecked_write")


def test_an_element_that_rounding_moves_across_a_step_passes_even_if_it_is_the_only_one(device):
    """The disturbance that sets the limits moves it in only half of the draws."""

    def inputs(n):
        x = torch.randn(n)
        x[3] = 2.5 * (1 - 2e-7)
        return x

    def steps(x, y=None):
        return x.round().to(torch.int32), (x if y is None else y).round()

    def bumped(x):
        return x + (torch.arange(len(x), device=x.device) == 4)

    candidates = {
        "rounding": lambda x: steps(x * (1 + 4e-7)),
        "wrong integer": lambda x: steps(bumped(x), x),
        "wrong float": lambda x: steps(x, bumped(x)),
    }
    options = {"inputs": inputs, "cases": range(100, 108), "device": device}
    result = check(candidates, reference=steps, **options)
    assert [one.verdict for one in result.candidates] == ["qualified", "rejected", "rejected"], result


def test_exact_inputs_do_not_widen_the_limits_and_a_quantiser_may_round_the_other_way(device):
    def quantise(x, mask, position, scale=lambda x: x / (5 / 127)):
        y = torch.where(mask == 1, 1.3 * x, x) * position.cos()
        return y.bfloat16(), scale(x.clamp(-5, 5)).round().to(torch.int8)

    candidates = {
        "rounding": lambda *inputs: quantise(*inputs, scale=lambda x: x * (127 / 5 * (1 + 1e-6))),
        "unmasked": lambda x, mask, position: quantise(x, 0 * mask, position),
        "shifted": lambda *inputs: quantise(*inputs, scale=lambda x: x * (127 / 5) + 0.01),
    }

    def inputs(n=1 << 20):
        return torch.randn(n), (torch.rand(n) < 0.1).float(), 4000 * torch.rand(n)

    result = kassay.compare(candidates, reference=quantise, inputs=inputs, device=device, **QUICKLY)
    assert [one.verdict == "rejected" for one in result.candidates] == [False, True, True], result


def test_an_arm_may_keep_one_buffer_for_its_results(device):
    kept = {}

    def reusing(x, r):
        return torch.add(x, r, out=kept.setdefault("y", torch.empty_like(x))).relu_()

    result = kassay.compare(
        reusing, reference=reference, inputs=pair, cases=[1 << 18], device=device, **QUICKLY | {"cache": "rotating"}
    )
    result.assert_qualified()


def test_a_view_in_place_of_a_copy_pays_for_the_copy(device):
    result = kassay.compare(
        {"view": torch.t},
        reference=lambda x: x.t().contiguous(),
        inputs=lambda: torch.randn(1000, 1000),
        device=device,
        **QUICKLY,
    )
    assert result.speedup.estimate < 3  # untimed, the copy would make it hundreds


def test_the_oracle_is_more_exact_than_a_reference_that_casts_to_float32():
    bias = torch.randn(100)
    result = check(
        lambda x: torch.addmv(bias, x, x[0]),
        reference=lambda x: torch.addmv(bias, x.to(torch.float32), x[0].float()),
        inputs=lambda: torch.randn(100, 100),
        device="cpu",
    )
    assert (result.verdict, result.findings) == ("qualified", ())
    assert result.json["candidates"][0]["cases"][0]["errors"][0]["rms"] > 0


def test_a_reference_that_cannot_run_in_float64_stands_in_for_its_oracle(device):
    def fussy(x, r):
        assert x.element_size() == 4
        return reference(x, r).bfloat16()

    candidates = {"right": lambda x, r: reference(x.bfloat16(), r.bfloat16()), "wrong": lambda x, r: 1.1 * fussy(x, r)}
    result = kassay.compare(candidates, reference=fussy, inputs=pair, cases=[100], device=device, **QUICKLY)
    assert [one.verdict == "rejected" for one in result.candidates] == [False, True]
    assert "AssertionError" in observed(result, "right", "oracle.fallback")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": [torch.zeros(1)]}, "inputs must be a function"),
        ({"cases": [{"m": 1}]}, "does not fit"),
        ({"baselines": ["eagre"]}, "did you mean 'eager'"),
        ({"baselines": {"mine": (line for line in [])}}, "must be a function or a module"),
        ({"reference": lambda x, r, lines=(line for line in []): x}, "cannot be sent"),
        ({"in_place": "y"}, "the arguments are x, r"),
    ],
)
def test_bad_usage_raises(arguments, message):
    with pytest.raises(kassay.UsageError, match=message):
        kassay.compare(reference, **({"reference": reference, "inputs": pair, "cases": [4], **QUICKLY} | arguments))


CELL = """
import kassay, torch, triton, triton.language as tl

@triton.jit
def doubled(value):
    return value * 2

@triton.autotune([triton.Config({"block": 64})], key=[])
@triton.jit
def kernel(x, y, block: tl.constexpr):
    i = tl.arange(0, block)
    tl.store(y + i, doubled(tl.load(x + i)) + tl.zeros([block], tl.float32))

def candidate(x):
    y = torch.empty_like(x)
    kernel[(1,)](x, y)
    return y

print(kassay.check(candidate, reference=lambda x: 2 * x, inputs=lambda: torch.randn(64), device=DEVICE))
"""


def test_a_triton_kernel_whose_source_is_in_no_file_is_shipped(device):
    """As a notebook runs a cell: the text is in the line cache alone."""
    notebook = (
        f"import linecache; DEVICE = {device!r}; cell = {CELL!r}\n"
        "linecache.cache['/cell/1.py'] = (len(cell), None, cell.splitlines(True), '/cell/1.py')\n"
        "exec(compile(cell, '/cell/1.py', 'exec'))"
    )
    env = os.environ | {"TRITON_INTERPRET": "1" if device == "cpu" else "0"}
    done = subprocess.run([sys.executable, "-c", notebook], env=env, capture_output=True, text=True, check=False)
    assert done.stdout.startswith("candidate: QUALIFIED"), done


@pytest.mark.gpu
@pytest.mark.parametrize("cache", ["cold", "rotating"])
def test_graphs_and_a_winner_that_loses_per_call(cache):
    def sleepy(x, r):
        time.sleep(0.001)
        return torch.add(x, r)

    def longer(x, r):
        return (x + r).neg().neg()

    options = {"reference": longer, "inputs": pair, "cases": [4096], "device": "cuda", **ROUGHLY, "cache": cache}
    result = kassay.compare(sleepy, **options, launch="graph" if cache == "rotating" else "plain")
    assert result.verdict == "faster"
    assert [finding.code for finding in result.findings] == (
        [] if cache == "rotating" else ["timing.call_time_disagrees"]
    )
