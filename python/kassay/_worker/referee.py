"""Runs a problem's own mask and check on the results that an arm has left in the shared buffer."""

import torch

from kassay._worker.arm import TorchArm
from kassay._worker.failures import FaultError
from kassay._worker.problems import Problem


class Referee(TorchArm):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, lambda _: None)

    def call(self, index: int) -> None:
        slot = self._slots[index]
        results = slot.tensors[len(slot.tensors) - len(self._results) :]
        if self._signature.phase != "backward":
            self._problem.blank(results, slot.arguments)
        if self._problem.check_outputs is None:
            return
        verdict = self._problem.check_outputs(results[0] if len(results) == 1 else tuple(results), *slot.arguments)
        if isinstance(verdict, str):
            raise FaultError(verdict)
        if verdict is not None and not torch.as_tensor(verdict).all():
            raise FaultError("check_outputs returned False")
