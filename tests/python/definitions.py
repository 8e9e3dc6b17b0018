"""Writing small definitions, workloads and solutions in the formats of FlashInfer-Bench and SOL-ExecBench."""

import json
import textwrap
from pathlib import Path

from running import kassay
from solutions import INSTALLED


def write_json(path, *values):
    """Several values make a file of lines."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path


def tensor(*shape, dtype="float32"):
    return {"shape": list(shape), "dtype": dtype}


def definition(**changes):
    return {
        "name": "scale",
        "op_type": "elementwise",
        "axes": {"rows": {"type": "var"}, "width": {"type": "const", "value": 64}},
        "inputs": {"x": tensor("rows", "width"), "factor": {"shape": None, "dtype": "float32"}},
        "outputs": {"y": tensor("rows", "width")},
        "reference": "def run(x, factor):\n    return x * factor\n",
    } | changes


def workload(uuid="first", rows=8, **changes):
    inputs = {"x": {"type": "random"}, "factor": {"type": "scalar", "value": 1.5}}
    return {"uuid": uuid, "axes": {"rows": rows}, "inputs": inputs} | changes


def as_trace(line, name="scale"):
    return {"definition": name, "workload": line, "solution": None, "evaluation": None}


def solution(name, sources, **spec):
    """The first source has the entry point. One whose content is None lies beside the solution."""
    sources = {"main.py": sources} if isinstance(sources, str) else sources
    language = {} if "languages" in spec else {"language": "python"}
    return write_json(
        f"{name}.json",
        {
            "name": f"{name}_v1",
            "definition": "scale",
            "author": "tests",
            "spec": {"target_hardware": ["LOCAL"], "entry_point": f"{next(iter(sources))}::run"} | language | spec,
            "sources": [
                {"path": path} if content is None else {"path": path, "content": textwrap.dedent(content)}
                for path, content in sources.items()
            ],
        },
    )


def export_traces(run):
    return kassay("report", run.result["record"], "--format", "traces", program=INSTALLED)


def recorded_sources(run):
    return {file.name.split("-", 1)[1] for file in Path(run.result["record"], "sources").iterdir()}


def codes(run, name):
    return [finding["code"] for finding in run.candidate(name)["findings"]]
