"""The two forms of a Python problem: a KernelBench file, and the callables of the Python API."""

import inspect
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from kassay._shipping import unship
from kassay._worker.declarations import as_toml
from kassay._worker.failures import FaultError
from kassay._worker.parameters import with_random_parameters

Builder = Callable[[dict[str, Any]], Any]
"""Makes the function or module that serves a case."""

MAX_CASES = 1000
PUBLIC_SEED = 42
"""Set before each constructor, as KernelBench does, so that all arms get the same parameters."""


def seed_everything(seed: int) -> None:
    torch.manual_seed(seed)
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed([seed & 0xFFFFFFFF, seed >> 32])


@contextmanager
def _ignoring_seeds() -> Iterator[None]:
    """Input functions often set a seed of their own, which would give every call the same inputs."""
    seeders = [(torch, "manual_seed"), (torch.cuda, "manual_seed"), (torch.cuda, "manual_seed_all"), (random, "seed")]
    if numpy := sys.modules.get("numpy"):
        seeders.append((numpy.random, "seed"))
    originals = [getattr(owner, name) for owner, name in seeders]
    for owner, name in seeders:
        setattr(owner, name, lambda *_, **__: None)
    try:
        yield
    finally:
        for (owner, name), original in zip(seeders, originals, strict=True):
            setattr(owner, name, original)


class Problem(ABC):
    models_depend_on_case = True
    passes_buffers = False
    """Whether the arguments include memory for the results, which an arm may use or leave."""
    may_draw = False
    """Whether the reference's result is known not to depend on the random numbers that it draws."""
    argument_names: Sequence[str] = ()
    output_names: Sequence[str] = ()

    def __init__(self, declared: Mapping[str, Any], device: torch.device) -> None:
        self.device = device
        self.cases: list[dict[str, Any]] = declared.get("cases", [{}])
        if not isinstance(self.cases, Sequence) or not all(isinstance(case, dict) for case in self.cases):
            raise FaultError("`cases` must be a list of dicts, such as [{'n': 4096}]")
        if not 1 <= len(self.cases) <= MAX_CASES:
            raise FaultError(f"`cases` must list 1 to {MAX_CASES} cases")
        self.backward = declared.get("backward") is True
        in_place = declared.get("in_place", ())
        self.in_place: Sequence[str | int] = [in_place] if isinstance(in_place, str) else in_place
        if not isinstance(self.in_place, Sequence):
            raise FaultError("`in_place` must list arguments by name or position")
        self.declarations = as_toml(declared)
        any_size = declared.get("any_size") or ()
        self.free_axes: Iterable[str] = [any_size] if isinstance(any_size, str) else any_size
        self.check_outputs: Callable[..., Any] | None = declared.get("check_outputs")
        self._dont_care: Callable[..., Any] | None = declared.get("dont_care")
        if self.check_outputs and self.backward:
            raise FaultError("`check_outputs` cannot judge gradients; leave out `backward`")
        owner = str(declared.get("output_owner", "arm")).strip().lower()
        if owner not in ("arm", "caller"):
            raise FaultError('`output_owner` must be "arm" or "caller"')
        self.caller_owns_outputs = owner == "caller"

    def blank(self, results: Sequence[torch.Tensor], arguments: list[Any]) -> None:
        """Zeroes the elements that do not count."""
        if self._dont_care is None:
            return
        masks = self._dont_care(*arguments)
        masks = [masks] if torch.is_tensor(masks) else masks
        if len(masks) != len(results):
            raise FaultError(f"`dont_care` must return a mask, or None, for each of the {len(results)} outputs")
        for result, mask in zip(results, masks, strict=True):
            if mask is not None:
                result.copy_(torch.where(mask.to(result.device), torch.zeros_like(result), result))

    def inputs(self, case: dict[str, Any], seed: int) -> list[Any]:
        seed_everything(seed)
        with self.device, _ignoring_seeds():
            arguments = self._make_inputs(case)
        return list(arguments) if isinstance(arguments, list | tuple) else [arguments]

    def select(self, case: dict[str, Any]) -> None:  # noqa: B027
        """Makes this the case that the problem's code sees."""

    @abstractmethod
    def defaults(self) -> dict[str, Any]:
        """The values that a case may set, as they are if it does not."""

    @abstractmethod
    def reference(self, case: dict[str, Any]) -> Any: ...

    @abstractmethod
    def implementation(self, path: Path) -> Builder:
        """A candidate, or a baseline of the user's own."""

    @abstractmethod
    def _make_inputs(self, case: dict[str, Any]) -> Any: ...

    def _placed(self, model: Any) -> Any:
        if isinstance(model, torch.nn.Module):
            model.to(self.device)
            for module in model.modules():
                if isinstance(module, torch.nn.modules.dropout._DropoutNd):  # no two arms would drop the same values
                    module.eval()
        return model


