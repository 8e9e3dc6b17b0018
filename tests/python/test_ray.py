"""A batch on real Ray clusters, which run on this machine and listen on its loopback address."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from batching import ancestor_of_held, batch, codes, held_once, job, lines, results, running_batch, write_jobs
from definitions import definition, workload, write_json
from project import RIGHT, Project, spin
from running import kassay, processes_in, wait_until

from kassay._ray.files import needed_by

TWO_NODES = """
import sys
from kassay._ray.cluster import on_loopback

with on_loopback():
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    for _ in range(2):
        cluster.add_node(num_cpus=1, include_dashboard=False, no_monitor=True)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture
def variables():
    """Ray's sockets need a short path."""
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as folder:
        yield os.environ | {
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_memory_monitor_refresh_ms": "0",  # or other tests' memory could have it kill an actor
            "KASSAY_PYTHON": sys.executable,
        }


@pytest.fixture
def address(variables):
    command = [sys.executable, "-c", TWO_NODES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables, text=True) as cluster:
        yield next(line.strip() for line in cluster.stdout if line.startswith("127.0.0.1:"))
        cluster.communicate()


def test_two_nodes_get_their_files_survive_a_killed_actor_and_each_measure_the_winner(tmp_path, address, variables):
    Path("beside.hpp").write_text("#include <cstdio>\n")
    project = Project(tmp_path, "cpu", includes=["beside.hpp"]).define(baselines={"baseline": RIGHT + spin(10_000)})
    with tempfile.NamedTemporaryFile(dir="/dev/shm", prefix="kassay-test-") as file:
        held = project.kernel("held", held_once(file.name))
        write_jobs(
            job("held", held.name),
            job("wrong", project.kernel("wrong", "throw std::runtime_error(realpath(__FILE__, nullptr));")),
        )
        with running_batch("--ray", address, "--json", env=variables) as process:
            actor = ancestor_of_held(Path(file.name), 3)
            assert Path(f"/proc/{actor}/cmdline").read_text().startswith("ray::Judge")
            os.kill(actor, signal.SIGKILL)
            summary = json.loads(process.communicate(timeout=600)[0])

    assert {name: codes(line) for name, line in results().items()} == {"held": [], "wrong": ["run.exception"]}
    assert [winner["id"] for winner in summary["winners"]] == ["held", "held"]
    assert len({winner["device"] for winner in summary["winners"]}) == 2
    for line in lines() + lines("out/winners.jsonl"):
        assert kassay("verify", line["record"]).code == 0
        exhibits = json.loads(Path(line["record"], "evidence.json").read_text())["provenance"]["exhibits"]
        (header,) = (Path(one["origin"]) for one in exhibits if one["origin"].endswith("beside.hpp"))
        assert header == tmp_path / "beside.hpp"
    (rejection,) = (one for one in results()["wrong"]["findings"] if one["severity"] == "error")
    assert "/kassay-ray-" in rejection["observed"], "a node reads its own copy"

    project.compare(RIGHT, "--budget", "200ms", "--cache", "hot", "--out", "record")
    run = kassay("confirm", "record", "--ray", address, "--json", env=variables)
    home, *away = run.candidate()["devices"]
    assert (home["device"], [one["verdict"] for one in (home, *away)]) == ("cpu", ["faster"] * 3), run
    assert {one["device"] for one in away} == {winner["device"] for winner in summary["winners"]}


def test_a_local_cluster_ends_with_its_batch(variables):
    Path("bad.toml").write_text("oracle = 3")
    write_jobs(job("only", "bad.toml", "bad.toml"))
    assert batch("--ray", "local", env=variables).code == 2
    (line,) = lines()
    assert (codes(line), line["device"]) == (["job.unusable"], f"{socket.gethostname()}/cpu")
    wait_until(lambda: not processes_in(Path.cwd()))


def test_a_file_brings_what_it_names_and_a_candidate_only_sources(tmp_path):
    files = {
        "main.py": '\ufeffimport os, helper\r\nfrom package import (\n part)\nopen("data.bin"), "..", "kernels/k.cu"',
        "helper.py": "import plain.folder",
        "plain/folder.py": "",
        "package/__init__.py": "from .inner import *",
        "package/inner.py": "",
        "package/part.py": "from beside_main import x",
        "beside_main.py": "",
        "kernels/k.cu": '#include "../common.cuh"',
        "common.cuh": "",
        "data.bin": "",
        "unrelated.py": "",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    everything = {str(tmp_path / name) for name in files} - {str(tmp_path / "unrelated.py")}
    assert needed_by([tmp_path / "main.py"]).keys() == everything
    assert needed_by([], [tmp_path / "main.py"]).keys() == everything - {str(tmp_path / "data.bin")}


def test_an_include_folder_brings_only_what_is_included(tmp_path):
    files = {
        "problem.toml": 'oracle = "oracle.cpp"\nbuild.includes = ["headers"]',
        "oracle.cpp": "#include <first.hpp>",
        "candidate.cpp": '#include <vector>\n#  include "second.cu"',
        "headers/first.hpp": "",
        "headers/second.cu": "",
    }
    Path("headers").mkdir()
    for name, text in (files | {"headers/other.cpp": ""}).items():
        Path(name).write_text(text)
    found = needed_by([tmp_path / "problem.toml"], [tmp_path / "candidate.cpp"])
    assert found.keys() == {str(tmp_path / name) for name in files}


def test_a_definition_brings_its_workloads_and_their_tensors(tmp_path):
    stored = {"x": {"type": "safetensors", "path": "x.safetensors", "tensor_key": "x"}}
    files = [
        write_json(tmp_path / "definitions" / "scale.json", definition()),
        write_json(tmp_path / "workloads" / "scale.jsonl", workload(inputs=stored)),
        write_json(tmp_path / "x.safetensors"),
    ]
    assert needed_by(files[:1]).keys() == set(map(str, files))
