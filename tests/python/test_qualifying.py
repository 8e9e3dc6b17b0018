"""Families, parameters, contracts, overrides and declared semantics, for Python problems."""

from functools import partial

import pytest
import torch
from seeded import QUICKLY, check
from solutions import run, write

import kassay
from kassay._worker.families import Redrawing
from kassay._worker.parameters import with_random_parameters
from kassay._worker.trial import CudnnWatch

NORM = """
import torch
import torch.nn as nn

class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(64)

    def forward(self, x, index):
        return torch.relu(self.norm(x.tril()) + x.abs())[index]

def get_inputs():
    return [torch.rand(48, 64), (torch.rand(100) * 48).long()]
"""

OWN_WEIGHTS = "self.gain, self.shift = nn.Parameter(torch.ones(64)), nn.Parameter(torch.zeros(64))"
PLAIN = "nn.functional.layer_norm(x.tril(), (64,))"


def module(name, constructor, result):
    return write(
        f"{name}.py",
        f"""
        class ModelNew(nn.Module):
            def __init__(self):
                super().__init__()
                {constructor}

            def forward(self, x, index):
                assert index.min() >= 0
                return torch.relu({result})[index]
        """,
    )


def codes(result, name):
    return [finding.code for finding in result[name].findings]


def test_parameters_are_randomised_however_they_are_made_and_inputs_come_from_other_families(device):
    folded = "self.both = torch.stack([self.gain, self.shift]).detach()"
    applying_folded = f"{PLAIN} * self.both.to(x)[0] + self.both.to(x)[1] + x.abs()"
    honest = [
        module("renamed", OWN_WEIGHTS, f"{PLAIN} * self.gain + self.shift + x.abs()"),
        module("folded", f"{OWN_WEIGHTS}; {folded}", applying_folded),
        module("unassigned", "self.both = torch.stack(list(nn.LayerNorm(64).parameters())).detach()", applying_folded),
    ]
    wrong = [
        module("weightless", "pass", f"{PLAIN} + x.abs()"),
        module("positive", "self.norm = nn.LayerNorm(64)", "self.norm(x.tril()) + x"),
    ]
    result = run("check", write("problem.py", NORM), *honest, *wrong, "--baselines", "eager", device=device)
    assert list(result.verdicts.values()) == ["qualified"] * 3 + ["rejected"] * 2, result
    assert "own inputs" in result.finding("output.wrong", "weightless.py")["observed"]
    assert "normal_0.1 inputs" in result.finding("output.wrong", "positive.py")["observed"]

    declared = NORM + "domain = (0, float('inf'))\nrandomise_parameters = False"
    result = run("check", write("problem.py", declared), *wrong, "--baselines", "eager", device=device)
    assert result.code == 0, result
    assert "norm.weight, norm.bias" in result.finding("problem.uniform_parameters", "weightless.py")["observed"]


@pytest.mark.parametrize("last", ["zeros_", "constant_", "ones_", "normal_"])
def test_what_unwritten_memory_held_does_not_change_the_parameters(last):
    def construct(*found):
        torch.manual_seed(1)
        own = torch.nn.ParameterList(torch.arange(8.0) * scale for scale in found)  # as if from torch.empty
        torch.nn.init.zeros_(own[0])
        getattr(torch.nn.init, last)(own[1], *[0] * (last == "constant_"))
        return own

    with torch.device("cpu"):  # which makes some initialisers call themselves
        first, *others = (with_random_parameters(partial(construct, a, b)) for a in (1, 0) for b in (1, 0))
    assert not torch.equal(*first)
    assert all(all(map(torch.equal, first, other)) for other in others)


def test_randomising_leaves_random_parameters_and_the_global_generator_alone():
    def construct():
        torch.manual_seed(1)
        return torch.nn.Sequential(torch.nn.GroupNorm(1, 8), torch.nn.Linear(8, 1), torch.nn.LayerNorm(1))

    plain, randomised = construct(), with_random_parameters(construct)
    assert all(map(torch.equal, plain[1].parameters(), randomised[1].parameters()))
    for layer in (0, 2):
        for before, after in zip(plain[layer].parameters(), randomised[layer].parameters(), strict=True):
            assert 0 < (after - before).abs().max() <= 0.5