class FileProblem(Problem):
    """A case sets module-level names, such as `batch_size`, or parameters of the two input functions."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self._names = vars(run_file(path, "kassay_problem", {}))
        for name in ("Model", "get_inputs"):
            if not callable(self._names.get(name)):
                raise FaultError(f"a KernelBench problem defines Model and get_inputs, and this file has no {name}")
        self._names.setdefault("get_init_inputs", lambda: [])
        self._namespaces = [self._names]
        super().__init__(self._names, device)
        known = {*self._names, *self._parameters("get_inputs"), *self._parameters("get_init_inputs")}
        for name in {name for case in self.cases for name in case} - known:
            raise FaultError(
                f"a case sets {name!r}, which is neither a module-level name nor a parameter of get_inputs"
            )
        settable = [name for names in (*self.cases, self.free_axes) for name in names]
        self._defaults = {name: self._names[name] for name in settable if name in self._names}

    def defaults(self) -> dict[str, Any]:
        return self._defaults | _defaults_of(self._names["get_inputs"])

    def select(self, case: dict[str, Any]) -> None:
        for names in self._namespaces:
            names.update({name: case.get(name, default) for name, default in self._defaults.items()})

    def reference(self, case: dict[str, Any]) -> Any:
        return self._construct(self._names["Model"], case)

    def implementation(self, path: Path) -> Builder:
        # KernelBench runs a solution among the problem's names, and some solutions rely on that.
        inherited = {
            name: value for name, value in self._names.items() if name != "ModelNew" and not name.startswith("__")
        }
        self._namespaces.append(vars(run_file(path, "kassay_arm", inherited)))
        model = self._namespaces[-1].get("ModelNew")
        if not callable(model):
            raise FaultError(f"{path.name} defines no ModelNew, the module that takes the place of the problem's Model")
        return lambda case: self._construct(model, case)

    def _parameters(self, function: str) -> Mapping[str, Any]:
        return inspect.signature(self._names[function]).parameters

    def _call(self, function: str, case: dict[str, Any]) -> Any:
        self.select(case)
        return self._names[function](**{name: case[name] for name in self._parameters(function) if name in case})

    def _make_inputs(self, case: dict[str, Any]) -> Any:
        return self._call("get_inputs", case)

    def _construct(self, model: Callable[..., Any], case: dict[str, Any]) -> Any:
        seed_everything(PUBLIC_SEED)
        arguments = [
            one.to(self.device) if torch.is_tensor(one) else one for one in self._call("get_init_inputs", case) or []
        ]
        seed_everything(PUBLIC_SEED)
        if self._names.get("randomise_parameters") is False:
            return self._placed(model(*arguments))
        return self._placed(with_random_parameters(lambda: model(*arguments)))


class CallableProblem(Problem):
    models_depend_on_case = False

    def __init__(self, path: Path, device: torch.device) -> None:
        self._declared = unship(path)
        super().__init__(self._declared, device)

    def defaults(self) -> dict[str, Any]:
        return _defaults_of(self._declared["inputs"])

    def reference(self, case: dict[str, Any]) -> Any:
        return self._placed(self._declared["reference"])

    def implementation(self, path: Path) -> Builder:
        model = unship(path)
        reference = self._declared["reference"]
        if _state_layout(reference) and _state_layout(model) == _state_layout(reference):
            model.load_state_dict(reference.state_dict())  # the two were most likely initialised apart
        return lambda _: self._placed(model)

    def _make_inputs(self, case: dict[str, Any]) -> Any:
        return self._declared["inputs"](**case)


def _defaults_of(function: Callable[..., Any]) -> dict[str, Any]:
    return {
        one.name: one.default for one in inspect.signature(function).parameters.values() if one.default is not one.empty
    }


def _state_layout(model: Any) -> dict[str, Any]:
    state = model.state_dict() if isinstance(model, torch.nn.Module) else {}
    return {name: (tensor.shape, tensor.dtype) for name, tensor in state.items() if torch.is_tensor(tensor)}


def run_file(path: Path, name: str, inherited: Mapping[str, Any]) -> ModuleType:
    """As a module whose source Triton can read, and whose neighbours it can import."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path.absolute())
    vars(module).update(inherited)
    sys.path.append(str(path.absolute().parent))
    exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    return module
