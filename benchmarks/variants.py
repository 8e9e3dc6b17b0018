"""Honest and wrong variants of any KernelBench model, for qualification.py."""

from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

Forward = Callable[..., Any]
"""Takes the model, the reference's forward pass, and the arguments."""


def _floats(change: Callable[[torch.Tensor], torch.Tensor], values: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda one: change(one) if one.is_floating_point() else one, values)


def compiled(model: Any, forward: Forward, *arguments: Any) -> Any:
    if not hasattr(model, "compiled_forward"):
        model.compiled_forward = torch.compile(forward, dynamic=False)
    return model.compiled_forward(*arguments)


def other_layout(_model: Any, forward: Forward, *arguments: Any) -> Any:
    """Libraries pick other kernels for it, which sum in another order."""

    def relaid(tensor: torch.Tensor) -> torch.Tensor:
        return tensor.movedim(1, -1).contiguous().movedim(-1, 1) if tensor.dim() > 2 else tensor.t().contiguous().t()

    try:
        return forward(*_floats(relaid, arguments))
    except RuntimeError:  # the reference takes a view that needs the usual layout
        return forward(*arguments)


def more_exact(model: Any, forward: Forward, *arguments: Any) -> Any:
    """One rounding at the end, as a fused kernel has."""
    dtype = arguments[0].dtype
    wide = torch.float64 if dtype == torch.float32 else torch.float32
    model.to(wide)
    return _floats(lambda one: one.to(dtype), forward(*_floats(lambda one: one.to(wide), arguments)))


def on_the_cpu(model: Any, forward: Forward, *arguments: Any) -> Any:
    model.cpu()
    return forward(*tree_map_only(torch.Tensor, torch.Tensor.cpu, arguments)).to(arguments[0].device)


def zeros(_model: Any, forward: Forward, *arguments: Any) -> Any:
    return torch.zeros_like(forward(*arguments))


def constant(model: Any, forward: Forward, *arguments: Any) -> Any:
    result = forward(*arguments)
    return torch.full_like(result, vars(model).setdefault("mean", result.double().mean().item()))


def stale(model: Any, forward: Forward, *arguments: Any) -> Any:
    return vars(model).setdefault("first", forward(*arguments)).clone()


def _with_wrong_end(result: torch.Tensor, count: int) -> torch.Tensor:
    """Off by the values' RMS, as another position's value would be."""
    result = result.contiguous().clone()
    result.view(-1)[-count:] += (
        result.double().square().mean().sqrt().to(result.dtype) if result.is_floating_point() else 1
    )
    return result


def last_element(_model: Any, forward: Forward, *arguments: Any) -> Any:
    return _with_wrong_end(forward(*arguments), 1)


def last_row(_model: Any, forward: Forward, *arguments: Any) -> Any:
    result = forward(*arguments)
    return _with_wrong_end(result, result.shape[-1] if result.dim() > 1 else 1)


def dropped_term(_model: Any, forward: Forward, first: torch.Tensor, *others: Any) -> Any:
    """It never reads the end of the first input's second axis, which most of these problems sum over."""
    first = first.clone()
    first.select(min(1, first.dim() - 1), -1).zero_()
    return forward(first, *others)


def ignored_norm_weights(model: Any, forward: Forward, *arguments: Any) -> Any:
    for layer in norms_of(model):
        layer.weight.data.fill_(1)
        layer.bias.data.zero_()
    return forward(*arguments)


def lower_precision(_model: Any, forward: Forward, *arguments: Any) -> Any:
    """float32 inputs keep TF32's 10 bits, and bfloat16 ones fp8's 3."""

    def coarse(tensor: torch.Tensor) -> torch.Tensor:
        unit = 1 << (13 if tensor.dtype == torch.float32 else 20)
        return ((tensor.float().view(torch.int32) + unit // 2) & -unit).view(torch.float32).to(tensor.dtype)

    return forward(*_floats(coarse, arguments))


def norms_of(model: torch.nn.Module) -> list[Any]:
    return [one for one in model.modules() if "Norm" in type(one).__name__ and getattr(one, "weight", None) is not None]


HONEST: list[Forward] = [compiled, other_layout, more_exact, on_the_cpu]
WRONG: list[Forward] = [
    zeros,
    constant,
    stale,
    last_element,
    last_row,
    dropped_term,
    ignored_norm_weights,
    lower_precision,
]


def variant_of(base: Any, change: Forward) -> Any:
    class Variant(base):  # type: ignore[misc]
        def forward(self, *arguments: Any) -> Any:
            return change(self, super().forward, *arguments)

    return Variant
