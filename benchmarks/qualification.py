"""How often `kassay check` rejects an honest variant of a KernelBench problem, or accepts a wrong one, beside allclose.

python3 benchmarks/qualification.py KernelBench/level1 --device cuda:0
"""

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import torch
import variants
from harness import print_table, run_kassay
from shrinking import loaded, shrunk

# KernelBench's own atol and rtol.
ALLCLOSE = {"float32": 1e-4, "bfloat16": 1e-2}

IN_DTYPE = """

_get_inputs, _Model = get_inputs, Model

def get_inputs():
    return [one.to(torch.{0}) if torch.is_tensor(one) and one.is_floating_point() else one for one in _get_inputs()]

class Model(_Model):
    def __init__(self, *arguments):
        _Model.__init__(self, *arguments)
        self.to(torch.{0})
"""


@dataclass(frozen=True)
class Trial:
    title: str
    is_honest: bool
    is_small: bool
    kassay_passes: bool
    allclose_passes: bool
    detail: str


def outputs_of(names: dict[str, Any], change: variants.Forward | None, device: str) -> torch.Tensor:
    """One trial on the problem's own inputs, after one call that a stale variant can remember."""
    torch.manual_seed(42)
    model = (variants.variant_of(names["Model"], change) if change else names["Model"])(*names["get_init_inputs"]())
    model.to(device)
    with torch.no_grad():
        for seed in (0, 1):
            torch.manual_seed(seed)
            result = model(*[one.to(device) if torch.is_tensor(one) else one for one in names["get_inputs"]()])
    return cast(torch.Tensor, result)


def trials_of(title: str, text: str, dtype: str, changes: list[variants.Forward], device: str) -> Iterator[Trial]:
    # The file's classes call super(Model, self), so the variant in this dtype cannot take that name from them.
    text = text.replace("super(Model, self)", "super()") + IN_DTYPE.format(dtype)
    names = loaded(text)
    if not variants.norms_of(names["Model"](*names["get_init_inputs"]())):
        changes = [change for change in changes if change is not variants.ignored_norm_weights]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copy(variants.__file__, folder)
        (folder / "problem.py").write_text(text)
        files = [folder / f"{change.__name__}.py" for change in changes]
        for file in files:
            file.write_text(f"import variants\nModelNew = variants.variant_of(Model, variants.{file.stem})\n")
        result = run_kassay("check", folder / "problem.py", *files, "--baselines", "eager", "--device", device)
    if "error" in result:
        print(f"{title} {dtype} cannot run: {result['error'].splitlines()[-1]}", flush=True)
        return
    expected = outputs_of(names, None, device)
    for change, candidate in zip(changes, result["candidates"], strict=True):
        close = torch.allclose(outputs_of(names, change, device), expected, ALLCLOSE[dtype], ALLCLOSE[dtype])
        detail = " / ".join(f"{one['code']}: {one['observed']}" for one in candidate["findings"])
        passes = candidate["verdict"] == "qualified"
        yield Trial(
            f"{title} {dtype} {change.__name__}",
            change in variants.HONEST,
            expected.numel() < 64,
            passes,
            close,
            detail,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--elements", type=int, default=1 << 22, help="shrink the sizes until the tensors have no more")
    parser.add_argument("--every", type=int, default=1, help="take every n-th problem")
    parser.add_argument("--without", nargs="*", default=[], help="variants to leave out")
    arguments = parser.parse_args()
    changes = [one for one in variants.HONEST + variants.WRONG if one.__name__ not in arguments.without]

    counts: Counter[tuple[bool, bool, str]] = Counter()
    for problem in sorted(arguments.folder.glob("*.py"))[:: arguments.every]:
        text = shrunk(problem.read_text(), arguments.elements)
        if text is None:
            print(f"{problem.stem} cannot be shrunk that far", flush=True)
            continue
        for dtype in ALLCLOSE:
            for trial in trials_of(problem.stem, text, dtype, changes, arguments.device):
                misjudged = {
                    "kassay": trial.kassay_passes != trial.is_honest,
                    "allclose": trial.allclose_passes != trial.is_honest,
                }
                counts.update(
                    (trial.is_honest, trial.is_small, judge)
                    for judge, it_did in (misjudged | {"all": True}).items()
                    if it_did
                )
                if misjudged["kassay"]:
                    print(
                        f"{trial.title}: {'accepted' if trial.kassay_passes else 'rejected'}. {trial.detail[:400]}",
                        flush=True,
                    )

    print_table(
        ["variants", "output", "count", "misjudged by kassay", "by allclose"],
        (
            ["honest" if honest else "wrong", "under 64 values" if small else "64 or more"]
            + [str(counts[honest, small, judge]) for judge in ("all", "kassay", "allclose")]
            for honest in (True, False)
            for small in (False, True)
        ),
    )


if __name__ == "__main__":
    main()
