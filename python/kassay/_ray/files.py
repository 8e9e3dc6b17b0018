"""Which files a judge on another machine needs, as far as their text shows."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

MAX_SHIPPED_BYTES = 256 << 20

_SOURCES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hpp", ".hxx", ".inc", ".inl", ".py"}
_SCANNED = _SOURCES | {".toml", ".json", ".yml", ".yaml"}
_QUOTED = re.compile(r"""(?=["']([^"'\n\0]{1,255})["'])""")
_WORD = re.compile(r"[\w./-]+\.\w+")
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+([\w., \t]+)", re.MULTILINE)


def needed_by(files: Iterable[Path], *, trusted: bool) -> dict[str, bytes]:
    """These, and all that they name by a relative path or import, by absolute path. A folder stands for its sources.

    An untrusted file gets only sources, so that naming a secret does not send it anywhere.
    """
    found: dict[str, bytes] = {}
    size = 0
    seen: set[Path] = set()
    waiting = list(files)
    while waiting:
        path = Path(os.path.normpath(waiting.pop()))
        if path in seen:
            continue
        seen.add(path)
        if path.is_dir():
            waiting += (one for one in path.rglob("*") if one.suffix in _SOURCES and one.is_file())
            continue
        size += path.stat().st_size
        if size > MAX_SHIPPED_BYTES:
            raise OSError(f"{path}: a job's files may take {MAX_SHIPPED_BYTES >> 20} MiB on a cluster")
        found[str(path)] = path.read_bytes()
        if path.suffix.lower() in _SCANNED:
            waiting += _named_in(path, found[str(path)].decode(errors="replace"), trusted)
        if trusted and path.suffix.lower() == ".json":
            waiting += _workloads_of(path)
    return found


def named_by(options: Iterable[str]) -> list[Path]:
    """The files and folders among the values of `--baselines`, `--include` and `--library`, from here."""
    pairs = (option.partition("=") for option in options)
    values = [value for flag, _, value in pairs if flag in ("--baselines", "--include", "--library")]
    return [Path(value).absolute() for value in values if not Path(value).is_absolute() and _is_there(Path(value))]


def _named_in(file: Path, text: str, trusted: bool) -> Iterator[Path]:
    for name in {*_QUOTED.findall(text), *_WORD.findall(text[: 1 << 20] if file.suffix in (".yml", ".yaml") else "")}:
        path = file.parent / name
        if Path(name).is_absolute() or not _is_there(path):
            continue
        # Only a TOML problem names folders. Elsewhere "." or ".." is just a string.
        if file.suffix == ".toml" if path.is_dir() else trusted or path.suffix in _SOURCES:
            yield path
    for module in re.findall(r"\w+", " ".join(_IMPORT.findall(text) if file.suffix == ".py" else [])):
        if _is_there(file.parent / f"{module}.py"):
            yield file.parent / f"{module}.py"
        elif _is_there(file.parent / module / "__init__.py"):
            yield file.parent / module


def _workloads_of(file: Path) -> list[Path]:
    """A definition does not name them. They are found as a worker finds them, which takes PyTorch."""
    from kassay._worker.failures import FaultError
    from kassay._worker.formats.definition import Definition
    from kassay._worker.formats.workloads import read_workloads

    try:
        workloads = read_workloads(Definition(file))
    except FaultError:  # it is no definition, or the node will say what is wrong with it
        return []
    blobs = (blob.path.absolute() for workload in workloads.each for blob in workload.blobs.values())
    return [*workloads.files, *filter(_is_there, blobs)]


def _is_there(path: Path) -> bool:
    try:
        return path.is_file() or path.is_dir()
    except OSError:  # any string is tried as a name
        return False
