"""A FlashInfer-Bench or SOL-ExecBench definition. The second format extends the first."""

import ast
import linecache
import operator
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from kassay._worker.formats.documents import Node, parse_json, read_text

_DTYPES = (
    *("float64", "float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "float4_e2m1", "float4_e2m1fn_x2"),
    *("int64", "int32", "int16", "int8", "bool"),
)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, exponent: float(base) ** exponent,  # overflows, where integers would grow for ever
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


@dataclass(frozen=True)
class TensorSpec:
    axes: tuple[str, ...] | None
    """None for a Python scalar."""
    dtype: torch.dtype
    description: str

    def shape(self, sizes: Mapping[str, int]) -> tuple[int, ...]:
        return tuple(int(axis) if axis.isdecimal() else sizes[axis] for axis in self.axes or ())


class Definition:
    def __init__(self, path: Path) -> None:
        self.path = path
        root = self._root = parse_json(read_text(path))
        if root["sources"].value is not None and root["reference"].value is None:
            root.refuse("is a solution; name the definition first, and then the solutions")
        self.name = root["name"].text()
        self.op_type = root["op_type"].otherwise("").text()
        self._axes = root["axes"].entries()
        kinds = {name: _kind_of(axis) for name, axis in self._axes.items()}
        self._constants = {name: self._axes[name]["value"].size() for name in kinds if kinds[name] == "const"}
        self.variables = [name for name in kinds if kinds[name] == "var"]
        self._expressions = {name: self._axes[name]["expression"] for name in kinds if kinds[name] == "expr"}
        self.inputs = {name: self._tensor(node) for name, node in root["inputs"].entries().items()}
        self.outputs = {name: self._tensor(node) for name, node in root["outputs"].entries().items()}
        if not self.outputs:
            root["outputs"].refuse("is empty")
        self._code = root["reference"].text()
        self.custom_inputs = root["custom_inputs_entrypoint"].otherwise("").text()
        self._module: ModuleType | None = None

    def _tensor(self, node: Node) -> TensorSpec:
        dtype = node["dtype"].word(_DTYPES).replace("float4_e2m1fn_x2", "float4_e2m1")
        known = getattr(torch, "float4_e2m1fn_x2" if dtype == "float4_e2m1" else dtype, None)
        if known is None:
            node["dtype"].refuse(f"is {dtype}, which this PyTorch lacks")
        axes = None if node["shape"].value is None else node["shape"].items(most=64)
        for axis in axes or ():
            if not axis.text().isdecimal() and axis.text() not in self._axes:
                axis.refuse(f"is {axis.text()!r}, which is none of the axes ({', '.join(self._axes)})")
        names = None if axes is None else tuple(axis.text() for axis in axes)
        return TensorSpec(names, known, node["description"].otherwise("").text())

    def sizes(self, given: Mapping[str, int]) -> dict[str, int]:
        """Of all axes, for a workload's."""
        sizes = self._constants | dict(given)
        for name, expression in self._expressions.items():
            try:
                size = _evaluate(ast.parse(expression.text().strip(), mode="eval").body, sizes)
            except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError) as error:
                expression.refuse(f"cannot be worked out: {error}")
            sizes[name] = Node(size, "", f"{expression.key}, for {dict(given)},").size()
        return sizes

    def function(self, name: str) -> Callable[..., Any]:
        """Of the reference's code, which runs when one is first needed. Triton and tracebacks can read its lines."""
        if self._module is None:
            file = f"{self.path.absolute()}::reference"
            linecache.cache[file] = (len(self._code), None, self._code.splitlines(keepends=True), file)
            self._module = sys.modules["kassay_problem"] = ModuleType("kassay_problem")
            self._module.__file__ = file
            exec(compile(self._code, file, "exec", dont_inherit=True), vars(self._module))
        found: Callable[..., Any] | None = getattr(self._module, name, None)
        if not callable(found):
            self._root["reference"].refuse(f"defines no function {name}")
        return found


def _kind_of(axis: Node) -> str:
    implied = "const" if axis["value"].value is not None else "expr" if axis["expression"].value else "var"
    return axis["type"].otherwise(implied).word(("const", "var", "expr"))


def _evaluate(node: ast.expr, sizes: Mapping[str, int]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as value):
            return value
        case ast.Name(id=axis) if axis in sizes:
            return sizes[axis]
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left, sizes), _evaluate(right, sizes))
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(operand, sizes))
    raise ValueError(f"{ast.unparse(node)!r} is no number, earlier axis or arithmetic")
