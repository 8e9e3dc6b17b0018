"""Reading JSON and YAML, with errors that name the file and the key."""

import json
import math
import reprlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from kassay._worker.failures import FaultError

MOST_BYTES = 16 << 20
"""As much as a record keeps of a file."""
_MOST_YAML_BYTES = 1 << 20


@dataclass(frozen=True)
class Node:
    """A value of a document. As in these formats' own readers, unknown keys are ignored."""

    value: Any
    origin: str
    key: str = ""

    def refuse(self, complaint: str) -> NoReturn:
        """The judge names the problem or the candidate, so only another file has an origin."""
        subject = f"`{self.key}`" if self.key else "it"
        raise FaultError(f"{self.origin}: {subject} {complaint}" if self.origin else f"{subject} {complaint}")

    def _expect(self, is_met: bool, kind: str) -> None:
        if not is_met:
            self.refuse("is missing" if self.value is None and self.key else f"must be {kind}, not {self._shown()}")

    def _shown(self) -> str:
        brief = reprlib.Repr()
        brief.maxlevel = 1  # YAML's aliases can make a value of any size
        return "null" if self.value is None else brief.repr(self.value)

    def __getitem__(self, name: str) -> "Node":
        self._expect(isinstance(self.value, dict), "a mapping")
        return Node(self.value.get(name), self.origin, f"{self.key}.{name}" if self.key else name)

    def otherwise(self, default: Any) -> "Node":
        return Node(default, self.origin, self.key) if self.value is None else self

    def entries(self) -> dict[str, "Node"]:
        self._expect(isinstance(self.value, dict) and all(isinstance(name, str) for name in self.value), "a mapping")
        return {name: self[name] for name in self.value}

    def items(self, most: int = 1000) -> list["Node"]:
        self._expect(isinstance(self.value, list), "a list")
        if len(self.value) > most:
            self.refuse(f"has {len(self.value)} entries, and may have at most {most}")
        return [Node(one, self.origin, f"{self.key}[{i}]") for i, one in enumerate(self.value)]

    def text(self) -> str:
        self._expect(isinstance(self.value, str), "text")
        return str(self.value)

    def word(self, choices: Collection[str]) -> str:
        self._expect(isinstance(self.value, str) and self.value in choices, f"one of {', '.join(choices)}")
        return str(self.value)

    def flag(self) -> bool:
        self._expect(isinstance(self.value, bool), "true or false")
        return bool(self.value)

    def number(self) -> float:
        self._expect(type(self.value) in (int, float) and 0 <= self.value < 1e300, "a number from 0")
        return float(self.value)

    def size(self) -> int:
        is_size = type(self.value) in (int, float) and 0 <= self.value < 2**63 and self.value == math.floor(self.value)
        self._expect(is_size, "a whole number from 0")
        return int(self.value)


def read_text(path: Path, origin: str = "", most_bytes: int = MOST_BYTES) -> str:
    file = Node(None, origin)
    try:
        if not path.is_file():
            file.refuse("is no file" if path.exists() else "does not exist")
        if path.stat().st_size > most_bytes:
            file.refuse(f"is over the limit of {most_bytes >> 20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        file.refuse(f"cannot be read: {error.strerror}")
    except UnicodeDecodeError as error:
        file.refuse(f"is not UTF-8 text (byte {error.start}); save it as UTF-8")


def parse_json(text: str, origin: str = "") -> Node:
    try:
        return Node(json.loads(text), origin)
    except (ValueError, RecursionError) as error:
        Node(None, origin).refuse(f"is not valid JSON: {error}")


def read_json_lines(path: Path) -> list[Node]:
    lines = enumerate(read_text(path, str(path)).split("\n"), start=1)
    return [parse_json(line, f"{path}:{number}") for number, line in lines if line.strip()]


def read_yaml(path: Path) -> Node:
    import yaml  # only a GPU MODE task pays for the import

    try:
        return Node(yaml.safe_load(read_text(path, most_bytes=_MOST_YAML_BYTES)), "")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise FaultError(f"it is not valid YAML: {error}") from None
