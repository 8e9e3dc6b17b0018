"""Turns a solution's sources into a function, in the solution's own worker."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from kassay._worker.failures import FaultError
from kassay._worker.formats.solution import Solution

_HOST_ENDINGS = (".cpp", ".cc", ".cxx", ".c")
_MODULE = "benchmark_kernel"
"""SOL-ExecBench's name for every extension, which a solution may spell out."""


def build(solution: Solution, parent: Path) -> Callable[..., Any]:
    folder = solution.write(parent)
    builders = {"python": _import, "torch": _build_for_torch, "tvm-ffi": _build_for_tvm_ffi}
    module = builders[solution.binding](solution, folder)
    function: Callable[..., Any] | None = getattr(module, solution.entry_function, None)
    if not callable(function):
        raise FaultError(f"{solution.entry_file} defines no function {solution.entry_function}")
    return function


def _import(solution: Solution, folder: Path) -> Any:
    """FlashInfer-Bench's sources import each other as parts of a package, and SOL-ExecBench's by their own names."""
    sys.path[:0] = [str(folder), str(folder.parent)]
    importlib.invalidate_caches()
    return importlib.import_module(".".join([folder.name, *solution.entry_file.with_suffix("").parts]))


def _files(solution: Solution, folder: Path, *endings: str) -> list[str]:
    return [str(folder / name) for name in solution.sources if name.suffix in endings]


def _includes(folder: Path) -> list[str]:
    cutlass = Path(os.environ.get("CUTLASS_DIR", "/usr/local/cutlass"))
    return [str(one) for one in (folder, cutlass / "include", cutlass / "tools/util/include") if one.is_dir()]


def _build_folder(folder: Path) -> str:
    beside = folder.with_name(f"build_{folder.name}")
    beside.mkdir(exist_ok=True)
    return str(beside)


def _toolkit_libraries() -> list[str]:
    """The stubs let -lcuda link where the driver has no development files."""
    from torch.utils.cpp_extension import CUDA_HOME

    return [f"-L{CUDA_HOME}/lib64", f"-L{CUDA_HOME}/lib64/stubs"] if CUDA_HOME else []


def _architecture(flags: list[str]) -> list[str]:
    """The device's own, with the instructions that only it has, unless the solution chooses."""
    if any("-gencode" in flag or "-arch" in flag for flag in flags) or not torch.cuda.is_initialized():
        return []
    major, minor = torch.cuda.get_device_capability()
    version = f"{major}{minor}{'a' if major >= 9 else ''}"
    return [f"-gencode=arch=compute_{version},code=sm_{version}"]


def _build_for_torch(solution: Solution, folder: Path) -> Any:
    from torch.utils.cpp_extension import load

    flags = solution.flags
    return load(
        _MODULE,
        _files(solution, folder, *_HOST_ENDINGS, ".cu"),
        extra_cflags=flags.host,
        extra_cuda_cflags=_architecture(flags.cuda) + flags.cuda,
        extra_ldflags=_toolkit_libraries() + flags.link,
        extra_include_paths=_includes(folder),
        build_directory=_build_folder(folder),
        with_cuda=solution.needs_cuda or None,
    )


def _build_for_tvm_ffi(solution: Solution, folder: Path) -> Any:
    if importlib.util.find_spec("tvm_ffi") is None:
        raise FaultError(f"its binding is tvm-ffi; install that with: {sys.executable} -m pip install apache-tvm-ffi")
    import tvm_ffi.cpp

    library = tvm_ffi.cpp.build(
        _MODULE,
        cpp_files=_files(solution, folder, *_HOST_ENDINGS),
        cuda_files=_files(solution, folder, ".cu"),
        extra_ldflags=[*_toolkit_libraries(), "-lcuda", "-lcublas"] if solution.needs_cuda else [],
        extra_include_paths=_includes(folder),
        build_directory=_build_folder(folder),
    )
    return tvm_ffi.load_module(library)
