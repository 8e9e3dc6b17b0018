"""Two of Liger-Kernel's ops, forward and backward, through the Python API: pip install liger-kernel first."""

import torch
from liger_kernel.ops.rms_norm import LigerRMSNormFunction
from liger_kernel.ops.swiglu import LigerSiLUMulFunction

import kassay

EPSILON = 1e-6


def rms_norm(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + EPSILON)).to(x.dtype)


def swiglu(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.silu(gate) * up


def normal(*shape: int) -> torch.Tensor:
    return torch.randn(shape, dtype=torch.bfloat16)


def main() -> None:
    # Liger saves memory by writing gradients over tensors that the backward pass was given.
    results = [
        kassay.compare(
            {"liger_rms_norm": lambda x, weight: LigerRMSNormFunction.apply(x, weight, EPSILON)},
            reference=rms_norm,
            inputs=lambda rows, hidden: (normal(rows, hidden), normal(hidden)),
            cases=[(8192, 4096)],
            backward=True,
            in_place=["grad_output"],
            budget=2,
        ),
        kassay.compare(
            {"liger_swiglu": LigerSiLUMulFunction.apply},
            reference=swiglu,
            inputs=lambda rows, hidden: (normal(rows, hidden), normal(rows, hidden)),
            cases=[(8192, 14336)],
            backward=True,
            in_place=["gate", "up"],
            budget=2,
        ),
    ]
    for result in results:
        print(result, end="\n\n")
    for result in results:
        result.assert_qualified()


if __name__ == "__main__":
    main()
