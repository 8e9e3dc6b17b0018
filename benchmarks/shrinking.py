"""Makes a KernelBench problem smaller, by halving the numbers that it has outside its model."""

import ast
import math
from collections.abc import Iterator
from typing import Any, cast

import torch


def loaded(text: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec(text, names)
    return names


def shrunk(text: str, elements: int) -> str | None:
    """None if no halving is left that the model runs with."""
    while (size := _elements_in(text)) > elements:
        smaller = next((one for one in _halvings_of(text) if _elements_in(one) < size), None)
        if smaller is None:
            return None
        text = smaller
    return text


def _elements_in(text: str) -> float:
    """Without allocating any. Infinite if the model does not run at these sizes."""
    names = loaded(text)
    try:
        with torch.device("meta"):
            model, inputs = names["Model"](*names["get_init_inputs"]()), names["get_inputs"]()
            tensors = [*filter(torch.is_tensor, inputs), *model.parameters(), model(*inputs)]
    except (RuntimeError, ValueError, AssertionError):
        return math.inf
    return sum(one.numel() for one in tensors) if all(one.numel() for one in tensors) else math.inf


def _halvings_of(text: str) -> Iterator[str]:
    """The largest number first, in all the places that have it, since those often must agree."""
    tree = ast.parse(text)
    outside_the_model = [node for top in tree.body if not isinstance(top, ast.ClassDef) for node in ast.walk(top)]
    numbers = [node for node in outside_the_model if isinstance(node, ast.Constant) and type(node.value) is int]
    for size in sorted({cast(int, node.value) for node in numbers} - set(range(8)), reverse=True):
        places = [node for node in numbers if node.value == size]
        for node in places:
            node.value = size // 2
        yield ast.unparse(tree)
        for node in places:
            node.value = size
