"""relu(x + r) in float32, as a KernelBench problem with a list of cases: small, ragged and large."""

import torch

rows = 1
n = 1 << 20
cases = [{"n": 4096}, {"n": 1_000_003}, {"n": 1 << 26}]

any_size = ["rows", "n"]
supported = ["unaligned", "aliased", "non_finite"]
unsupported = ["strided", "transposed", "broadcast", "float16", "float64"]
output_owner = "caller"


class Model(torch.nn.Module):
    def forward(self, x: torch.Tensor, r: torch.Tensor) -> torch.Tensor:
        return torch.relu(x + r)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(rows, n), torch.randn(rows, n)]


def get_init_inputs() -> list[object]:
    return []
