"""Fixtures for the tests that run the `kassay` program."""

import os
import subprocess

import pytest
from running import KASSAY, ROOT

# Tests run side by side, where OpenMP's spinning threads would take each other's cores.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session", autouse=True)
def build_cache(tmp_path_factory):
    """One for the whole run, and never the user's."""
    os.environ["KASSAY_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def why_no_gpu(tmp_path_factory):
    """What kassay itself says when it is asked for a GPU; None if there is one."""
    folder = tmp_path_factory.mktemp("probe")
    (folder / "empty.so").touch()
    (folder / "probe.toml").write_text(
        'oracle = "empty.so"\nbaselines = "empty.so"\ncases = [{}]\noutputs.y = { dtype = "bool", shape = [] }'
    )
    command = [KASSAY, "check", "probe.toml", "empty.so", "--device", "cuda:0"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return None if "the oracle is unusable" in done.stderr else done.stderr.strip()


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(autouse=True)
def skip_without_gpu(request):
    if request.node.get_closest_marker("gpu") and (reason := request.getfixturevalue("why_no_gpu")):
        pytest.skip(f"needs a GPU: {reason}")


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """Records go to the working directory."""
    monkeypatch.chdir(tmp_path)
