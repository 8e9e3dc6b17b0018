"""One run of the reference, which shows what it takes, overwrites and returns."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

from kassay._worker.failures import FaultError
from kassay._worker.parameters import uniform_parameters
from kassay._worker.problems import PUBLIC_SEED, Problem
from kassay._worker.signature import Access, Placeholder, Returned, Shared, Signature, dense_strides, same_layout
from kassay._worker.variations import in_varied_dtype, viewed
from kassay._worker.work import FlopCount

GRAD_OUTPUT = "grad_output"


class CudnnWatch(TorchFunctionMode):
    """Notices the float32 operations for which cuDNN may pick TF32, which depends on their shape and layout."""

    saw_one = False

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if getattr(function, "__name__", "").startswith(("conv", "lstm", "gru", "rnn_")):
            self.saw_one |= any(one.dtype == torch.float32 for one in tensors_in((args, kwargs)))
        return function(*args, **(kwargs or {}))


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def _numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}.{i}" for i in range(count)]


def _storage(tensor: torch.Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _is_blank(tensor: torch.Tensor) -> bool:
    """All zeros, or all one bits, which is what torch.empty gives in a problem that passes buffers."""
    memory = torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())
    return memory.numel() > 0 and (int(memory.max()) == 0 or int(memory.min()) == 0xFF)


def _result(name: str, tensor: torch.Tensor) -> Shared:
    return Shared(name, tensor.dtype, tuple(tensor.shape), torch.empty(tensor.shape, device="meta").stride(), "output")


class Trial:
    def __init__(self, problem: Problem, number: int, axes: dict[str, int], variation: str) -> None:
        self._problem = problem
        self._number = number
        self._axes = axes
        self._variation = variation
        self._model = problem.reference(problem.cases[number] | axes)
        arguments = problem.inputs(problem.cases[number] | axes, PUBLIC_SEED)
        arguments = tree_map_only(torch.Tensor, lambda tensor: in_varied_dtype(tensor, variation), arguments)
        made = tensors_in(arguments)
        counter = iter(range(len(made)))
        self._arguments = tree_map_only(torch.Tensor, lambda _: Placeholder(next(counter)), arguments)
        self._inputs = [tensor.detach().to(problem.device) for tensor in made]
        self._shared = self._describe_inputs(arguments, made)
        named = self._model.named_parameters() if isinstance(self._model, torch.nn.Module) else []
        self._parameters = dict(named)
        self._undeclared_writes: list[str] = []
        self.uniform_parameters = uniform_parameters(self._model)
        self.cudnn = CudnnWatch()
        self.work = FlopCount()

    def _describe_inputs(self, arguments: list[Any], made: list[torch.Tensor]) -> list[Shared]:
        function = self._model.forward if isinstance(self._model, torch.nn.Module) else self._model
        try:
            known = [
                one.name for one in inspect.signature(function).parameters.values() if one.kind < one.VAR_POSITIONAL
            ]
        except ValueError:  # a built-in
            known = []
        known = list(self._problem.argument_names) or known
        names = [known[i] if i < len(known) else f"argument{i}" for i in range(len(arguments))]
        for declared in self._problem.in_place:
            if declared not in (*names, *range(len(names)), GRAD_OUTPUT):
                raise FaultError(f"in_place names {declared!r}, but the arguments are {', '.join(names)}")
        chosen = any(tensor.requires_grad for tensor in made)  # otherwise every floating input gets a gradient
        shared = []
        for position, (name, argument) in enumerate(zip(names, arguments, strict=True)):
            access: Access = "scratch" if {name, position} & set(self._problem.in_place) else "input"
            tensors = tensors_in(argument)
            for title, one in zip(_numbered(name, len(tensors)), tensors, strict=True):
                wanted = self._problem.backward and (one.requires_grad if chosen else one.is_floating_point())
                shared.append(Shared(title, one.dtype, tuple(one.shape), dense_strides(one), access, wanted))
        return shared

    def signatures(self) -> list[Signature]:
        with torch.set_grad_enabled(self._problem.backward):
            leaves = [
                tensor.requires_grad_(one.requires_grad) for tensor, one in zip(self._inputs, self._shared, strict=True)
            ]
            tensors = [leaf.clone() if leaf.requires_grad else leaf for leaf in leaves]
            outputs = self._run(viewed(tensors, self._shared, self._variation))
            forward = self._forward_signature(outputs)
            return [forward, self._backward_signature(forward, outputs)] if self._problem.backward else [forward]

    def _run(self, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
        versions = [tensor._version for tensor in tensors]
        # A kernel can write without counting a version, so a declared argument's values are compared too.
        before = {i: tensors[i].clone() for i, one in enumerate(self._shared) if one.access == "scratch"}
        blank = {i for i, tensor in enumerate(tensors) if self._problem.passes_buffers and _is_blank(tensor)}
        generator = torch.cuda if self._problem.device.type == "cuda" else torch
        random_state = generator.get_rng_state()
        with self.cudnn, self.work:
            returned = self._model(*tree_map_only(Placeholder, lambda one: tensors[one.index], self._arguments))
        may_draw = self._problem.may_draw or self._problem.check_outputs is not None
        if not may_draw and not torch.equal(random_state, generator.get_rng_state()):
            raise FaultError(
                "the reference draws random numbers, so no result could match it; "
                "pass them in as inputs, or judge results with check_outputs"
            )
        results = {_storage(one) for one in tensors_in(returned)} if self._problem.passes_buffers else set()
        buffers = set()
        for i, tensor in enumerate(tensors):
            is_written = tensor._version != versions[i] or (i in before and not torch.equal(before[i], tensor))
            is_buffer = _storage(tensor) in results if is_written else i in blank
            if is_buffer:
                buffers.add(i)
                self._shared[i] = replace(self._shared[i], access="scratch")
            elif is_written:
                # In an argument that is not declared, what the reference leaves may be an accident.
                self._undeclared_writes += [] if i in before else [self._shared[i].name]
                is_result = i in before and not self._problem.backward
                self._shared[i] = replace(self._shared[i], access="in_place" if is_result else "scratch")
        self._storages = {_storage(tensor) for i, tensor in enumerate(tensors) if i not in buffers}
        for leaf in tree_leaves(returned):
            if leaf is not None and not isinstance(leaf, torch.Tensor):
                raise FaultError(f"the reference must return tensors, not {type(leaf).__name__}")
        return tensors_in(returned)

    def _forward_signature(self, outputs: list[torch.Tensor]) -> Signature:
        if not outputs and all(one.access != "in_place" for one in self._shared):
            raise FaultError(
                "the reference returns no tensor; if it writes its result to an argument, list that in in_place"
            )
        names = self._problem.output_names or _numbered("output", len(outputs))
        returned = []
        for name, one in zip(names, outputs, strict=True):
            if one.device != self._problem.device:
                raise FaultError(
                    f"the reference returns a tensor on {one.device}, and the run is on {self._problem.device}"
                )
            own = _storage(one) not in self._storages and same_layout(one.shape, one.stride(), dense_strides(one))
            returned.append(
                Returned(name, one.dtype, tuple(one.shape), one.stride() if own else None, one.requires_grad)
            )
        return Signature(
            case=self._number,
            axes=self._axes,
            variation=self._variation,
            phase="forward" if self._problem.backward else "inference",
            arguments=self._arguments,
            tensors=self._shared + list(map(_result, names, outputs)),
            argument_count=len(self._shared),
            returned=returned,
            gradients=[],
            parameters=list(self._parameters),
            undeclared_writes=self._undeclared_writes,
        )

    def _backward_signature(self, forward: Signature, outputs: list[torch.Tensor]) -> Signature:
        outputs = [one for one in outputs if one.requires_grad]
        if not outputs:
            raise FaultError("there is no backward pass: no output of the reference needs a gradient")
        targets: dict[int | str, torch.Tensor] = {i: one for i, one in enumerate(self._inputs) if one.requires_grad}
        targets |= {name: one for name, one in self._parameters.items() if one.requires_grad}
        found = torch.autograd.grad(
            outputs, list(targets.values()), list(map(torch.ones_like, outputs)), allow_unused=True
        )
        gradients = {target: one for target, one in zip(targets, found, strict=True) if one is not None}

        access: Access = "scratch" if GRAD_OUTPUT in self._problem.in_place else "input"
        incoming = [replace(one, access=access) for one in map(_result, _numbered(GRAD_OUTPUT, len(outputs)), outputs)]
        results = [
            _result(f"{self._shared[target].name if isinstance(target, int) else target}.grad", one)
            for target, one in gradients.items()
        ]
        return replace(forward, phase="backward", tensors=self._shared + incoming + results, gradients=list(gradients))
