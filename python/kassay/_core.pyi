from collections.abc import Callable

from kassay._result import Verdict

version: str

class UsageError(ValueError): ...
class HarnessError(RuntimeError): ...

def why_no_gpu() -> str | None: ...
def fork_workers(
    hello: str, load: Callable[[bytes, str], object], explain: Callable[[BaseException], tuple[str, str]], /
) -> None: ...
def time_closure(
    function: Callable[[], object],
    before: Callable[[], object],
    gpu: int | None,
    cache: str,
    warm_up_ms: float,
    duration_ms: float,
) -> tuple[list[float], list[str]]: ...
def compare_closures(
    candidate: Callable[[], object],
    baseline: Callable[[], object],
    before: Callable[[], object],
    gpu: int | None,
    cache: str,
    margin: float,
    resolution: float,
    budget_s: float,
) -> tuple[Verdict, tuple[float, float, float], float, float, int, list[str]]: ...
