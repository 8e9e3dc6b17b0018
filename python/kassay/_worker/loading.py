"""Makes what a worker runs, from the judge's request."""

import fcntl
import hashlib
import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from kassay._worker.arm import TorchArm
from kassay._worker.oracle import OracleArm
from kassay._worker.problems import Builder, CallableProblem, FileProblem, Problem
from kassay._worker.source import Source

_COMPILE_MODES = {"compile": "default", "max-autotune": "max-autotune-no-cudagraphs"}  # graphs are --launch's matter


def load(request: bytes, device_name: str) -> Source | TorchArm:
    role, problem_file, arm, cache = os.fsdecode(request).split("\0")
    device = torch.device(device_name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    torch.set_grad_enabled(False)
    if arm == "compile":
        # A pool of compiler processes takes longer to start than a few kernels take to compile.
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

    path = Path(problem_file)
    problem: Problem = CallableProblem(path, device) if path.suffix == ".pickle" else FileProblem(path, device)
    if problem.backward:  # autograd imports this on first use, which would be one worker after another
        importlib.import_module("torch.fx.experimental.symbolic_shapes")
    if role == "source":
        return Source(problem)
    if role == "oracle":
        return OracleArm(problem)
    if arm == "eager":
        return TorchArm(problem, problem.reference)
    if arm in _COMPILE_MODES:
        return TorchArm(problem, _compiled(problem.reference, _COMPILE_MODES[arm]))
    with _own_extension_folder(Path(arm), Path(cache)):
        return TorchArm(problem, problem.implementation(Path(arm)))


def _compiled(build: Builder, mode: str) -> Builder:
    import torch._dynamo

    # Each case gets code for its own sizes. Past this limit PyTorch would fall back to eager, in silence.
    torch._dynamo.config.cache_size_limit = torch._dynamo.config.accumulated_cache_size_limit = 1 << 16

    def build_compiled(case: dict[str, Any]) -> Any:
        reference = build(case)
        if isinstance(reference, torch.nn.Module):
            reference.compile(mode=mode, dynamic=False)  # in place, so that its parameters keep their names
            return reference
        return torch.compile(reference, mode=mode, dynamic=False)

    return build_compiled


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
