import tempfile
from pathlib import Path

import pytest
from project import Project


@pytest.fixture
def project(tmp_path, device):
    return Project(tmp_path, device).define()


@pytest.fixture
def cpu_project(tmp_path):
    return Project(tmp_path, "cpu").define()


@pytest.fixture
def gpu_project(tmp_path):
    return Project(tmp_path, "cuda").define()


@pytest.fixture
def shared_file():
    """In the one place where a confined candidate can write and others can look."""
    with tempfile.NamedTemporaryFile(dir="/dev/shm", prefix="kassay-test-") as file:
        yield Path(file.name)
