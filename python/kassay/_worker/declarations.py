"""A problem's declarations as TOML, which the judge reads as it does a native problem's."""

import json
from collections.abc import Mapping
from typing import Any

import torch

from kassay._worker.failures import FaultError

_FOR_THE_JUDGE = ("precision", "domain", "tolerance", "any_size", "supported", "unsupported")
_MOST_DEPTH = 3
_MOST_CHARACTERS = 20_000


def as_toml(declared: Mapping[str, Any]) -> str:
    lines = [f"{key} = {_value(declared[key], key)}" for key in _FOR_THE_JUDGE if declared.get(key) is not None]
    for key, function in (("check", "check_outputs"), ("dont_care", "dont_care")):
        if declared.get(function) is None:
            continue
        if not callable(declared[function]):
            raise FaultError(f"`{function}` must be a function")
        lines.append(f"{key} = true")
    text = "\n".join(lines)
    if len(text) > _MOST_CHARACTERS:
        raise FaultError(f"the declarations may have at most {_MOST_CHARACTERS} characters")
    return text


def _value(value: Any, key: str, depth: int = 1) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, str | torch.dtype):
        return json.dumps(str(value), ensure_ascii=False)
    if isinstance(value, Mapping) and depth < _MOST_DEPTH:
        entries = (f"{_value(str(name), key)} = {_value(one, key, depth + 1)}" for name, one in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list | tuple | set) and depth < _MOST_DEPTH:
        return "[" + ", ".join(_value(one, key, depth + 1) for one in value) + "]"
    raise FaultError(f"`{key}` cannot hold a {type(value).__name__} there")
