"""What compilers made for this worker's arm, for the record."""

import gc
import shutil
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import kassay

_SYSTEM = ("/usr/lib", "/usr/lib64", "/usr/local", "/lib", "/lib64")


def copy_generated(folder: Path) -> None:
    """The judge takes only copies, so that a candidate cannot have it read what the candidate may not."""
    files = dict.fromkeys([*_of_inductor(), *_of_triton(), *_own_libraries()])
    for number, file in enumerate(filter(Path.is_file, files)):
        shutil.copyfile(file, folder / f"{number:03}-{file.name[-60:]}")


def _of_inductor() -> list[Path]:
    """Its modules hold the C++ or Triton text of each kernel, and the calls between them."""
    cache = sys.modules.get("torch._inductor.codecache")
    return [Path(module.__file__) for module in cache.PyCodeCache.modules] if cache else []


def _of_triton() -> Iterator[Path]:
    if compiler := sys.modules.get("triton.compiler.compiler"):
        for kernel in gc.get_objects():
            if type(kernel) is compiler.CompiledKernel:
                yield from (Path(file) for file in kernel.metadata_group.values() if file.endswith((".ptx", ".cubin")))


def _own_libraries() -> Iterator[Path]:
    """Those that are loaded and not installed: extensions, and Inductor's kernels for the CPU."""
    folders = [*_SYSTEM, sys.prefix, sys.base_prefix, site.getusersitepackages(), *kassay.__path__]
    if torch := sys.modules.get("torch"):
        folders.append(str(Path(str(torch.__file__)).parents[1]))
    installed = [Path(folder).resolve() for folder in folders]
    maps = Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines()
    for file in dict.fromkeys(Path(line.split(maxsplit=5)[-1]) for line in maps if line.endswith(".so")):
        if not any(map(file.is_relative_to, installed)):
            yield file
