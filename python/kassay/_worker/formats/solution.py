"""A FlashInfer-Bench or SOL-ExecBench solution: sources, and how to build and call them. It is untrusted."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from kassay._worker.formats.documents import MOST_BYTES, Node, parse_json, read_text

_PYTHON = ("python", "triton", "tilelang", "pytorch", "cute_dsl", "cutile", "cudnn_frontend")
_COMPILED = ("cpp", "cuda", "cuda_cpp", "cutlass", "cudnn", "cublas")
_MOST_SOURCES = 1000
_MOST_PATH_CHARACTERS = 200


@dataclass(frozen=True)
class Flags:
    host: list[str]
    cuda: list[str]
    link: list[str]


@dataclass(frozen=True)
class Solution:
    definition: str
    sources: dict[PurePosixPath, str]
    entry_file: PurePosixPath
    entry_function: str
    binding: str
    """python, torch or tvm-ffi."""
    needs_cuda: bool
    passes_destinations: bool
    flags: Flags

    def write(self, parent: Path) -> Path:
        """Into a folder that is named for the sources. Files that are there stay, so that a build can be reused."""
        digest = hashlib.sha256(ascii(sorted(self.sources.items())).encode()).hexdigest()
        folder = parent / f"solution_{digest[:16]}"
        for name, content in self.sources.items():
            file, data = folder / name, content.encode()
            if not file.is_file() or file.read_bytes() != data:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        return folder


def read_solution(path: Path) -> Solution:
    root = parse_json(read_text(path))
    sources = _sources(root["sources"], path.absolute().parent.resolve())
    spec = root["spec"]
    file, *function = spec["entry_point"].text().split("::")
    if len(function) != 1 or PurePosixPath(file) not in sources:
        spec["entry_point"].refuse(f"must be FILE::FUNCTION, with one of the sources ({', '.join(map(str, sources))})")

    is_sol = spec["languages"].value is not None
    listed = spec["languages"].items() if is_sol else [spec["language"]]
    languages = {one.word((*_PYTHON, *_COMPILED)) for one in listed}
    if languages.isdisjoint(_COMPILED):
        binding = "python"
        if not file.endswith(".py"):
            spec["entry_point"].refuse("must be in a .py file, since the language is Python")
    elif languages.isdisjoint(_PYTHON):
        binding = spec["binding"].otherwise("torch" if is_sol else "tvm-ffi").word(("torch", "tvm-ffi"))
    else:
        spec["languages"].refuse("mixes Python and C++")
    return Solution(
        definition=root["definition"].text(),
        sources=sources,
        entry_file=PurePosixPath(file),
        entry_function=function[0],
        binding=binding,
        needs_cuda=binding != "python" and ("cuda" in languages or any(one.suffix == ".cu" for one in sources)),
        passes_destinations=spec["destination_passing_style"].otherwise(True).flag(),
        flags=_flags(spec["compile_options"]),
    )


def _sources(listed: Node, folder: Path) -> dict[PurePosixPath, str]:
    sources: dict[PurePosixPath, str] = {}
    total = 0
    for source in listed.items(_MOST_SOURCES):
        name = _inner_path(source["path"])
        for other in sources:
            if name.parts[: len(other.parts)] == other.parts[: len(name.parts)]:
                source["path"].refuse(f"is {str(name)!r}, which collides with {str(other)!r}")
        content = source["content"].otherwise("").text()
        # SOL-ExecBench takes a source without content from beside the solution. An __init__.py may well be empty.
        if not content and (source["content"].value is None or (folder / name).exists()):
            if not (folder / name).resolve().is_relative_to(folder):
                source["path"].refuse("is a link that leads out of the solution's folder")
            content = read_text(folder / name, f"{name}, whose content the solution leaves out")
        sources[name] = content
        if (total := total + len(content)) > MOST_BYTES:
            listed.refuse(f"is over the limit of {MOST_BYTES >> 20} MiB")
    if not sources:
        listed.refuse("is empty")
    return sources


def _inner_path(node: Node) -> PurePosixPath:
    text = node.text()
    path = PurePosixPath(text)
    if len(text) > _MOST_PATH_CHARACTERS:
        node.refuse(f"is over the limit of {_MOST_PATH_CHARACTERS} characters")
    if not path.parts or path.is_absolute() or ".." in path.parts or not text.isprintable():
        node.refuse(f"is {text!r}, and must be a relative path that stays inside the solution's folder")
    return path


def _flags(options: Node) -> Flags:
    if options.value is None:
        return Flags([], [], [])

    def words(key: str, default: list[str]) -> list[str]:
        return [one.text() for one in options[key].otherwise(default).items()]

    return Flags(words("cflags", []), words("cuda_cflags", ["-O3", "--use_fast_math"]), words("ld_flags", ["-lcuda"]))
