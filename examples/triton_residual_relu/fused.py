"""The candidate: one Triton kernel."""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def residual_relu(x, r, y, n, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    total = tl.load(x + i, mask=i < n) + tl.load(r + i, mask=i < n)
    # Not tl.maximum, which would turn NaN into 0.
    tl.store(y + i, tl.where(total < 0, 0.0, total), mask=i < n)


class ModelNew(torch.nn.Module):
    def forward(self, x: torch.Tensor, r: torch.Tensor) -> torch.Tensor:
        if not all(one.dtype == torch.float32 and one.is_contiguous() and one.shape == x.shape for one in (x, r)):
            raise ValueError("x and r must be contiguous float32 tensors of one shape")
        y = torch.empty_like(x)
        residual_relu[(triton.cdiv(x.numel(), BLOCK),)](x, r, y, x.numel(), BLOCK)
        return y
