"""Carries callables to a worker: cloudpickle, with the source text that Triton and tracebacks need."""

import importlib.util
import inspect
import io
import linecache
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from kassay._core import UsageError

_JIT_OPTIONS = (
    "version",
    "do_not_specialize",
    "do_not_specialize_on_alignment",
    "debug",
    "noinline",
    "launch_metadata",
)


def ship(payload: Any, path: Path, what: str) -> None:
    body = io.BytesIO()
    pickler = _Pickler(body)
    try:
        with _by_value(payload.values() if isinstance(payload, dict) else [payload]):
            pickler.dump(payload)
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise UsageError(f"{what} cannot be sent to a worker process: {error}") from error
    folders = [str(Path(folder).absolute()) for folder in sys.path]
    path.write_bytes(pickle.dumps((folders, pickler.sources, body.getvalue())))


def unship(path: Path) -> Any:
    folders, sources, body = pickle.loads(path.read_bytes())
    sys.path[:] = folders + [folder for folder in sys.path if folder not in folders]
    for file, lines in sources.items():
        linecache.cache[file] = (sum(map(len, lines)), None, lines, file)  # with no time, it is never dropped
    return pickle.loads(body)


@contextmanager
def _by_value(roots: Any) -> Iterator[None]:
    """The user's own module is not imported again: it may be a test, and may hold the other arms."""
    installed = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    own = set()
    for root in roots:
        module = sys.modules.get(getattr(root, "__module__", None) or "")
        file = getattr(module, "__file__", None)
        if file and "site-packages" not in Path(file).parts and not any(map(Path(file).is_relative_to, installed)):
            own.add(module)
    own -= {sys.modules.get(name) for name in cloudpickle.list_registry_pickle_by_value()}
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.sources[value.co_filename] = linecache.getlines(value.co_filename)
        elif (
            isinstance(value, FunctionType) and hasattr(value, "_torchdynamo_orig_callable") and not _importable(value)
        ):
            raise TypeError("a compiled function cannot be pickled; call torch.compile inside it, on first use")
        elif isinstance(value, ModuleType) and _is_loose_extension(value):
            return _load_extension, (value.__name__, value.__file__)
        elif type(value).__module__ == "triton.runtime.jit" and inspect.isfunction(getattr(value, "fn", None)):
            return _reduce_triton_function(value)
        return super().reducer_override(value)


def _importable(function: Any) -> bool:
    name = function.__module__
    by_value = name == "__main__" or name in cloudpickle.list_registry_pickle_by_value()
    return not by_value and getattr(sys.modules.get(name), function.__qualname__, None) is function


def _reduce_triton_function(function: Any) -> tuple[Any, ...]:
    """It holds locks and compiled kernels, so it is found again by name, or made again from its source."""
    if _importable(function):
        return _imported, (function.__module__, function.__qualname__)
    options = {name: getattr(function, name) for name in _JIT_OPTIONS if hasattr(function, name)}
    return _constructed, (type(function), function.fn, options)


def _is_loose_extension(module: ModuleType) -> bool:
    """As `load_inline` makes them, in a folder that is not on the path."""
    file = Path(vars(module).get("__file__") or "")
    return file.suffix == ".so" and "." not in module.__name__ and str(file.parent) not in sys.path


def _imported(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _constructed(kind: type, function: FunctionType, options: dict[str, Any]) -> Any:
    return kind(function, **options)


def _load_extension(name: str, file: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
