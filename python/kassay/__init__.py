"""Is this kernel correct, and is it really faster?"""

from kassay._api import check, compare
from kassay._batch import Batch, batch
from kassay._bench import PairedTiming, do_bench, do_bench_pair
from kassay._core import HarnessError, UsageError
from kassay._core import version as __version__
from kassay._result import Baseline, Candidate, Case, Finding, JobResult, Result, Speedup, Verdict

__all__ = [
    "Baseline",
    "Batch",
    "Candidate",
    "Case",
    "Finding",
    "HarnessError",
    "JobResult",
    "PairedTiming",
    "Result",
    "Speedup",
    "UsageError",
    "Verdict",
    "__version__",
    "batch",
    "check",
    "compare",
    "do_bench",
    "do_bench_pair",
]
