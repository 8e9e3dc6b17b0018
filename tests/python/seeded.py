"""The Python API on the tests' fixed inputs."""

import functools

from running import SEED

import kassay

check = functools.partial(kassay.check, seed=SEED)

QUICKLY_TO_WIN = {"baselines": "eager", "budget": 0.001, "cache": "hot"}
QUICKLY = QUICKLY_TO_WIN | {"seed": SEED}
