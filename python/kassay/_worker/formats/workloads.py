"""A definition's workloads: where they lie, and what each line says."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from kassay._worker.failures import FaultError
from kassay._worker.formats.definition import Definition
from kassay._worker.formats.documents import Node, read_json_lines
from kassay._worker.problems import MAX_CASES

_MOST_CHARACTERS = 20_000  # a workload travels to the judge in one message, escaped twice


@dataclass(frozen=True)
class Blob:
    path: Path
    key: str


@dataclass(frozen=True)
class Tolerance:
    """SOL-ExecBench's, with its defaults."""

    max_atol: float = 0.01
    max_rtol: float = 0.01
    required_matched_ratio: float = 0.99
    max_error_cap: float | None = None
    allow_negative_inf: bool = False


@dataclass(frozen=True)
class Workload:
    """An input that is in none of `scalars`, `blobs` and `custom` is random."""

    uuid: str
    origin: str
    written: str
    axes: dict[str, int]
    sizes: dict[str, int]
    scalars: dict[str, int | float | bool]
    blobs: dict[str, Blob]
    custom: list[str]
    tolerance: Tolerance


@dataclass(frozen=True)
class Workloads:
    files: list[Path]
    each: list[Workload]
    are_traces: bool
    """FlashInfer-Bench wraps each workload in a trace, and SOL-ExecBench does not."""


def read_workloads(definition: Definition) -> Workloads:
    files = _files_for(definition)
    lines = [(file, line) for file in files for line in read_json_lines(file)]
    are_traces = any(line["workload"].value is not None for _, line in lines)
    if are_traces:
        lines = [(file, line["workload"]) for file, line in lines if line["definition"].text() == definition.name]
    if not 1 <= len(lines) <= MAX_CASES:
        raise FaultError(f"{files[0]} must hold 1 to {MAX_CASES} workloads of {definition.name}, not {len(lines)}")
    return Workloads(files, [_workload(line, definition, file) for file, line in lines], are_traces)


def _files_for(definition: Definition) -> list[Path]:
    path = definition.path
    own = path.with_suffix(".jsonl")
    for beside in (own, path.with_name("workload.jsonl")):
        if beside.exists():
            return [beside]
    for folder in Path(os.path.normpath(path.absolute())).parents:
        if folder.name == "definitions":
            found = folder.with_name("workloads").rglob("*.jsonl")
            if named := sorted(one for one in found if one.stem in (path.stem, definition.name)):
                return named
    raise FaultError(
        f"it has no workloads: put workload.jsonl or {own.name} beside it, "
        f"or {own.name} under workloads/ where it lies under definitions/"
    )


def _workload(line: Node, definition: Definition, file: Path) -> Workload:
    written = json.dumps(line.value)
    if len(written) > _MOST_CHARACTERS:
        line.refuse(f"is over the limit of {_MOST_CHARACTERS} characters")
    axes = {name: size.size() for name, size in line["axes"].entries().items()}
    for name in definition.variables:
        line["axes"][name].size()
    scalars, blobs, custom = {}, {}, []
    for name, entry in line["inputs"].entries().items():
        if name not in definition.inputs:
            entry.refuse(f"is none of the definition's inputs ({', '.join(definition.inputs)})")
        implied = "scalar" if entry["value"].value is not None else "safetensors" if entry["path"].value else "random"
        kind = entry["type"].otherwise(implied).word(("random", "scalar", "safetensors", "custom"))
        if kind == "scalar":
            if not isinstance(entry["value"].value, int | float):
                entry["value"].refuse("must be a number, true or false")
            scalars[name] = entry["value"].value
        elif kind == "safetensors":
            blobs[name] = Blob(_locate(Path(entry["path"].text()), file), entry["tensor_key"].text())
        elif kind == "custom":
            if not definition.custom_inputs:
                entry.refuse("is custom, but the definition has no custom_inputs_entrypoint")
            custom.append(name)
    tolerance = _tolerance(line["tolerance"].otherwise({}))
    return Workload(
        line["uuid"].text(), line.origin, written, axes, definition.sizes(axes), scalars, blobs, custom, tolerance
    )


def _locate(blob: Path, workloads: Path) -> Path:
    """The path starts at a trace set's root, or at some folder above that. The longest match wins."""
    roots = [Path(root) for root in [os.environ.get("FLASHINFER_TRACE_DIR")] if root]
    folders = list(Path(os.path.normpath(workloads.absolute())).parents)
    trace_sets = [folder.parent for folder in folders if folder.name == "workloads"]
    places = [root / blob for root in (*trace_sets, *folders, *roots)]
    for start in range(1, len(blob.parts)):
        places += [root.joinpath(*blob.parts[start:]) for root in (*trace_sets, folders[0], *roots)]
    return next((place for place in places if os.path.isfile(place)), blob)  # noqa: PTH113 (is_file can raise)


def _tolerance(node: Node) -> Tolerance:
    usual = Tolerance()
    return Tolerance(
        node["max_atol"].otherwise(usual.max_atol).number(),
        node["max_rtol"].otherwise(usual.max_rtol).number(),
        node["required_matched_ratio"].otherwise(usual.required_matched_ratio).number(),
        None if node["max_error_cap"].value is None else node["max_error_cap"].number(),
        node["allow_negative_inf"].otherwise(usual.allow_negative_inf).flag(),
    )
