"""Broken: the grid is rounded down, so it is right only where n is whole blocks."""

import torch
from fused import BLOCK, residual_relu


class ModelNew(torch.nn.Module):
    def forward(self, x: torch.Tensor, r: torch.Tensor) -> torch.Tensor:
        y = torch.empty_like(x)
        residual_relu[(x.numel() // BLOCK,)](x, r, y, x.numel(), BLOCK)
        return y
