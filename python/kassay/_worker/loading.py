"""Makes what a worker runs, from the judge's request."""

import fcntl
import hashlib
import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from kassay._worker.arm import TorchArm
from kassay._worker.baselines import Baseline, is_built_in
from kassay._worker.formats.defined_problem import DefinedProblem
from kassay._worker.formats.gpu_mode import GpuModeTask
from kassay._worker.formats.problem import ForeignProblem, ForeignSource
from kassay._worker.oracle import OracleArm
from kassay._worker.problems import CallableProblem, FileProblem, Problem
from kassay._worker.referee import Referee
from kassay._worker.source import Source
from kassay._worker.task import Scorer, Task

_PROBLEMS: dict[str, Callable[[Path, torch.device], Problem]] = {
    ".pickle": CallableProblem,
    ".yml": GpuModeTask,
    ".yaml": GpuModeTask,
    ".json": DefinedProblem,
}


def load(request: bytes, device_name: str) -> Source | TorchArm:
    command, role, problem_file, arm, cache = os.fsdecode(request).split("\0")
    device = torch.device(device_name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    torch.set_grad_enabled(False)
    if role == "arm" and not is_built_in(arm):
        # Inductor keeps 150 MB of precompiled headers under $TMPDIR, which a confined arm finds empty in every run.
        os.environ.setdefault("TORCHINDUCTOR_CPP_CACHE_PRECOMPILE_HEADERS", "0")

    path = Path(problem_file)
    problem = (Task if command == "task" else _PROBLEMS.get(path.suffix.lower(), FileProblem))(path, device)
    if problem.backward:  # autograd imports this on first use, which would be one worker after another
        importlib.import_module("torch.fx.experimental.symbolic_shapes")
    if role == "source" and isinstance(problem, ForeignProblem):
        return ForeignSource(problem)
    if role == "source":
        return Scorer(problem) if isinstance(problem, Task) else Source(problem)
    if role == "oracle":
        return OracleArm(problem)
    if role == "referee":
        return Referee(problem)
    if is_built_in(arm):
        return Baseline(problem, arm)
    with _own_extension_folder(Path(arm), Path(cache)):
        if isinstance(problem, ForeignProblem):
            return problem.arm(Path(arm))
        return TorchArm(problem, problem.implementation(Path(arm)))


@contextmanager
def _own_extension_folder(arm: Path, cache: Path) -> Iterator[None]:
    """PyTorch keeps `load_inline` builds by name alone, and generated kernels share their names."""
    if arm.suffix == ".pickle":  # differs from run to run, and brings its extensions along
        yield
        return
    folder = cache / "extensions" / hashlib.sha256(torch.__version__.encode() + arm.read_bytes()).hexdigest()
    os.environ["TORCH_EXTENSIONS_DIR"] = str(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "in-use").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for stale in folder.glob("*/lock"):  # left by a build that was killed; PyTorch would wait for ever
            stale.unlink()
        yield
