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
