"""A task: a whole model, examples and a metric. To the judge, each example is a case that differs in one axis."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from kassay._worker.failures import FaultError
from kassay._worker.problems import PUBLIC_SEED, Builder, Problem, run_file, seed_everything
from kassay._worker.source import Description, Source


class Task(Problem):
    models_depend_on_case = False

    def __init__(self, path: Path, device: torch.device) -> None:
        self.names = vars(run_file(path, "kassay_task", {}))
        for name in ("get_model", "get_examples", "score"):
            if not callable(self.names.get(name)):
                raise FaultError(f"a task defines get_model, get_examples and score, and this file has no {name}")
        super().__init__({}, device)

    @cached_property
    def examples(self) -> Sequence[tuple[Any, Any]]:
        """Only the trusted worker asks for these."""
        seed_everything(PUBLIC_SEED)
        examples = self.names["get_examples"]()
        return examples if isinstance(examples, Sequence) else list(examples)

    def example(self, number: int) -> tuple[Any, Any]:
        example = self.examples[number]
        if not isinstance(example, tuple | list) or len(example) != 2:
            raise FaultError("each example must be a pair: the model's arguments, and what score needs besides")
        return example

    @cached_property
    def _model(self) -> Any:
        seed_everything(PUBLIC_SEED)
        model = self._placed(self.names["get_model"]())
        return model.eval() if isinstance(model, torch.nn.Module) else model

    def defaults(self) -> dict[str, Any]:
        return {}

    def reference(self, case: dict[str, Any]) -> Any:
        return self._model

    def implementation(self, path: Path) -> Builder:
        apply = vars(run_file(path, "kassay_arm", {})).get("apply")
        if not callable(apply):
            raise FaultError(f"{path.name} defines no apply(model), which changes the model or returns another")
        changed = apply(self._model)
        return lambda _: self._placed(self._model if changed is None else changed)

    def _make_inputs(self, case: dict[str, Any]) -> Any:
        # Copies, because the model may overwrite its arguments.
        return tree_map_only(torch.Tensor, torch.clone, self.example(case["example"])[0])


class Scorer(Source):
    """Deals the examples, and scores the results that an arm leaves in the shared buffer."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._task = task
        self._outputs: list[torch.Tensor] = []

    def declarations(self) -> str:
        self._task.reference({})
        return f"{len(self._task.examples)} {self._task.names.get('metric', '')!s:.100}"

    def describe(self, index: int, axes: list[tuple[str, int]], variation: str) -> Description | None:
        return super().describe(0, [("example", index)], "")

    def bind(self, signature: str, addresses: list[list[int]], precision: str) -> None:
        super().bind(signature, addresses, precision)
        places = zip(self._signature.tensors, addresses[0], strict=True)
        self._outputs = [one.at(at, self._task.device, one.dtype) for one, at in places if one.access == "output"]

    def unbind(self) -> None:
        super().unbind()
        self._outputs = []

    def score(self) -> float:
        target = self._task.example(self._signature.axes["example"])[1]
        target = tree_map_only(torch.Tensor, lambda one: one.to(self._task.device), target)
        output = self._outputs[0] if len(self._outputs) == 1 else tuple(self._outputs)
        return float(self._task.names["score"](output, target))