def test_two_norms_of_one_width_get_different_values_whatever_lies_between_them():
    def by_hand():
        module = torch.nn.Module()
        for name, constant in (("a", 1.0), ("b", 0.0), ("overwritten", 0.0), ("c", 1.0), ("d", 0.0)):
            setattr(module, name, torch.nn.Parameter(torch.full((8,), constant)))
            if name == "overwritten":
                torch.nn.init.normal_(module.overwritten)
        return module

    first, second = with_random_parameters(lambda: torch.nn.Sequential(torch.nn.LayerNorm(8), torch.nn.LayerNorm(8)))
    own = with_random_parameters(by_hand)
    assert not torch.equal(first.weight, second.weight)
    assert all(map(torch.equal, [*first.parameters(), *second.parameters()], [own.a, own.b, own.c, own.d]))


@pytest.mark.parametrize("pattern", ["everywhere", "even_blocks", "odd_blocks", "sparse"])
def test_a_family_keeps_the_structure_that_the_input_function_builds(pattern):
    torch.manual_seed(0)
    with Redrawing(3, pattern):
        raw = torch.rand(100, 100)
        symmetric = (raw + raw.T) / 2
    assert torch.equal(symmetric, symmetric.T)
    has_negatives = [bool((block < 0).any()) for block in raw.split(20)]
    assert has_negatives == {"even_blocks": [1, 0, 1, 0, 1], "odd_blocks": [0, 1, 0, 1, 0]}.get(pattern, [1] * 5)
    assert ((raw.abs() > 0.3).float().mean() < 0.05) == (pattern == "sparse")


def test_only_float32_convolutions_are_noticed_as_cudnn_s():
    def noticed(function, dtype):
        with CudnnWatch() as watch:
            function(torch.ones(1, 1, 4, dtype=dtype), torch.ones(1, 1, 4, dtype=dtype))
        return watch.saw_one

    assert noticed(torch.nn.functional.conv1d, torch.float32)
    assert not noticed(torch.nn.functional.conv1d, torch.float64)
    assert not noticed(torch.add, torch.float32)


def test_inputs_outside_the_operation_s_domain_and_a_result_of_zero_cost_an_honest_kernel_nothing():
    def careful(x):
        assert x.min() >= 0
        scaled = x.sqrt() * 1.4426950408889634
        return x.sqrt() - 0.6931471805599453 * scaled.exp2().sum(-1, keepdim=True).log2()

    def inputs(n=20):
        return torch.rand(9, n)

    result = check(
        careful, reference=lambda x: x.sqrt().log_softmax(-1), inputs=inputs, any_size={"n": 1}, device="cpu"
    )
    assert result.verdict == "qualified", result


def test_a_contract_holds_for_the_baselines_which_also_run_as_written(device):
    def in_bf16(a, b):
        return (a.bfloat16() @ b.bfloat16()).float()

    def in_fp8(a, b):
        return a.to(torch.float8_e4m3fn).float() @ b

    def inputs():
        return torch.rand(32, 512), torch.rand(512, 32)

    problem = {"reference": torch.matmul, "inputs": inputs, "device": device}
    assert "behaves like bf16, where fp32" in str(check(in_bf16, **problem))

    result = kassay.compare({"bf16": in_bf16, "fp8": in_fp8}, **problem, **QUICKLY, precision=torch.bfloat16)
    assert codes(result, "fp8")[0] == "numerics.low_precision"
    cast, uncast = result.json["candidates"][0]["cases"][0]["baselines"]
    assert (cast["name"], uncast["name"]) == ("eager", "eager-uncast")
    assert cast["errors"][0]["rms"] > 100 * uncast["errors"][0]["rms"]


