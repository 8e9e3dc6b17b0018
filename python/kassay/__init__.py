"""Is this kernel correct, and is it really faster?"""

from kassay._api import check, compare
from kassay._bench import PairedTiming, do_bench, do_bench_pair
from kassay._core import HarnessError, UsageError
from kassay._core import version as __version__
from kassay._result import Baseline, Candidate, Case, Finding, Result, Speedup, Verdict

__all__ = [
    "Baseline",
    "Candidate",
    "Case",
    "Finding",
    "HarnessError",
    "PairedTiming",
    "Result",
    "Speedup",
    "UsageError",
    "Verdict",
    "__version__",
    "check",
    "compare",
    "do_bench",
    "do_bench_pair",
]
