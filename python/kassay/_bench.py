"""Timing closures in this process. Nothing here checks a result, changes an input or isolates an arm."""

import contextlib
import statistics
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from kassay import _core
from kassay._result import Speedup, Verdict

_SUMMARIES: dict[str, Callable[[list[float]], Any]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
    "all": list,
}


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: Literal["min", "max", "mean", "median", "all"] = "mean",
    *,
    cache: Literal["cold", "hot"] = "cold",
    device: str = "auto",
) -> Any:
    """`triton.testing.do_bench`, with kassay's timer and cache control. It checks nothing.

    Warms up for `warmup` ms and measures for `rep` ms. Returns milliseconds: the `quantiles` if any are given, and
    otherwise as `return_mode` says. The `grad` of each tensor in `grad_to_none` is cleared before each call.
    """
    if return_mode not in _SUMMARIES:
        raise _core.UsageError(f"return_mode must be one of {', '.join(_SUMMARIES)}, not {return_mode!r}")
    if quantiles is not None and not all(0 <= share <= 1 for share in quantiles):
        raise _core.UsageError("quantiles must lie between 0 and 1")
    with _on_device(device) as gpu:
        times, caveats = _core.time_closure(fn, _clearing(grad_to_none), gpu, cache, warmup, rep)
    _warn(caveats, max(times))
    if quantiles is None:
        return _SUMMARIES[return_mode](times)
    ordered = sorted(times)
    found = [_quantile(ordered, share) for share in quantiles]
    return found[0] if len(found) == 1 else found


@dataclass(frozen=True)
class PairedTiming:
    verdict: Verdict
    speedup: Speedup
    candidate_ms: float
    baseline_ms: float
    rounds: int

    def __str__(self) -> str:
        return (
            f"{self.verdict}, {self.speedup}: {self.candidate_ms:.4g} ms against {self.baseline_ms:.4g} ms (unchecked)"
        )


def do_bench_pair(
    candidate: Callable[[], object],
    baseline: Callable[[], object],
    *,
    grad_to_none: Iterable[Any] | None = None,
    cache: Literal["cold", "hot"] = "cold",
    device: str = "auto",
    margin: float = 0.01,
    resolution: float = 0.005,
    budget: float = 2.0,
) -> PairedTiming:
    """Times two closures in mirrored random rounds, for at most about `budget` seconds. It checks nothing."""
    if not (0 <= margin <= 1 and 0 <= resolution <= 1 and budget > 0):
        raise _core.UsageError("margin and resolution are fractions, such as 0.01, and budget is a positive time")
    with _on_device(device) as gpu:
        verdict, speedup, candidate_ms, baseline_ms, rounds, caveats = _core.compare_closures(
            candidate, baseline, _clearing(grad_to_none), gpu, cache, margin, resolution, budget
        )
    _warn(caveats, min(candidate_ms, baseline_ms))
    return PairedTiming(verdict, Speedup(*speedup), candidate_ms, baseline_ms, rounds)


@contextlib.contextmanager
def _on_device(device: str) -> Iterator[int | None]:
    """Yields the GPU's index, or None for the CPU. PyTorch's work goes to the default stream, which the gate holds."""
    kind, _, number = str(device).strip().lower().partition(":")
    if kind not in ("auto", "cpu", "cuda") or (number and not (kind == "cuda" and number.isdecimal())):
        raise _core.UsageError(f"device must be auto, cpu or cuda:N, not {device!r}")
    torch = sys.modules.get("torch")
    cuda = torch.cuda if kind != "cpu" and torch and torch.cuda.is_available() else None
    if kind == "cpu" or (kind == "auto" and not cuda and _core.why_no_gpu()):
        yield None
    elif cuda:
        index = int(number or cuda.current_device())
        with cuda.device(index), cuda.stream(cuda.default_stream(index)):
            yield index
    else:
        yield int(number or 0)


def _clearing(tensors: Iterable[Any] | None) -> Callable[[], None]:
    listed = [] if tensors is None else list(tensors)

    def clear() -> None:
        for tensor in listed:
            tensor.grad = None

    return clear


def _warn(caveats: list[str], time_ms: float) -> None:
    if time_ms == 0:
        caveats.append("a closure did no work on the GPU; pass device='cpu' to time the host")
    for caveat in caveats:
        warnings.warn(caveat, RuntimeWarning, stacklevel=3)


def _quantile(ordered: list[float], share: float) -> float:
    """Interpolated linearly, as Triton's are."""
    below, rest = divmod(share * (len(ordered) - 1), 1)
    return ordered[int(below)] * (1 - rest) + ordered[min(int(below) + 1, len(ordered) - 1)] * rest
