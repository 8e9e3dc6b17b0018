"""Imports PyTorch once, and forks a worker whenever the judge asks. It never sees a problem or a candidate."""

import faulthandler
import gc
import importlib.util
import os
import platform
import sys
from pathlib import Path

from kassay import _core


def main() -> None:
    if importlib.util.find_spec("torch") is None:
        sys.exit(f"PyTorch is not installed; install it with: {sys.executable} -m pip install torch")
    # Extensions are built with the environment's own ninja, whether or not the environment is activated.
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])

    import torch

    from kassay._worker.failures import explain
    from kassay._worker.loading import load

    faulthandler.enable(all_threads=False)  # a crash then shows the line of Python that it came from
    gc.freeze()  # or each worker's collector would copy every page
    device = "cuda" if torch.version.cuda else "cpu"
    _core.fork_workers(f"{device} PyTorch {torch.__version__}, Python {platform.python_version()}", load, explain)