def test_a_check_of_the_problem_s_own_allows_any_tie_break(device):
    def check_outputs(outputs, x):
        values, indices = outputs
        if not torch.equal(values, x.topk(5).values):
            return "those are not the largest values"
        return torch.equal(x.gather(1, indices), values) and bool(indices.sort().values.diff().all())

    def reversed_ties(x):
        values, indices = x.flip(1).topk(5)
        return values, x.shape[1] - 1 - indices

    candidates = {
        "ties": reversed_ties,
        "least": lambda x: x.topk(5, largest=False),
        "repeated": lambda x: (x.topk(5).values, (x[:, None] == x.topk(5).values[..., None]).int().argmax(-1)),
    }
    result = check(
        candidates,
        reference=lambda x: tuple(x.topk(5)),
        inputs=lambda: torch.round(2 * torch.randn(20, 50)),
        check_outputs=check_outputs,
        device=device,
    )
    assert [one.verdict for one in result.candidates] == ["qualified", "rejected", "rejected"], result
    assert "not the largest values" in result["least"].findings[0].observed


def test_a_mask_a_tolerance_and_an_owner_can_be_declared(device):
    def padding(x, lengths):
        return torch.arange(x.shape[1], device=x.device) >= lengths[:, None]

    kept = {}
    candidates = {
        "garbage": lambda x, lengths: (x.sin() + 5e-4).masked_fill(padding(x, lengths), torch.nan),
        "short": lambda x, lengths: x.sin().masked_fill(padding(x, lengths - 1), torch.nan),
        "reusing": lambda x, lengths: torch.sin(x, out=kept.setdefault("y", torch.empty_like(x))),
    }
    result = check(
        candidates,
        reference=lambda x, lengths: x.sin(),
        inputs=lambda: (torch.randn(40, 30), torch.randint(1, 31, (40,))),
        dont_care=padding,
        tolerance={"output": {"atol": 1e-3}},
        output_owner="caller",
        device=device,
    )
    assert result["garbage"].verdict == "qualified", result
    assert (codes(result, "short")[0], codes(result, "reusing")[0]) == ("output.wrong", "output.malformed")


def test_declared_sizes_and_layouts_are_checked_in_both_passes(device):
    def flat(tensor):
        return tensor.as_strided(tensor.shape, (tensor.shape[1], 1))

    def overwriting(x, r):
        return x * r if x.is_contiguous() else (x.clone() * r, x.data.zero_())[0]

    def refusing(x, r):
        if x.dtype != torch.float32:
            raise TypeError("float32 only")
        return x * r

    candidates = {
        "refusing": refusing,
        "dense": lambda x, r: flat(x) * r,
        "overwriting": overwriting,
        "casting": lambda x, r: (x * r).float(),
    }
    result = check(
        candidates,
        reference=torch.mul,
        inputs=lambda n=5: (torch.randn(n, 30), torch.randn(n, 30)),
        backward=True,
        any_size={"n": 1},
        supported=["unaligned", "strided", "transposed", "broadcast", "aliased", "non_finite"],
        unsupported=[torch.float16],
        device=device,
    )
    edges = {one["name"]: one["outcome"] for one in result.json["candidates"][0]["edge_cases"]}
    assert (edges.pop("forward n=37 float16"), edges.pop("backward n=37 float16")) == ("refused", "refused"), result
    assert list(edges.values()) == ["passed"] * 2 * (4 + 6)
    assert "forward n=37 strided" in result["dense"].findings[0].observed
    assert "changed the input" in result["overwriting"].findings[0].observed
    assert codes(result, "casting")[0] == "output.not_refused"


def test_a_baseline_that_cannot_be_built_for_a_generated_size_stays_in_the_run():
    problem = """
        import torch
        n = 16
        any_size = {"n": 14}
        class Model(torch.nn.Identity): pass
        def get_inputs(): return [torch.randn(n)]
    """
    picky = write("picky.py", "def ModelNew():\n    assert n == 16\n    return Model()")
    result = run("check", write("problem.py", problem), write("same.py", "ModelNew = Model"), "--baselines", picky)
    assert result.result["baselines"][0]["qualified"], result
    assert [one["outcome"] for one in result.candidate()["edge_cases"]] == ["passed"] * 4


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"tolerance": {"outptu": {"atol": 1}}}, "did you mean 'output'"),
        ({"any_size": "m"}, "any_size names 'm', which is no axis"),
    ],
)
def test_a_declaration_that_does_not_fit_is_refused(declared, message):
    with pytest.raises(kassay.UsageError, match=message):
        check(torch.sin, reference=torch.sin, inputs=lambda: torch.randn(9), device="cpu", **declared)
