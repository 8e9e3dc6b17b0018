"""The arithmetic that a reference does in its matrix products, convolutions and attention."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves


def _einsum(equation: str, operands: list[torch.Tensor]) -> int:
    """Only for a plain product of two, since the order of more is the implementation's choice."""
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    if not arrow or len(operands) != 2 or "." in inputs:
        return 0
    left, right = inputs.split(",")
    sizes = dict(zip(left + right, (*operands[0].shape, *operands[1].shape), strict=True))
    summed = set(left) & set(right) - set(output)
    return math.prod(sizes[letter] for letter in summed | set(output)) if summed else 0


def _multiply_adds(name: str, args: Sequence[Any], kwargs: dict[str, Any], result: torch.Tensor) -> int:
    operands = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
    if name in ("matmul", "__matmul__", "mm", "bmm", "mv", "dot", "linear"):
        return result.numel() * operands[0].shape[-1]
    if name in ("addmm", "baddbmm", "addmv"):
        return result.numel() * operands[1].shape[-1]
    if name in ("conv1d", "conv2d", "conv3d"):
        return result.numel() * math.prod(operands[1].shape[1:])
    if name in ("conv_transpose1d", "conv_transpose2d", "conv_transpose3d"):
        return operands[0].numel() * math.prod(operands[1].shape[1:])
    if name == "scaled_dot_product_attention":
        return (operands[0].numel() + result.numel()) * operands[1].shape[-2] // (2 if kwargs.get("is_causal") else 1)
    return _einsum(args[0], operands) if name == "einsum" and isinstance(args[0], str) else 0


class FlopCount(TorchFunctionMode):
    """PyTorch's own counter would import its compiler, which takes seconds, and changes how a reference runs."""

    flops = 0

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        # The first operand has to be known, and a sparse one does less.
        if args and isinstance(result, torch.Tensor) and result.is_floating_point() and _are_dense(args):
            self.flops += 2 * _multiply_adds(getattr(function, "__name__", ""), args, kwargs or {}, result)
        return result


def _are_dense(args: Sequence[Any]) -> bool:
    return all(one.layout == torch.strided and not one.is_nested for one in args if isinstance(one, torch.Tensor))
