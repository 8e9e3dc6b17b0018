"""Other families of inputs, from a problem's own input function."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_RANDOM = {"rand", "rand_like", "randn", "randn_like", "normal", "normal_", "uniform_"}
_BLOCKS = 5


class Redrawing(TorchFunctionMode):
    """Gives each random tensor zero-mean values as it is made, so that a triangle or a symmetry that the function
    then builds from it survives. The patterns are those of src/device/operations.hpp."""

    def __init__(self, scale: float, pattern: str) -> None:
        super().__init__()
        self._scale = scale
        self._pattern = pattern
        self.count = 0

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        if getattr(function, "__name__", "") in _RANDOM and result.is_floating_point() and result.numel() > 0:
            self._redraw(result.detach())
            self.count += 1
        return result

    def _redraw(self, tensor: torch.Tensor) -> None:
        dense = tensor.contiguous()
        flat = dense.view(-1)
        if self._pattern.endswith("_blocks"):
            for block in flat.tensor_split(_BLOCKS)[self._pattern == "odd_blocks" :: 2]:
                block.normal_(0, self._scale)
        else:
            flat.normal_(0, self._scale)
        if self._pattern == "sparse":
            flat[:-1] *= torch.empty_like(flat[:-1]).bernoulli_(1 / 32).clamp_(min=1 / 64)
        if dense is not tensor:
            tensor.copy_(dense)
