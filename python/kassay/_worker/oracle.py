"""A Python problem's oracle: its reference, run in float64."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from kassay._worker.arm import TorchArm
from kassay._worker.failures import FaultError
from kassay._worker.problems import Problem
from kassay._worker.signature import Returned, Shared, is_opaque


class _InFloat64(TorchFunctionMode):
    """A reference's `.float()` means "more exactly", so it stays in float64, and tensors that it closes over join it.
    A cast to a narrower dtype may be the very point, as in quantisation, and is kept."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        name = getattr(function, "__name__", "")
        if name == "float":
            return args[0].double()
        if name == "view":  # may reinterpret bits
            return function(*args, **kwargs)
        is_mixed = any(torch.is_tensor(one) and one.dtype == torch.float64 for one in tree_leaves((args, kwargs)))
        writes_first = (
            name == "__setitem__" or name.startswith("__i") or (name.endswith("_") and not name.endswith("__"))
        )
        written = args[0] if writes_first and args else kwargs.get("out")

        def widen(value: Any) -> Any:
            if is_mixed and torch.is_tensor(value) and value.is_floating_point() and value is not written:
                return value.double()
            return torch.float64 if value is torch.float32 else value

        return function(*tree_map(widen, args), **tree_map(widen, kwargs))


class OracleArm(TorchArm):
    def __init__(self, problem: Problem) -> None:
        def build(case: dict[str, Any]) -> Any:
            reference = problem.reference(case)  # in its own precision first, to draw the same parameters
            return reference.double() if isinstance(reference, torch.nn.Module) else reference

        super().__init__(problem, build)

    def _run_model(self, arguments: list[Any]) -> Any:
        default = torch.get_default_dtype()
        torch.set_default_dtype(torch.float64)
        try:
            with _InFloat64():
                return self._model(*arguments)
        finally:
            torch.set_default_dtype(default)

    def collect(self, index: int) -> None:
        slot = self._slots[index]
        arguments = slot.arguments
        super().collect(index)
        if self._signature.phase != "backward":
            self._problem.blank(slot.tensors[len(slot.tensors) - len(self._results) :], arguments)

    def _dtype(self, tensor: Shared) -> torch.dtype:
        return torch.float64 if tensor.dtype.is_floating_point and not is_opaque(tensor.dtype) else tensor.dtype

    def _check(self, value: Any, expected: Returned | Shared) -> None:
        if not torch.is_tensor(value) or value.shape != expected.shape:
            raise FaultError(f"in float64, the reference's {expected.name} has another shape")
