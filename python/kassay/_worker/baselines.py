"""The baselines that are made from a problem's reference."""

import os
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from kassay._worker.arm import TorchArm
from kassay._worker.problems import Builder, Problem

_COMPILE_MODES = {"compile": "default", "max-autotune": "max-autotune-no-cudagraphs"}  # graphs are --launch's matter
_UNCAST = "-uncast"
_AUTOCAST = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp8": torch.bfloat16}


def is_built_in(arm: str) -> bool:
    return arm.removesuffix(_UNCAST) in ("eager", *_COMPILE_MODES)


class Baseline(TorchArm):
    """Uses what the precision contract allows, or a candidate would win by the contract alone."""

    def __init__(self, problem: Problem, arm: str) -> None:
        kind = arm.removesuffix(_UNCAST)
        self._may_cast = kind == arm
        self._autocast: torch.dtype | None = None
        super().__init__(problem, problem.reference if kind == "eager" else _compiled(problem.reference, kind))

    def bind(self, signature: str, addresses: list[list[int]], precision: str) -> None:
        super().bind(signature, addresses, precision)
        if precision in ("tf32", *_AUTOCAST):
            torch.backends.cuda.matmul.allow_tf32 = True
        self._autocast = _AUTOCAST.get(precision) if self._may_cast else None

    def _run_model(self, arguments: list[Any]) -> Any:
        if self._autocast is None:
            return self._model(*arguments)
        with torch.autocast(self._device.type, self._autocast):
            outputs = [one for one in tree_leaves(self._model(*arguments)) if one is not None]
        return [one.to(expected.dtype) for one, expected in zip(outputs, self._signature.returned, strict=True)]


def _compiled(build: Builder, kind: str) -> Builder:
    if kind == "compile":
        # A pool of compiler processes takes longer to start than a few kernels take to compile.
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

    import torch._dynamo

    # Each case gets code for its own sizes. Past this limit PyTorch would fall back to eager, in silence.
    torch._dynamo.config.cache_size_limit = torch._dynamo.config.accumulated_cache_size_limit = 1 << 16

    def build_compiled(case: dict[str, Any]) -> Any:
        reference = build(case)
        if isinstance(reference, torch.nn.Module):
            reference.compile(mode=_COMPILE_MODES[kind], dynamic=False)  # in place, so that parameters keep their names
            return reference
        return torch.compile(reference, mode=_COMPILE_MODES[kind], dynamic=False)

    return build_compiled
