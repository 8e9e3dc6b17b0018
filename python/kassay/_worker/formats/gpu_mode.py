"""A GPU MODE task: task.yml, the files that it lists, and submissions that define custom_kernel."""

import importlib
import importlib.util
import inspect
import random
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from kassay._worker.failures import FaultError, explain
from kassay._worker.formats.documents import Node, read_text, read_yaml
from kassay._worker.formats.problem import CaseFacts, ForeignProblem, Ruling, making_inputs
from kassay._worker.problems import MAX_CASES, Builder, run_file
from kassay._worker.trial import tensors_in

_SEED_SPREAD = 4096
"""Some tasks add the seed to their values, so it stays near the listed one. The generators get the whole secret."""


class _ListedFiles:
    """Imports the task's files under the names that it gives them, from where they are."""

    def __init__(self, files: dict[str, Path]) -> None:
        self._files = files

    def find_spec(self, module: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if (path := self._files.get(f"{module}.py")) is None:
            return None
        return importlib.util.spec_from_file_location(module, path, loader=SourceFileLoader(module, str(path)))


class GpuModeTask(ForeignProblem):
    """Its benchmarks are checked and timed, and its tests are only checked."""

    format = "GPU MODE"
    models_depend_on_case = False
    passes_buffers = True
    may_draw = True

    def __init__(self, path: Path, device: torch.device) -> None:
        task = read_yaml(path)
        if task["lang"].otherwise("py").word(("py", "cu")) != "py":
            task["lang"].refuse("must be py: kassay runs no task whose evaluator is a C++ program")
        if task["multi_gpu"].otherwise(False).flag():
            task["multi_gpu"].refuse("is set, and kassay measures on one device")
        self.name = path.resolve().parent.name
        files = _listed_files(task["files"], path.absolute().parent)
        self.files = list(files.values())
        self._specs: list[dict[str, Any]] = []
        self._add_specs(task["benchmarks"])
        self._benchmarks = len(self._specs)
        self._add_specs(task["tests"])
        if not 1 <= len(self._specs) <= MAX_CASES:
            task.refuse(f"must list 1 to {MAX_CASES} tests and benchmarks")
        super().__init__({"cases": [_without_seed(spec) for spec in self._specs]}, device)

        sys.meta_path.insert(0, _ListedFiles(files))
        self._reference = importlib.import_module("reference")
        for function in ("ref_kernel", "generate_input"):
            if not callable(getattr(self._reference, function, None)):
                raise FaultError(f"{files['reference.py']} defines no {function}")
        self._require_fit()

    def _add_specs(self, listed: Node) -> None:
        """Every call gets a fresh seed, so entries that differ in nothing else are one case."""
        for entry in listed.otherwise([]).items(MAX_CASES):
            spec = {name: _argument(value) for name, value in entry.entries().items()}
            if _without_seed(spec) not in map(_without_seed, self._specs):
                self._specs.append(spec)

    def _require_fit(self) -> None:
        parameters = inspect.signature(self._reference.generate_input)
        for spec in self._specs:
            try:
                parameters.bind(**spec)
            except TypeError as error:
                raise FaultError(f"generate_input cannot be called with {spec}: {error}") from None

    def facts(self, number: int) -> CaseFacts:
        return CaseFacts(timed=number < self._benchmarks or self._benchmarks == 0)

    def reference(self, case: dict[str, Any]) -> Any:
        return _narrowing(self._reference.ref_kernel)

    def implementation(self, path: Path) -> Builder:
        if path.suffix.lower() != ".py":
            raise FaultError("a submission to a GPU MODE task is a .py file that defines custom_kernel")
        kernel = getattr(run_file(path, "submission", {}), "custom_kernel", None)
        if not callable(kernel):
            raise FaultError(f"{path.name} defines no custom_kernel")
        return lambda _: _narrowing(kernel)

    def _make_inputs(self, case: dict[str, Any]) -> Any:
        spec = dict(self._specs[self.cases.index(case)])
        if type(spec.get("seed")) is int:
            spec["seed"] += random.randrange(_SEED_SPREAD)
        with making_inputs():
            return [self._reference.generate_input(**spec)]

    def rule(self, case: dict[str, Any], arguments: list[Any], results: list[torch.Tensor]) -> Ruling:
        check = getattr(self._reference, "check_implementation", None)
        if not callable(check):
            raise FaultError("reference.py defines no check_implementation")
        # The results go in the tuple or dict that the reference's come in.
        remaining = iter(results)
        model = self._reference.ref_kernel(tree_map_only(torch.Tensor, torch.clone, arguments[0]))
        output = tree_map_only(torch.Tensor, lambda _: next(remaining), model)
        del model
        try:
            answer = check(arguments[0], output)
        except Exception as error:
            kind, text = explain(error)
            if kind == "out_of_memory":
                raise
            return Ruling(False, f"check_implementation raised {text.splitlines()[-1]}")
        passes, message = answer if isinstance(answer, tuple) else (not answer, answer)  # older tasks give the message
        return Ruling(bool(passes), "" if passes else str(message))


def _listed_files(listed: Node, folder: Path) -> dict[str, Path]:
    files = {}
    for entry in listed.items(most=100):
        name, source = entry["name"].text(), entry["source"].text()
        if source != "@SUBMISSION@":
            files[name] = (folder / source).resolve()
            read_text(files[name], f"{source}, which it lists")
    if "reference.py" not in files:
        listed.refuse("names no reference.py")
    return files


def _argument(value: Node) -> Any:
    for one in value.items(most=100) if isinstance(value.value, list) else [value]:
        if not isinstance(one.value, int | float | str):
            one.refuse("must be a number, a word, or a list of those")
    return value.value


def _without_seed(spec: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in spec.items() if name != "seed"}


def _narrowing(kernel: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A reference may return the float64 that it computes in, where the task is float32. GPU MODE compares values
    alone, so its submissions return either."""

    def run(data: Any) -> Any:
        result = kernel(data)
        if type(result) is not torch.Tensor or result.dtype != torch.float64:
            return result
        return result if any(one.dtype == torch.float64 for one in tensors_in(data)) else result.float()

    return run
