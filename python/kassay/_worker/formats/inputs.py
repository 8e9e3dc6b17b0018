"""The values that FlashInfer-Bench and SOL-ExecBench give a workload's inputs.

Floating values come from torch.rand, torch.randn and normal_, so that the other families of inputs replace them. What
follows those calls keeps each input in its domain for any values.
"""

import math
import re

import torch

from kassay._worker.failures import FaultError
from kassay._worker.formats.definition import TensorSpec
from kassay._worker.formats.workloads import Blob

_FP4_MIDPOINTS = (0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0)
_DECAYS = {"A": (-1.0, -0.001), "A_log": (-5.0, -1.0), "A_cumsum": (-0.1, 0.0), "g": (-5.0, 0.0)}
_BINARY_MASKS = ("x_mask", "text_mask", "aspect_ratio_mask", "drop_mask", "attention_mask")
_BINARY_WORDS = ("binary", "{0, 1}", "0 or 1", "1.0 for valid", "0.0 for masked")
_NORM = re.compile(r".*norm\d*_(weight|bias)")
_ROTATION = re.compile(r"(cos|sin)(_cached)?|rope_(cos|sin)")
_POSITIVE = re.compile(r"(.*_)?(rstd|std|var)\d*|variance\d*|.*_variance")
_MATRIX = re.compile(r"(weight|.*_(weights?|projs?|weight_matrix))\d*")


def random_tensor(shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    if dtype == torch.bool:
        return torch.randint(0, 2, shape, dtype=dtype)
    if not dtype.is_floating_point:
        bound = 128 if dtype == torch.int8 else 1024
        return torch.randint(-bound, bound, shape, dtype=dtype)
    if dtype.itemsize > 1:
        return torch.randn(shape, dtype=dtype)
    if "float4" in str(dtype):
        return _packed_fp4(torch.randn(shape)).view(dtype)
    return torch.randn(shape).clamp_(-2, 2).to(dtype)


def _packed_fp4(values: torch.Tensor) -> torch.Tensor:
    """Two values to a byte, the first in its low half."""
    codes = torch.bucketize(values.abs(), torch.tensor(_FP4_MIDPOINTS)) + 8 * (values < 0)
    return (codes[..., ::2] + 16 * codes[..., 1::2]).to(torch.uint8)


def tensor_by_role(name: str, spec: TensorSpec, shape: tuple[int, ...]) -> torch.Tensor:
    """SOL-ExecBench tells from an input's name and description what it is for."""
    dtype, about = spec.dtype, spec.description.lower()
    if not dtype.is_floating_point or dtype.itemsize == 1:
        return random_tensor(shape, dtype)
    if norm := _NORM.fullmatch(name):
        # Constant, but not in the other families, where a kernel that ignores it then fails.
        return torch.empty(shape, dtype=dtype).normal_(1 if norm[1] == "weight" else 0, 0)
    is_square = len(shape) >= 2 and shape[-1] == shape[-2]
    if is_square and (name in ("attention_mask", "causal_mask") or ("attention mask" in about and "causal" in about)):
        return torch.full(shape, torch.finfo(dtype).min, dtype=dtype).triu(1)
    if name in _BINARY_MASKS or (name.endswith("_mask") and any(word in about for word in _BINARY_WORDS)):
        return torch.randint(0, 2, shape).to(dtype)
    if _ROTATION.fullmatch(name):
        angles = torch.randn(shape).clamp_(-math.pi, math.pi)
        return (angles.cos() if "cos" in name else angles.sin()).to(dtype)
    if _POSITIVE.fullmatch(name):
        return torch.randn(shape, dtype=dtype).abs() + 0.1
    if name in _DECAYS:
        low, high = _DECAYS[name]
        decay = (high - (high - low) * torch.rand(shape).abs()).to(dtype)
        return decay.cumsum(-1) if name == "A_cumsum" else decay
    if name in ("attn_weights", "attention_weights", "routing_weights") or ("softmax" in about and "output" in about):
        return torch.randn(shape).softmax(-1).to(dtype)
    if len(shape) >= 2 and _MATRIX.fullmatch(name):
        return torch.randn(shape, dtype=dtype) / math.sqrt(shape[-1])
    return random_tensor(shape, dtype)


def stored_tensor(blob: Blob, spec: TensorSpec, shape: tuple[int, ...]) -> torch.Tensor:
    from safetensors import SafetensorError, safe_open  # only a workload with such a file pays for the import

    try:
        with blob.path.open("rb") as file:
            if file.read(40).startswith(b"version https://git-lfs"):
                raise FaultError(f"{blob.path} is a pointer of Git LFS; fetch its content with `git lfs pull`")
        with safe_open(str(blob.path), framework="pt", device="cpu") as stored:
            if blob.key not in (keys := stored.keys()):
                raise FaultError(f"{blob.path} has no tensor {blob.key!r}, only {', '.join(keys)}")
            tensor: torch.Tensor = stored.get_tensor(blob.key)
    except FileNotFoundError:
        raise FaultError(f"{blob.path} was not found; set FLASHINFER_TRACE_DIR to the folder that holds it") from None
    except (OSError, SafetensorError) as error:
        raise FaultError(f"{blob.path} cannot be read as safetensors: {error}") from None
    if tensor.shape != shape or tensor.dtype != spec.dtype:
        raise FaultError(
            f"{blob.key!r} in {blob.path} is {tensor.dtype} {list(tensor.shape)}, "
            f"and the definition has {spec.dtype} {list(shape)}"
        )
    return tensor
