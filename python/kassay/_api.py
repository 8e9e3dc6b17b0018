"""`compare` and `check` for functions and modules: they ship the callables to the judge's workers."""

import inspect
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from kassay._core import UsageError
from kassay._judge import run_judge
from kassay._result import Result, read_result
from kassay._shipping import ship

if TYPE_CHECKING:
    from typing_extensions import Unpack

Implementation = Callable[..., Any]
Candidates = Implementation | Mapping[str, Implementation]
Baselines = str | Iterable[str | Implementation] | Mapping[str, str | Implementation]


class Declarations(TypedDict, total=False):
    """What a problem file says with module-level names. docs/checking.md explains each."""

    precision: Any
    domain: tuple[float, float]
    tolerance: Mapping[str, Any]
    any_size: str | Sequence[str] | Mapping[str, int]
    supported: Sequence[Any]
    unsupported: Sequence[Any]
    output_owner: Literal["arm", "caller"]
    check_outputs: Callable[..., Any]
    dont_care: Callable[..., Any]


def compare(
    candidate: Candidates,
    *,
    reference: Implementation,
    inputs: Callable[..., Any],
    cases: Iterable[Any] | None = None,
    baselines: Baselines = ("eager", "compile"),
    backward: bool = False,
    in_place: str | Sequence[str | int] = (),
    device: str = "auto",
    cache: Literal["cold", "hot", "rotating"] = "cold",
    regime: Literal["burst", "sustained"] = "burst",
    launch: Literal["plain", "graph"] = "plain",
    margin: float = 0.01,
    resolution: float = 0.005,
    budget: float | None = None,
    timeout: float = 60.0,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    seed: str | None = None,
    confine: bool = True,
    **declared: "Unpack[Declarations]",
) -> Result:
    """Checks the candidate against the reference in float64, and times it against the baselines.

    Args:
        candidate: A function or module that takes the reference's arguments, or a dict of several by name.
        reference: The operation in plain PyTorch.
        inputs: Returns fresh random arguments. It runs before every call, with the device as torch's default.
        cases: The arguments of `inputs` for each case: a dict, a tuple or a single value.
        baselines: "eager", "compile", "max-autotune", or your own callables. The first is the trusted one.
        backward: Also check every gradient, and time the backward pass as a case of its own.
        in_place: The arguments, by name or position, that an arm may overwrite. "grad_output" is one too.
        device: "auto", "cpu" or "cuda:N".
        cache: The cache state that each call meets.
        regime: In "sustained", each arm runs long enough to set its own clocks.
        launch: "graph" replays each arm as a CUDA graph.
        margin: A smaller relative difference counts as equivalent.
        resolution: Timing stops once the interval is within plus or minus this.
        budget: Or after this many seconds for a case: by default 10, and 60 for "sustained".
        timeout: Seconds for one call.
        out: A new folder for the record; by default one under ./kassay-records.
        progress: Whether to say on standard error what is going on.
        seed: An earlier run's, to reproduce a rejection. No verdict is then "faster".
        confine: False lets candidates write your files and use the network, as they could in your own process.
        declared: `precision`, `domain`, `tolerance`, `any_size`, `supported`, `unsupported`, `output_owner`,
            `check_outputs` and `dont_care`, as in a problem file.

    Raises:
        UsageError: The arguments, the reference or `inputs` are at fault. A bad candidate is a result instead.
        HarnessError: kassay or the device failed.
    """
    options = [f"--cache={cache}", f"--regime={regime}", f"--launch={launch}"]
    options += [] if budget is None else [f"--budget={budget}s"]
    options += [f"--margin={100 * margin:.12g}%", f"--resolution={100 * resolution:.12g}%"]
    options += _common(device, timeout, out, seed, confine)
    problem = _problem(reference, inputs, cases, backward, in_place, declared)
    return _run("compare", problem, candidate, baselines, options, progress)


def check(
    candidate: Candidates,
    *,
    reference: Implementation,
    inputs: Callable[..., Any],
    cases: Iterable[Any] | None = None,
    backward: bool = False,
    in_place: str | Sequence[str | int] = (),
    device: str = "auto",
    timeout: float = 60.0,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    seed: str | None = None,
    confine: bool = True,
    **declared: "Unpack[Declarations]",
) -> Result:
    """Checks the candidate as `compare` does, and times nothing."""
    problem = _problem(reference, inputs, cases, backward, in_place, declared)
    return _run("check", problem, candidate, "eager", _common(device, timeout, out, seed, confine), progress)


def _common(
    device: str, timeout: float, out: str | os.PathLike[str] | None, seed: str | None, confine: bool
) -> list[str]:
    options = [f"--device={device}", f"--timeout={timeout}s"]
    options += [
        f"--{flag}={os.fspath(value)}" for flag, value in {"out": out, "seed": seed}.items() if value is not None
    ]
    return options if confine else [*options, "--no-confine"]


def _problem(
    reference: Implementation,
    inputs: Callable[..., Any],
    cases: Iterable[Any] | None,
    backward: bool,
    in_place: str | Sequence[str | int],
    declared: Declarations,
) -> dict[str, Any]:
    for unknown in declared.keys() - Declarations.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    if not callable(inputs):
        raise UsageError("inputs must be a function that returns random arguments: each call gets fresh ones")
    keywords = [_keywords(inputs, case) for case in ([{}] if cases is None else cases)]
    problem = {"reference": reference, "inputs": inputs, "cases": keywords, "backward": backward, "in_place": in_place}
    return {**problem, **declared}


def _keywords(inputs: Callable[..., Any], case: Any) -> dict[str, Any]:
    signature = inspect.signature(inputs)
    if not isinstance(case, Mapping):
        values = case if isinstance(case, tuple) and len(signature.parameters) > 1 else (case,)
        if len(values) > len(signature.parameters):
            raise UsageError(f"the case {case!r} does not fit inputs{signature}")
        case = dict(zip(signature.parameters, values, strict=False))
    try:
        signature.bind(**case)
    except TypeError as error:
        raise UsageError(f"the case {case!r} does not fit inputs{signature}: {error}") from None
    return dict(case)


def _name_of(implementation: object) -> str:
    return getattr(implementation, "__name__", type(implementation).__name__).strip("<>")


def _run(
    command: str,
    problem: dict[str, Any],
    candidates: Candidates,
    baselines: Baselines,
    options: Sequence[str],
    progress: bool,
) -> Result:
    with tempfile.TemporaryDirectory(prefix="kassay-") as folder:

        def shipped(name: str, payload: Any) -> str:
            """The judge names an arm after its file."""
            if not callable(payload) and payload is not problem:
                raise UsageError(f"{name!r} must be a function or a module, not {type(payload).__name__}")
            path = Path(tempfile.mkdtemp(dir=folder)) / (re.sub(r"[/,\0]", "_", name[:60] or "_") + ".pickle")
            ship(payload, path, name)
            return str(path)

        if isinstance(baselines, str):
            baselines = [baselines]
        named = baselines.items() if isinstance(baselines, Mapping) else [(_name_of(one), one) for one in baselines]
        listed = [one if isinstance(one, str) else shipped(name, one) for name, one in named]
        if not isinstance(candidates, Mapping):
            candidates = {_name_of(candidates): candidates}
        if not listed or not candidates:
            raise UsageError("there must be at least one candidate and one baseline")

        arguments = [command, shipped(_name_of(problem["reference"]), problem)]
        arguments += [shipped(name, one) for name, one in candidates.items()]
        arguments += ["--baselines=" + ",".join(listed), *options]
        return read_result(run_judge(arguments, progress=progress))
