"""A definition with its workloads as a problem, and its solutions as arms."""

import inspect
import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from kassay._worker.arm import Slot, TorchArm
from kassay._worker.failures import FaultError, ResultError
from kassay._worker.formats.building import build
from kassay._worker.formats.definition import Definition
from kassay._worker.formats.inputs import random_tensor, stored_tensor, tensor_by_role
from kassay._worker.formats.problem import CaseFacts, ForeignProblem, Ruling, making_inputs
from kassay._worker.formats.rules import flashinfer_rule, sol_rule
from kassay._worker.formats.solution import read_solution
from kassay._worker.formats.workloads import Workload, read_workloads
from kassay._worker.problems import Builder, run_file


class DefinedProblem(ForeignProblem):
    models_depend_on_case = False

    def __init__(self, path: Path, device: torch.device) -> None:
        definition = self.definition = Definition(path)
        if definition.op_type == "sampling":
            raise FaultError("its results are random samples, and kassay has no test of a distribution")
        workloads = read_workloads(definition)
        self.is_sol = not workloads.are_traces
        self.format = "SOL-ExecBench" if self.is_sol else "FlashInfer-Bench"
        self.name, self.files = definition.name, workloads.files
        self.argument_names, self.output_names = list(definition.inputs), list(definition.outputs)
        self._workloads = dict(zip(_labels(workloads.each), workloads.each, strict=True))
        cases = [one.axes | {"uuid": label} for label, one in self._workloads.items()]
        super().__init__({"cases": cases}, device)
        self._stored: tuple[Workload | None, dict[str, torch.Tensor]] = None, {}

    def workload(self, case: dict[str, Any]) -> Workload:
        return self._workloads[case["uuid"]]

    def facts(self, number: int) -> CaseFacts:
        workload = self.workload(self.cases[number])
        return CaseFacts(workload=workload.written, files=[blob.path for blob in workload.blobs.values()])

    def reference(self, case: dict[str, Any]) -> Any:
        run = self.definition.function("run")
        # Inputs are passed in the order of their keys, which a tool that sorts them would change in silence.
        parameters, inputs = list(inspect.signature(run).parameters), list(self.definition.inputs)
        if parameters != inputs and sorted(parameters) == sorted(inputs):
            raise FaultError(f"`inputs` must be in the order of the reference's parameters: {', '.join(parameters)}")
        return self._returning(run)

    def implementation(self, path: Path) -> Builder:
        run = getattr(run_file(path, "kassay_arm", {}), "run", None)
        if not callable(run):
            raise FaultError(f"{path.name} defines no run, the function that takes the place of the reference's")
        return lambda _: self._returning(run)

    def arm(self, path: Path) -> TorchArm:
        if path.suffix.lower() != ".json":
            return super().arm(path)
        solution = read_solution(path)
        if solution.definition != self.name and not self.is_sol:  # SOL-ExecBench does not compare the names
            raise FaultError(f"it is a solution of {solution.definition!r}, and the problem is {self.name!r}")
        if solution.needs_cuda and self.device.type != "cuda":
            raise FaultError("it is written in CUDA, and the run is on the CPU")
        run = build(solution, Path(os.environ["TORCH_EXTENSIONS_DIR"]))
        if solution.passes_destinations:
            return DestinationArm(self, run)
        return TorchArm(self, lambda _: self._returning(run))

    def _returning(self, run: Callable[..., Any]) -> Callable[..., list[Any]]:
        """Results may be Python numbers, and may come in a dict by their names."""
        outputs, device = self.definition.outputs, self.device

        def returning(*arguments: Any) -> list[Any]:
            returned = run(*arguments)
            if isinstance(returned, dict):
                returned = [returned[name] for name in outputs if name in returned]
            elif not isinstance(returned, list | tuple):
                returned = [] if returned is None else [returned]
            if len(returned) != len(outputs):
                raise ResultError(f"it returned {len(returned)} of the definition's outputs ({', '.join(outputs)})")
            return [_dense(one, spec.dtype, device) for one, spec in zip(returned, outputs.values(), strict=True)]

        return returning

    def _make_inputs(self, case: dict[str, Any]) -> Any:
        workload = self.workload(case)
        given = {name: tensor.clone() for name, tensor in self._blobs(workload).items()}
        known = {**given, **workload.scalars, **self._custom(workload)}
        return [known[name] if name in known else self._random(name, workload) for name in self.definition.inputs]

    def _random(self, name: str, workload: Workload) -> Any:
        spec = self.definition.inputs[name]
        if spec.axes is None:
            return random_tensor((), spec.dtype).item()
        shape = spec.shape(workload.sizes)
        return tensor_by_role(name, spec, shape) if self.is_sol else random_tensor(shape, spec.dtype)

    def _blobs(self, workload: Workload) -> dict[str, torch.Tensor]:
        if self._stored[0] is not workload:
            tensors = {}
            for name, blob in workload.blobs.items():
                spec = self.definition.inputs[name]
                try:
                    tensors[name] = stored_tensor(blob, spec, spec.shape(workload.sizes)).to(self.device)
                except FaultError as error:
                    raise FaultError(f"{workload.origin}: {error}") from None
            self._stored = workload, tensors
        return self._stored[1]

    def _custom(self, workload: Workload) -> dict[str, Any]:
        if not workload.custom:
            return {}
        function = self.definition.custom_inputs
        make = self.definition.function(function)
        with making_inputs():
            made = make(workload.sizes | workload.scalars, self.device)
        if not isinstance(made, Mapping) or not all(name in made for name in workload.custom):
            raise FaultError(f"{function} must return a dict with {', '.join(workload.custom)}")
        return {name: made[name] for name in workload.custom}

    def rule(self, case: dict[str, Any], arguments: list[Any], results: list[torch.Tensor]) -> Ruling:
        outputs = zip(self.output_names, results, self.reference(case)(*arguments), strict=True)
        if self.is_sol:
            return sol_rule(self.workload(case).tolerance, outputs)
        return flashinfer_rule(self.definition, outputs)


