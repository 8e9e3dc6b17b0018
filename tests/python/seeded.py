"""The Python API on the tests' fixed inputs."""

import functools

from running import SEED

import kassay

check = functools.partial(kassay.check, seed=SEED)

# As QUICK and ROUGHLY are for the command.
QUICKLY = {"baselines": "eager", "cache": "hot", "budget": 0.001, "seed": SEED}
ROUGHLY = {"baselines": "eager", "cache": "hot", "budget": 30, "resolution": 0.25}
