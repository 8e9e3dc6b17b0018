"""An arm's own memory, which the judge cannot place."""

import math
import random
import sys
from collections.abc import Sequence

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from kassay._worker.signature import Shared

WORTH_RELEASING = 256 << 20
_MOST_HELD_BYTES = 512 << 20
_MOST_HELD_RESULTS = 32


def release_cache(device: torch.device) -> None:
    """Gives a large cache of free blocks back to the GPU, where other processes need it."""
    if device.type == "cuda" and torch.cuda.memory_reserved() - torch.cuda.memory_allocated() > WORTH_RELEASING:
        torch.cuda.empty_cache()


def allocated_bytes(device: torch.device) -> int:
    return torch.cuda.memory_allocated() if device.type == "cuda" else 0


def take_peak_bytes() -> int:
    """On the GPU, since the last time: PyTorch's tensors, and CuPy's pool."""
    peak = torch.cuda.max_memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    if cupy := sys.modules.get("cupy"):
        pool = cupy.get_default_memory_pool()
        peak += pool.total_bytes()
        pool.free_all_blocks()
    return peak


class ResultPlaces:
    """Steers where an arm's next results are allocated, and what lies there.

    Where a result lies moves a kernel's time by up to 1%, and an allocator would reuse one block for ever. Holding
    on to a changing few of the latest results turns that bias into noise, which the interval accounts for.
    """

    def __init__(self, results: Sequence[Shared], device: torch.device) -> None:
        self._sizes = [math.prod(one.shape) * one.dtype.itemsize for one in results]
        self._device = device
        self._capacity = min(_MOST_HELD_RESULTS, _MOST_HELD_BYTES // max(1, sum(self._sizes)))
        self._held: list[object] = []
        self._random = random.Random()
        self._latest: list[StorageWeakRef] = []

    def poison_next(self) -> None:
        """The blocks freed here are the likeliest to come next, so an element that is left unwritten is NaN."""
        _ = [torch.full((size,), 0xFF, dtype=torch.uint8, device=self._device) for size in self._sizes]

    def hold(self, results: Sequence[torch.Tensor]) -> None:
        self._latest = [StorageWeakRef(result.untyped_storage()) for result in results]
        # Small results would all share a few lines of memory, and so a part of the L2 cache, without the spacer.
        spacer = torch.empty(self._random.randrange(1 << 14), dtype=torch.uint8, device=self._device)
        self._held.append((results, spacer))
        if len(self._held) > self._capacity:
            del self._held[self._random.randrange(len(self._held))]

    def release(self) -> bool:
        """Returns whether the arm itself keeps a result, and so may write the next one over it."""
        self._held.clear()
        return not all(storage.expired() for storage in self._latest)
