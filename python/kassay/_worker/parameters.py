"""Parameters that start as a constant get random values, or a kernel that ignores a norm's weights would pass."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import torch
from torch.nn.modules.module import (
    register_module_module_registration_hook,
    register_module_parameter_registration_hook,
)

_INITIALISERS = [name for name in vars(torch.nn.init) if name.endswith("_") and not name.startswith("_")]


def with_random_parameters(construct: Callable[[], Any]) -> Any:
    """Each parameter changes as soon as it exists, so a constructor that folds it sees the new values."""
    randomiser = _Randomiser()

    def then_randomising(initialise: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
        def run(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
            randomiser.forget(tensor)
            return randomiser.visit(initialise(tensor, *args, **kwargs))

        return run

    def on_assignment(_owner: torch.nn.Module, _name: str, value: Any) -> None:
        randomiser.visit(value)

    with ExitStack() as stack:
        stack.enter_context(register_module_parameter_registration_hook(on_assignment))
        stack.enter_context(register_module_module_registration_hook(on_assignment))
        for name in _INITIALISERS:
            stack.enter_context(patch.object(torch.nn.init, name, then_randomising(getattr(torch.nn.init, name))))
        return randomiser.visit(construct())


def uniform_parameters(model: Any) -> list[str]:
    """The names of those that an operation could leave out."""
    named = model.named_parameters() if isinstance(model, torch.nn.Module) else []
    return [name for name, one in named if _constant_of(one) in (0, 1)]


def _constant_of(parameter: Any) -> float | None:
    if type(parameter) is not torch.nn.Parameter or not parameter.is_floating_point():
        return None
    if parameter.numel() == 0 or parameter.is_meta or parameter.dtype.itemsize < 2:
        return None
    values = parameter.detach()
    first = float(values[(0,) * values.dim()])
    if values.numel() == 1:  # random values cannot be told from a constant here, but these two do nothing
        return first if first in (0, 1) else None
    return first if float(values[(-1,) * values.dim()]) == first and bool((values == first).all()) else None


class _Randomiser:
    """Arms name their parameters as they like, so the values depend only on the constant, the size, and how many such
    parameters came before."""

    def __init__(self) -> None:
        self._given: dict[tuple[float, int], list[tuple[torch.Tensor, torch.Tensor]]] = defaultdict(list)

    def visit(self, value: Any) -> Any:
        for parameter in value.parameters() if isinstance(value, torch.nn.Module) else [value]:
            if (constant := _constant_of(parameter)) is not None:
                self._randomise(parameter, constant)
        return value

    def forget(self, parameter: torch.Tensor) -> None:
        """Unwritten memory may look like a constant in one arm alone, so what is overwritten gives up its place."""
        for constant, size in list(self._given):
            if any(one is parameter for one, _ in self._given[constant, size]):
                others = [one for one, _ in self._unchanged(constant, size) if one is not parameter]
                self._given[constant, size].clear()
                for one in others:
                    self._randomise(one, constant)

    def _unchanged(self, constant: float, size: int) -> list[tuple[torch.Tensor, torch.Tensor]]:
        given = self._given[constant, size]
        given[:] = [(one, values) for one, values in given if torch.equal(one.detach().to(values), values)]
        return given

    def _randomise(self, parameter: torch.Tensor, constant: float) -> None:
        earlier = self._unchanged(constant, parameter.numel())
        generator = torch.Generator().manual_seed((hash(constant) + 1000 * len(earlier)) % 2**32)
        # In steps that bfloat16 holds, so that an arm may keep a parameter in another dtype than the reference does.
        steps = torch.randint(-64, 63, parameter.shape, generator=generator, device="cpu")
        parameter.detach().copy_(constant + (steps + (steps >= 0)) / 128 * max(1, abs(constant)))
        earlier.append((parameter, parameter.detach().clone()))
