"""What the formats have in common, and the source that tells the judge about them."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from kassay._worker.arm import TorchArm
from kassay._worker.memory import release_cache
from kassay._worker.problems import Problem
from kassay._worker.signature import Placeholder
from kassay._worker.source import Source

_MOST_REASON_CHARACTERS = 1000


@dataclass(frozen=True)
class Ruling:
    """What a format's own rule says of one result."""

    passes: bool
    reason: str = ""
    correctness: dict[str, Any] = field(default_factory=dict)
    """The field of that name in its traces."""


@dataclass(frozen=True)
class CaseFacts:
    timed: bool = True
    workload: str = ""
    """In JSON, for the traces."""
    files: Sequence[Path] = ()


class ForeignProblem(Problem):
    format: str
    """One of the names in src/analyse/foreign.hpp."""
    name: str
    files: Sequence[Path]
    """All that the problem is made from, but for the cases' own."""

    @abstractmethod
    def facts(self, number: int) -> CaseFacts: ...

    @abstractmethod
    def rule(self, case: dict[str, Any], arguments: list[Any], results: list[torch.Tensor]) -> Ruling:
        """May overwrite both."""

    def arm(self, path: Path) -> TorchArm:
        return TorchArm(self, self.implementation(path))

    def defaults(self) -> dict[str, Any]:
        return {}


class _Blanking(TorchFunctionMode):
    """Uninitialised memory would make the same seed give other inputs, and might hold an earlier answer."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        if getattr(function, "__name__", "") in ("empty", "empty_like", "empty_strided", "new_empty"):
            result.untyped_storage().fill_(0 if result.dtype == torch.bool else 0xFF)
        return result


@contextmanager
def making_inputs() -> Iterator[None]:
    """For a format's own input function, which names its devices and seeds its own generators."""
    secret = torch.initial_seed()

    class Generator(torch.Generator):
        def __init__(self, *_: Any, **__: Any) -> None:
            self.manual_seed(0)

        def manual_seed(self, seed: int) -> Any:
            return super().manual_seed((seed + secret) % 2**64)

    with torch.device("cpu"), _Blanking(), patch.object(torch, "Generator", Generator):
        yield


class ForeignSource(Source):
    """Answers the questions of src/judge/foreign.hpp."""

    def __init__(self, problem: ForeignProblem) -> None:
        super().__init__(problem)
        self._foreign = problem
        self._addresses: list[int] = []

    def bind(self, signature: str, addresses: list[list[int]], precision: str) -> None:
        super().bind(signature, addresses, precision)
        self._addresses = addresses[0]

    def answer(self, question: str) -> str:
        problem = self._foreign
        if question == "problem":
            answer = {"format": problem.format, "name": problem.name, "files": problem.files}
        elif question == "ruling":
            answer = asdict(self._ruling())
            answer["reason"] = answer["reason"][:_MOST_REASON_CHARACTERS]
            release_cache(problem.device)
        else:
            answer = asdict(problem.facts(int(question.removeprefix("case "))))
        # A lone surrogate is no JSON that the judge would take.
        return json.dumps(answer, default=str, ensure_ascii=False).encode(errors="replace").decode()

    def _ruling(self) -> Ruling:
        signature, problem = self._signature, self._foreign
        places = zip(signature.tensors, self._addresses, strict=True)
        tensors = [one.at(address, problem.device, one.dtype) for one, address in places]
        # Copies, since the next arm is dealt the same inputs, and a rule may write to them.
        arguments = tree_map_only(Placeholder, lambda one: tensors[one.index].clone(), signature.arguments)
        return problem.rule(problem.cases[signature.case], arguments, tensors[signature.argument_count :])
