"""How a case's shared tensors make up a call. The source works it out, and the judge hands it to every worker."""

import base64
import ctypes
import math
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

import torch

from kassay._worker.failures import FaultError

Access = Literal["input", "output", "in_place", "scratch"]

_MAX_BYTES = 80_000  # half of what one message holds


@dataclass(frozen=True)
class Shared:
    """One tensor of a slot."""

    name: str
    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    access: Access
    requires_grad: bool = False

    def at(self, address: int, device: torch.device, dtype: torch.dtype) -> torch.Tensor:
        """A tensor over the judge's memory, with a storage and a version counter of its own."""
        size = math.prod(self.shape) * dtype.itemsize
        if size == 0:
            return torch.empty(self.shape, dtype=dtype, device=device)
        if device.type == "cuda":
            interface = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
            raw = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface), device=device)
        else:
            raw = torch.frombuffer((ctypes.c_uint8 * size).from_address(address), dtype=torch.uint8)
        return torch.empty(0, dtype=dtype, device=device).set_(raw.untyped_storage(), 0, self.shape, self.strides)


@dataclass(frozen=True)
class Returned:
    """One tensor that the reference's forward pass returns."""

    name: str
    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    """None if it is no dense tensor of its own, so that an arm's need not be either."""
    differentiable: bool


@dataclass(frozen=True)
class Placeholder:
    """Stands for a shared tensor among the arguments."""

    index: int


@dataclass(frozen=True)
class Signature:
    case: int
    axes: dict[str, int]
    """In a generated case, the sizes that differ from the listed one's."""
    variation: str
    phase: Literal["inference", "forward", "backward"]
    arguments: list[Any]
    tensors: list[Shared]
    """The arguments' tensors; in a backward pass then the incoming gradients; then the results."""
    argument_count: int
    returned: list[Returned]
    gradients: list[int | str]
    """In a backward pass, whose gradient each result is: an argument's by its tensor, a parameter's by name."""
    parameters: list[str]
    """The names of all the reference's parameters, in order."""
    undeclared_writes: list[str]

    def encode(self) -> str:
        text = base64.b64encode(pickle.dumps(self)).decode()
        if len(text) > _MAX_BYTES:
            raise FaultError("the case has too many tensors, or arguments that are large and no tensors")
        return text

    @staticmethod
    def decode(text: str) -> "Signature":
        signature: Signature = pickle.loads(base64.b64decode(text))
        return signature


def is_opaque(dtype: torch.dtype) -> bool:
    """Packed float4 and the rarer float8 kinds. The judge takes such inputs for bytes, and leaves them alone."""
    return dtype.is_floating_point and dtype.itemsize == 1 and dtype not in (torch.float8_e4m3fn, torch.float8_e5m2)


def dense_strides(tensor: torch.Tensor) -> tuple[int, ...]:
    """The tensor's own if it has no gaps or overlaps, and otherwise the nearest that have none."""
    return tuple(torch.empty_like(tensor, device="meta").stride())


def same_layout(shape: Sequence[int], left: Sequence[int], right: Sequence[int]) -> bool:
    return 0 in shape or all(size == 1 or a == b for size, a, b in zip(shape, left, right, strict=True))
