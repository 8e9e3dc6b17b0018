import zlib

import pytest
import torch
from running import SEED


@pytest.fixture(autouse=True)
def seeded_modules():
    """For the parameters of a module that a test builds."""
    torch.manual_seed(zlib.crc32(SEED.encode()))
