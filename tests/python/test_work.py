"""The flops that are traced from a reference."""

import pytest
import torch
from seeded import check
from torch.nn import functional

from kassay._worker.work import FlopCount

ONES = torch.ones


@pytest.mark.parametrize(
    ("operation", "multiply_adds"),
    [
        (lambda: ONES(7, 2, 3) @ ONES(3, 5), 7 * 2 * 3 * 5),
        (lambda: torch.nn.Linear(3, 5)(ONES(2, 3)).relu(), 2 * 3 * 5),
        (lambda: torch.addmm(ONES(5), ONES(2, 3), ONES(3, 5)), 2 * 3 * 5),
        (lambda: torch.nn.Conv2d(4, 6, 3, groups=2)(ONES(1, 4, 5, 5)), 6 * 3 * 3 * 2 * 9),
        (lambda: torch.nn.ConvTranspose1d(4, 6, 3, stride=2)(ONES(1, 4, 5)), 4 * 5 * 6 * 3),
        (lambda: functional.scaled_dot_product_attention(ONES(2, 3, 4), ONES(2, 5, 4), ONES(2, 5, 6)), 2 * 3 * 5 * 10),
        (lambda: torch.einsum("bij, jk -> bik", ONES(7, 2, 3), ONES(3, 5)), 7 * 2 * 3 * 5),
        (lambda: torch.einsum("...j,jk", ONES(2, 3), ONES(3, 5)), 0),
        (lambda: ONES(2, 3).to_sparse() @ ONES(3, 5), 0),
        (lambda: ONES(9).exp().sum(), 0),
    ],
)
def test_products_are_counted_and_what_is_unknown_is_left_out(operation, multiply_adds):
    with FlopCount() as count:
        operation()
    assert count.flops == 2 * multiply_adds


def test_a_case_has_the_flops_of_its_forward_pass():
    def inputs():
        return torch.randn(16, 32), torch.randn(32, 8)

    result = check(torch.mm, reference=torch.matmul, inputs=inputs, backward=True, device="cpu")
    assert [case["flops"] for case in result.json["candidates"][0]["cases"]] == [2 * 16 * 32 * 8, None]
