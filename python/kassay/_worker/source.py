"""The trusted worker that states a problem's cases and makes its inputs, on the device."""

from dataclasses import dataclass

import torch

from kassay._worker.failures import FaultError
from kassay._worker.families import Redrawing
from kassay._worker.memory import WORTH_RELEASING, release_cache
from kassay._worker.problems import Problem
from kassay._worker.signature import Shared, Signature, is_opaque
from kassay._worker.trial import Trial, tensors_in
from kassay._worker.variations import in_varied_dtype


@dataclass(frozen=True)
class Description:
    """The fields of the judge's Case."""

    name: str
    axes: list[tuple[str, int]]
    tensors: list[tuple[str, str, tuple[int, ...], str]]
    signature: str
    undeclared_writes: str
    uniform_parameters: str
    reference_precision: str
    flops: float
    """Zero where none were counted."""


def _judges_dtype(tensor: Shared) -> str:
    return "uint8" if tensor.access == "input" and is_opaque(tensor.dtype) else str(tensor.dtype)


def _varies(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() and not is_opaque(tensor.dtype)


class Source:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._slots: list[list[torch.Tensor]] = []
        self._signature: Signature
        self._latest: dict[object, list[Description]] = {}

    def declarations(self) -> str:
        return self._problem.declarations

    def describe(self, index: int, axes: list[tuple[str, int]], variation: str) -> Description | None:
        """A problem with a backward pass has two cases for each set of sizes."""
        number, phase = divmod(index, 2 if self._problem.backward else 1)
        if number >= len(self._problem.cases):
            return None
        key = (number, *axes, variation)
        if key not in self._latest:
            self._latest = {key: self._describe(Trial(self._problem, number, dict(axes), variation))}
            release_cache(self._problem.device)
        return self._latest[key][phase]

    def _describe(self, trial: Trial) -> list[Description]:
        signatures = trial.signatures()
        case = self._problem.cases[signatures[0].case] | signatures[0].axes
        words = [f"{name}={str(value).removeprefix('torch.')}" for name, value in case.items()]
        defaults = {name: value for name, value in self._problem.defaults().items() if name in self._problem.free_axes}
        may_use_tf32 = trial.cudnn.saw_one and self._problem.device.type == "cuda" and torch.backends.cudnn.allow_tf32
        return [
            Description(
                name=" ".join([*words, signature.phase] if self._problem.backward else words)[:200] or "default",
                axes=[
                    (name, size) for name, size in (defaults | case).items() if type(size) is int and abs(size) < 2**63
                ],
                tensors=[(one.name, _judges_dtype(one), one.shape, str(one.access)) for one in signature.tensors],
                signature=signature.encode(),
                undeclared_writes=", ".join(signature.undeclared_writes),
                uniform_parameters=", ".join(trial.uniform_parameters)[:200],
                reference_precision="tf32" if may_use_tf32 else "",
                flops=0.0 if signature.phase == "backward" else float(trial.work.flops),
            )
            for signature in signatures
        ]

    def bind(self, signature: str, addresses: list[list[int]], precision: str) -> None:
        self._signature = Signature.decode(signature)
        inputs = [one for one in self._signature.tensors if one.access != "output"]
        device = self._problem.device
        self._slots = [
            [one.at(at, device, one.dtype) for one, at in zip(inputs, slot, strict=False)] for slot in addresses
        ]

    def unbind(self) -> None:
        self._slots = []

    def fill(self, slot: int, seed: int, scale: float, pattern: str) -> None:
        """A scale of zero asks for the problem's own inputs."""
        count = self._signature.argument_count
        arguments = self._slots[slot][:count]
        try:
            # Indices that come from random floats would leave their bounds in another family, so they stay as they are.
            if scale == 0 or not all(map(_varies, arguments)):
                self._copy_arguments(arguments, seed, floats_only=False)
            if scale > 0:
                with Redrawing(scale, pattern) as redrawing:
                    self._copy_arguments(arguments, seed, floats_only=True)
                if redrawing.count == 0:
                    raise FaultError("its inputs do not come from torch.rand or torch.randn")
            for gradient in self._slots[slot][count:]:
                gradient.normal_()
        finally:
            if sum(tensor.nbytes for tensor in self._slots[slot]) > WORTH_RELEASING:  # asking the allocator is slow
                release_cache(self._problem.device)

    def _copy_arguments(self, targets: list[torch.Tensor], seed: int, *, floats_only: bool) -> None:
        case = self._problem.cases[self._signature.case] | self._signature.axes
        made = [in_varied_dtype(one, self._signature.variation) for one in tensors_in(self._problem.inputs(case, seed))]
        if [(one.shape, one.dtype) for one in made] != [(one.shape, one.dtype) for one in targets]:
            raise FaultError("the inputs' shapes or dtypes change from call to call; list each size as a case")
        for target, tensor in zip(targets, made, strict=True):
            if _varies(target) or not floats_only:
                target.copy_(tensor)
