"""The pass rules of FlashInfer-Bench and SOL-ExecBench. Both compare with the reference, in float32."""

from collections.abc import Iterable

import torch

from kassay._worker.failures import FaultError
from kassay._worker.formats.definition import Definition
from kassay._worker.formats.problem import Ruling
from kassay._worker.formats.workloads import Tolerance

Outputs = Iterable[tuple[str, torch.Tensor, torch.Tensor]]
"""Each one's name, the arm's result, and the reference's."""

_FLASHINFER_BOUND = 0.01
_FLASHINFER_MOE_RATIO = 0.95


def flashinfer_rule(definition: Definition, outputs: Outputs) -> Ruling:
    """An element is wrong if its absolute and its relative error are both over the bound."""
    if definition.name.startswith("dsa_topk_indexer"):
        raise FaultError("FlashInfer-Bench has an evaluator of its own for this operation, which kassay lacks")
    is_moe = definition.op_type == "moe" or "moe_fp8_block_scale" in definition.name
    errors = _Errors()
    for name, result, reference in outputs:
        actual, expected = result.float(), reference.float()
        if not actual.isfinite().all():
            word = "Infinity" if actual.isinf().any() else "NaN"
            return Ruling(False, f"'{name}' holds {word}", {"max_relative_error": word, "max_absolute_error": word})
        absolute = (actual - expected).abs()
        relative = absolute / (expected.abs() + 1e-8)
        wrong = (absolute > _FLASHINFER_BOUND) & (relative > _FLASHINFER_BOUND)
        errors.add(name, absolute, relative, wrong, _FLASHINFER_MOE_RATIO if is_moe else 1)
    return errors.ruling()


def sol_rule(tolerance: Tolerance, outputs: Outputs) -> Ruling:
    """A share of the elements must be within `max_atol + max_rtol·|reference|`."""
    errors = _Errors()
    for name, result, reference in outputs:
        actual, expected = result.float(), reference.float()
        if expected.any() and not actual.any():
            errors.reasons.append(f"'{name}' is all zeros")
        if tolerance.allow_negative_inf:
            counted = ~(actual.isneginf() & expected.isneginf())
            actual, expected = actual[counted], expected[counted]
        if not (actual.isfinite().all() and expected.isfinite().all()):
            has_nan = bool(actual.isnan().any() or expected.isnan().any())
            reason = f"'{name}', or the reference's, holds {'NaN' if has_nan else 'an infinity'}"
            return Ruling(False, reason, {"has_nan": has_nan, "has_inf": not has_nan})
        absolute = (actual - expected).abs()
        wrong = absolute > tolerance.max_atol + tolerance.max_rtol * expected.abs()
        relative = absolute / expected.abs().clamp(min=tolerance.max_atol)
        errors.add(name, absolute, relative, wrong, tolerance.required_matched_ratio)
        if tolerance.max_error_cap is not None and _largest(absolute) > tolerance.max_error_cap:
            errors.reasons.append(f"'{name}' is off by {_largest(absolute):.3g}, which is over max_error_cap")
    return errors.ruling()


def _largest(errors: torch.Tensor) -> float:
    """Finite, since JSON has no other numbers."""
    return float(errors.nan_to_num().max()) if errors.numel() > 0 else 0.0


class _Errors:
    def __init__(self) -> None:
        self.reasons: list[str] = []
        self._absolute = self._relative = 0.0

    def add(self, name: str, absolute: torch.Tensor, relative: torch.Tensor, wrong: torch.Tensor, ratio: float) -> None:
        self._absolute = max(self._absolute, _largest(absolute))
        self._relative = max(self._relative, _largest(relative))
        if (count := int(wrong.sum())) > 0 and 1 - count / wrong.numel() < ratio:
            self.reasons.append(
                f"{count} of the {wrong.numel()} elements of '{name}' are beyond its tolerance, "
                f"and the largest error is {_largest(absolute):.3g}"
            )

    def ruling(self) -> Ruling:
        correctness = {"max_relative_error": self._relative, "max_absolute_error": self._absolute}
        return Ruling(not self.reasons, "; ".join(self.reasons), correctness)