def _dense(result: Any, dtype: torch.dtype, device: torch.device) -> Any:
    """These formats have no strides, so every arm owes the same layout, whichever the reference happens to make."""
    if type(result) is torch.Tensor:
        return result.contiguous()
    return torch.tensor(result, dtype=dtype, device=device) if isinstance(result, int | float) else result


def _labels(workloads: list[Workload]) -> list[str]:
    """The start of each uuid, or more where that is not enough to tell them apart."""
    starts = Counter(one.uuid[:8] for one in workloads)
    wholes = Counter(one.uuid[:36] for one in workloads)
    return [
        one.uuid[:8] if starts[one.uuid[:8]] == 1 else one.uuid[:36] + (f"#{i}" if wholes[one.uuid[:36]] > 1 else "")
        for i, one in enumerate(workloads, start=1)
    ]


class DestinationArm(TorchArm):
    """Takes its outputs after its inputs, and so writes straight into the judge's buffer, as a native arm does."""

    def __init__(self, problem: DefinedProblem, run: Callable[..., Any]) -> None:
        super().__init__(problem, lambda _: run)
        self._defined = problem

    def bind(self, signature: str, addresses: list[list[int]], precision: str) -> None:
        super().bind(signature, addresses, precision)
        sizes = self._defined.workload(self._defined.cases[self._signature.case]).sizes
        for result, spec in zip(self._results, self._defined.definition.outputs.values(), strict=True):
            if (result.dtype, result.shape) != (spec.dtype, spec.shape(sizes)):
                raise FaultError(
                    f"there is no destination for '{result.name}': the definition has {spec.dtype} "
                    f"{list(spec.shape(sizes))}, but its reference returns {result.dtype} {list(result.shape)}"
                )

    def stage(self, index: int) -> None:
        super().stage(index)
        if self._defined.is_sol:  # it promises zeros, where FlashInfer-Bench promises nothing
            for destination in self._destinations(self._slots[index]):
                destination.zero_()

    def _destinations(self, slot: Slot) -> list[torch.Tensor]:
        return slot.tensors[self._signature.argument_count :]

    def _forward(self, slot: Slot) -> list[torch.Tensor]:
        destinations = self._destinations(slot)
        self._model(*slot.arguments, *destinations)
        return destinations
