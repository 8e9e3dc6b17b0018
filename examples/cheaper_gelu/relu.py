"""Cheaper still, and too coarse."""

import torch


def apply(model: torch.nn.Module) -> None:
    for block in model.gpt2.transformer.h:
        block.mlp.act = torch.nn.ReLU(inplace=True)
