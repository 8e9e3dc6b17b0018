"""The kinds of input that a problem may declare supported or unsupported. The judge plants non-finite values."""

import math
from collections.abc import Sequence

import torch

from kassay._worker.failures import FaultError, ResultError
from kassay._worker.signature import Shared, Signature

_DTYPES = {"float64": torch.float64, "float32": torch.float32, "float16": torch.float16, "bfloat16": torch.bfloat16}


def in_varied_dtype(tensor: torch.Tensor, variation: str) -> torch.Tensor:
    return tensor.to(_DTYPES.get(variation, tensor.dtype)) if tensor.is_floating_point() else tensor


def viewed(tensors: Sequence[torch.Tensor], shared: Sequence[Shared], variation: str) -> list[torch.Tensor]:
    """The arguments as every arm gets them, made from the dense ones in the judge's memory."""
    varied = list(tensors)
    if not variation or variation in (*_DTYPES, "non_finite"):
        return varied
    inputs = [i for i, one in enumerate(shared) if one.access == "input"]
    if variation == "aliased":
        kinds = [(tensors[i].shape, tensors[i].dtype) for i in inputs]
        for place in [place for place, kind in enumerate(kinds) if kind in kinds[:place]][:1]:
            varied[inputs[place]] = tensors[inputs[kinds.index(kinds[place])]]
    elif variation == "broadcast":
        for i in [i for i in inputs if tensors[i].dim() > 0 and len(tensors[i]) > 1][-1:]:
            varied[i] = tensors[i][:1].expand_as(tensors[i])
    else:
        for i in inputs:
            varied[i] = _laid_out(tensors[i], variation)
    if all(new is old for new, old in zip(varied, tensors, strict=True)):
        raise FaultError("the problem has no input that could vary so")
    return varied


def require_unchanged(views: Sequence[torch.Tensor], tensors: Sequence[torch.Tensor], signature: Signature) -> None:
    """These layouts are copies in the worker's own memory, which the judge's checksums do not cover."""
    if signature.variation not in ("unaligned", "strided", "transposed"):
        return
    for view, tensor, shared in zip(views, tensors, signature.tensors, strict=False):
        if view is not tensor and not bool(((view == tensor) | (tensor != tensor)).all()):
            raise ResultError(f"it changed the input '{shared.name}'")


def _laid_out(tensor: torch.Tensor, variation: str) -> torch.Tensor:
    if variation == "transposed" and tensor.dim() >= 2:
        return tensor.mT.contiguous().mT if tensor.is_contiguous() else tensor.contiguous()
    if variation == "unaligned":
        step, offset = 1, 1
    elif variation == "strided" and tensor.dim() > 0:
        step, offset = 2, 0
    else:
        return tensor
    storage = tensor.new_full((step * tensor.numel() + offset,), math.nan if tensor.is_floating_point() else 113)
    return storage.as_strided(tensor.shape, [step * stride for stride in tensor.stride()], offset).copy_(tensor)
