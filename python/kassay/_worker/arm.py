"""A function or module as an arm. The C++ worker calls these methods; only `call` and `replay` are timed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from kassay._worker.failures import FaultError, ResultError
from kassay._worker.generated import copy_generated
from kassay._worker.memory import ResultPlaces, allocated_bytes, release_cache, take_peak_bytes
from kassay._worker.problems import Builder, Problem
from kassay._worker.signature import Placeholder, Returned, Shared, Signature, same_layout
from kassay._worker.variations import require_unchanged, viewed


@dataclass
class Slot:
    tensors: list[torch.Tensor]
    read_only: set[int]
    """The storages that no result may be a view of."""
    arguments: list[Any] = field(default_factory=list)
    views: list[torch.Tensor] = field(default_factory=list)
    """The arguments' tensors in a variation's layout."""
    outputs: list[torch.Tensor] = field(default_factory=list)
    """Of the forward pass, while a backward pass waits to be timed."""
    results: list[torch.Tensor] = field(default_factory=list)
    graph: tuple[Any, list[torch.Tensor]] | None = None
    is_staged: bool = False


class TorchArm:
    def __init__(self, problem: Problem, build: Builder) -> None:
        self._problem = problem
        self._device = problem.device
        self._build = build
        self._models: dict[tuple[Any, ...], tuple[Any, int]] = {}
        self._slots: list[Slot] = []
        self._reuses_results = False
        self._handed_over: list[torch.Tensor] = []
        self._select(0, {})  # now, while the other workers build theirs

    def _select(self, case: int, axes: dict[str, int]) -> None:
        """A listed case's model is kept, with the memory that it takes, so that it is compiled and tuned only once."""
        sizes = self._problem.cases[case] | axes
        self._problem.select(sizes)
        key = (case, *axes.items()) if self._problem.models_depend_on_case else (0,)
        self._models = {other: kept for other, kept in self._models.items() if len(other) == 1 or other == key}
        if key not in self._models:
            before = allocated_bytes(self._device)
            model = self._build(sizes)
            self._models[key] = model, allocated_bytes(self._device) - before
        self._model = self._models[key][0]
        self._idle_bytes = sum(size for other, (_, size) in self._models.items() if other != key)

    def bind(self, signature: str, addresses: list[list[int]], precision: str) -> None:
        self._signature = Signature.decode(signature)
        self._slots.clear()
        self._select(self._signature.case, self._signature.axes)
        if precision in ("fp64", "fp32"):
            torch.backends.cudnn.allow_tf32 = False
        torch.set_grad_enabled(self._signature.phase != "inference")
        shared = self._signature.tensors
        self._results = [one for one in shared if one.access == "output"]
        self._places = ResultPlaces(self._results, self._device)
        for slot in addresses:
            tensors = [one.at(at, self._device, self._dtype(one)) for one, at in zip(shared, slot, strict=True)]
            for one, tensor in zip(shared, tensors, strict=True):
                tensor.requires_grad_(one.requires_grad)
            self._slots.append(
                Slot(tensors, {at for one, at in zip(shared, slot, strict=True) if one.access == "input"})
            )

    def unbind(self) -> None:
        self._slots.clear()
        self._handed_over = []
        self.release_memory()

    def stage(self, index: int) -> None:
        slot = self._slots[index]
        count = self._signature.argument_count
        slot.views = viewed(slot.tensors[:count], self._signature.tensors[:count], self._signature.variation)

        def argument(placeholder: Placeholder) -> torch.Tensor:
            tensor = slot.views[placeholder.index]
            may_change = self._signature.tensors[placeholder.index].access != "input"
            return tensor.clone() if may_change and tensor.requires_grad else tensor  # autograd protects a leaf

        slot.arguments = tree_map_only(Placeholder, argument, self._signature.arguments)
        if self._signature.phase == "backward":
            self._stage_backward(slot)
        self._places.poison_next()
        slot.is_staged = True

    def _stage_backward(self, slot: Slot) -> None:
        pairs = zip(self._forward(slot), self._signature.returned, strict=True)
        slot.outputs = [output for output, expected in pairs if expected.differentiable]
        if not all(output.requires_grad for output in slot.outputs):
            raise ResultError("it has no backward pass: its result is not connected to its inputs in autograd")
        parameters = self._parameters()
        self._targets = {one: parameters[one] for one in self._signature.gradients if isinstance(one, str)}

    def _parameters(self) -> dict[str, torch.Tensor]:
        """By the reference's names, or else in its order."""
        own: dict[str, torch.Tensor] = (
            dict(self._model.named_parameters()) if isinstance(self._model, torch.nn.Module) else {}
        )
        names = self._signature.parameters
        if all(one in own for one in self._signature.gradients if isinstance(one, str)):
            return own
        if len(own) != len(names):
            raise FaultError(f"its parameters ({', '.join(own)}) do not match the reference's ({', '.join(names)})")
        return dict(zip(names, own.values(), strict=True))

    def call(self, index: int) -> None:
        slot = self._slots[index]
        slot.results = self._backward(slot) if self._signature.phase == "backward" else self._forward(slot)
        if self._reuses_results and sum(one.is_staged for one in self._slots) > 1:
            slot.results = [result.clone() for result in slot.results]  # back to back, the next call would overwrite it

    def _forward(self, slot: Slot) -> list[torch.Tensor]:
        returned = self._run_model(slot.arguments)
        outputs = (
            [returned] if type(returned) is torch.Tensor else [one for one in tree_leaves(returned) if one is not None]
        )
        if len(outputs) != len(self._signature.returned):
            raise ResultError(
                f"it returned {len(outputs)} values, and the reference {len(self._signature.returned)} tensors"
            )
        return [
            self._finished(one, expected, slot) for one, expected in zip(outputs, self._signature.returned, strict=True)
        ]

    def _backward(self, slot: Slot) -> list[torch.Tensor]:
        targets = [
            self._targets[one] if isinstance(one, str) else slot.tensors[one] for one in self._signature.gradients
        ]
        incoming = slot.tensors[self._signature.argument_count :][: len(slot.outputs)]
        gradients = torch.autograd.grad(slot.outputs, targets, incoming, allow_unused=True)
        for gradient, expected in zip(gradients, self._results, strict=True):
            self._check(gradient, expected)
        return [gradient.resolve_neg() for gradient in gradients]

    def _check(self, value: Any, expected: Returned | Shared) -> None:
        if type(value) not in (torch.Tensor, torch.nn.Parameter):  # a subclass could put its work off
            raise ResultError(f"its {expected.name} is {type(value).__name__}, and must be a plain torch.Tensor")
        if value.shape != expected.shape:
            raise ResultError(
                f"its {expected.name} has the shape {list(value.shape)}, and the reference's {list(expected.shape)}"
            )
        if value.dtype != expected.dtype:
            raise ResultError(f"its {expected.name} has the dtype {value.dtype}, and the reference's {expected.dtype}")
        if value.device != self._device:
            raise ResultError(f"its {expected.name} is on {value.device}, and the reference's on {self._device}")

    def _finished(self, output: Any, expected: Returned, slot: Slot) -> torch.Tensor:
        """The copy to the shared buffer is not timed, so it must have no work left to do: a view, a broadcast or
        another layout than the reference's is made real here, inside the window."""
        self._check(output, expected)
        strides = expected.strides
        if strides is None or (
            (output.stride() == strides or same_layout(expected.shape, output.stride(), strides))
            and not output.is_neg()
            and output.untyped_storage().data_ptr() not in slot.read_only
        ):
            return output  # type: ignore[no-any-return]
        return torch.empty_strided(expected.shape, strides, dtype=output.dtype, device=self._device).copy_(output)

    def collect(self, index: int) -> None:
        slot = self._slots[index]
        require_unchanged(slot.views, slot.tensors, self._signature)
        results = [result.detach() for result in slot.results]
        for target, result in zip(slot.tensors[len(slot.tensors) - len(results) :], results, strict=True):
            target.copy_(result)
        shared = {tensor.data_ptr() for tensor in slot.tensors}
        own = [result for result in results if result.untyped_storage().data_ptr() not in shared]
        if self._problem.caller_owns_outputs and slot.graph is None:
            self._hand_over(own)
        self._places.hold(own)
        slot.arguments, slot.views, slot.outputs, slot.results, slot.is_staged = [], [], [], [], False

    def _hand_over(self, results: list[torch.Tensor]) -> None:
        """The last call's results are still held here, so only an arm that reuses a buffer can return their memory."""
        earlier = {result.data_ptr() for result in self._handed_over if result.numel() > 0}
        if any(result.data_ptr() in earlier for result in results):
            raise ResultError("it wrote over the result of its last call, which the problem says is the caller's")
        self._handed_over = results

    def capture(self, count: int) -> None:
        if self._signature.phase == "backward":
            raise FaultError("kassay does not capture backward passes")
        with torch.cuda.stream(torch.cuda.Stream()):
            for index, slot in enumerate(self._slots[:count]):
                self.stage(index)
                if index == 0:
                    self._forward(slot)  # libraries set up each stream on its first use
                    torch.cuda.synchronize()
                graph = torch.cuda.CUDAGraph()
                graph.capture_begin()
                results = self._forward(slot)
                graph.capture_end()
                slot.graph, slot.is_staged = (graph, results), False

    def replay(self, index: int) -> None:
        slot = self._slots[index]
        assert slot.graph is not None
        graph, slot.results = slot.graph
        graph.replay()

    def release_memory(self) -> int | None:
        is_kept = self._places.release()
        is_kept &= not self._problem.caller_owns_outputs
        self._reuses_results |= is_kept and bool(self._slots) and self._slots[0].graph is None
        if self._device.type != "cuda":
            return None
        release_cache(self._device)
        return max(0, take_peak_bytes() - self._idle_bytes)

    def answer(self, folder: str) -> str:
        copy_generated(Path(folder))
        return ""

    def _run_model(self, arguments: list[Any]) -> Any:
        return self._model(*arguments)

    def _dtype(self, tensor: Shared) -> torch.dtype:
        return tensor.dtype
