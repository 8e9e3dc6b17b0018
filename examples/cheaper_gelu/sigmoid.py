"""x·sigmoid(1.702x), which is up to 0.02 from GELU: far too much for a check of the operation."""

import torch


class SigmoidGelu(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.silu(1.702 * x, inplace=True).div_(1.702)


def apply(model: torch.nn.Module) -> None:
    for block in model.gpt2.transformer.h:
        block.mlp.act = SigmoidGelu()
