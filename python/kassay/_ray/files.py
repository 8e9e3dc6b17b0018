"""Which files a judge on another machine needs, as far as their text shows."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

MAX_SHIPPED_BYTES = 256 << 20

_SOURCES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hpp", ".hxx", ".inc", ".inl", ".py"}
_SCANNED = _SOURCES | {".toml", ".json", ".yml", ".yaml"}
_QUOTED = re.compile(r"""(?=["']([^"'\n\0]{1,255})["'])""")
_INCLUDED = re.compile(r"""#[ \t]*include[ \t]*[<"]([^>"\n\0]{1,255})""")
_WORD = re.compile(r"[\w./-]{1,255}\.\w+")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t]*(\([^()]*\)|[\w., \t]*)", re.MULTILINE)


def needed_by(trusted: Iterable[Path], candidates: Iterable[Path] = ()) -> dict[str, bytes]:
    """These, and all that they name by a relative path, include or import, by absolute path.

    A candidate gets only sources, so that naming a secret does not send it anywhere. A folder is searched for what
    is included, and never sent whole: it may hold every candidate of the batch.
    """
    found: dict[str, bytes] = {}
    size = 0
    folders: list[Path] = []
    seen: set[tuple[Path, Path]] = set()
    for entries, is_trusted in ((trusted, True), (candidates, False)):
        waiting = deque((entry, entry.parent) for entry in entries)  # each with where its imports start
        while waiting:
            path, home = waiting.popleft()
            path = Path(os.path.normpath(path))
            if (path, home) in seen:
                continue
            seen.add((path, home))
            if path.is_dir():
                folders.append(path)
                continue
            size += 0 if str(path) in found else path.stat().st_size
            if size > MAX_SHIPPED_BYTES:
                raise OSError(f"{path}: a job's files may take {MAX_SHIPPED_BYTES >> 20} MiB on a cluster")
            found[str(path)] = path.read_bytes()
            text = found[str(path)].decode("utf-8-sig", errors="replace") if path.suffix.lower() in _SCANNED else ""
            for named in _named_in(path, text, is_trusted):
                # A folder is known before any file that includes from it is read.
                (waiting.appendleft if named.is_dir() else waiting.append)((named, named.parent))
            used = [*_included_by(path, text, folders), *_imported_by(path, text, home)]
            if is_trusted and path.suffix.lower() == ".json":
                used += _workloads_of(path)
            waiting += ((one, home) for one in used)
    return found


def named_by(options: Iterable[str]) -> list[Path]:
    """The folders, and then the files, among the values of `--baselines`, `--include` and `--library`, from here."""
    pairs = (option.partition("=") for option in options)
    values = [Path(value) for flag, _, value in pairs if flag in ("--baselines", "--include", "--library")]
    return sorted((path.absolute() for path in values if not path.is_absolute() and _is_there(path)), key=Path.is_file)


def _named_in(file: Path, text: str, trusted: bool) -> Iterator[Path]:
    for name in {*_QUOTED.findall(text), *_WORD.findall(text[: 1 << 20] if file.suffix in (".yml", ".yaml") else "")}:
        path = file.parent / name
        if Path(name).is_absolute() or not _is_there(path):
            continue
        # Only a TOML problem names folders. Elsewhere "." or ".." is just a string.
        if file.suffix == ".toml" if path.is_dir() else trusted or path.suffix in _SOURCES:
            yield path


def _included_by(file: Path, text: str, folders: list[Path]) -> Iterator[Path]:
    names = {name for name in _INCLUDED.findall(text) if not Path(name).is_absolute()}
    paths = (folder / name for name in names for folder in (file.parent, *folders))
    return (path for path in paths if path.suffix in _SOURCES and _is_there(path))


def _imported_by(file: Path, text: str, home: Path) -> Iterator[Path]:
    """Each module on the way counts, and a package needs no `__init__.py`."""
    for dots, package, names in _IMPORT.findall(text) if file.suffix == ".py" else []:
        start = file.joinpath(*[".."] * len(dots)) if dots else home
        for name in re.findall(r"[\w.]+", names) or [""]:
            path = Path(os.path.normpath(start))
            for part in filter(None, f"{package}.{name}".split(".")):
                path /= part
                yield from filter(_is_there, (path.with_suffix(".py"), path / "__init__.py"))
                if not _is_there(path):
                    break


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
