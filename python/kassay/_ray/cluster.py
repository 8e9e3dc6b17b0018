"""Joining or starting a cluster, and what to ask it for."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock


@contextmanager
def on_loopback() -> Iterator[None]:
    """A cluster that is started in here listens on 127.0.0.1, and calls no other host. Import Ray only inside."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    # With the dashboard and the statistics off, this process would still ask each cloud's metadata service.
    with mock.patch("ray._private.node.Node.start_api_server"):
        yield


def connect(address: str) -> None:
    if address != "local":
        import ray

        host, _, port = address.removeprefix("ray://").rpartition(":")
        if port.isdecimal():  # Ray would go on trying for minutes, in silence
            socket.create_connection((host.strip("[]"), int(port)), timeout=30).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        return
    with on_loopback():
        import ray

        # A worker starts for each CPU, and the actors need none. Only sources and records pass through the store.
        ray.init(
            "local",
            num_cpus=0,
            object_store_memory=512 << 20,
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.ERROR,
        )


def placements(nodes: list[dict[str, Any]], device: str) -> list[tuple[str, dict[str, Any]]]:
    """The device and the options of each actor: one for each GPU, or else one for each node."""
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    alive = [node for node in nodes if node["Alive"]]
    gpus = sum(int(node["Resources"].get("GPU", 0)) for node in alive)
    if device == "cuda" and gpus == 0:
        raise SystemExit("the cluster has no GPU")
    if device != "cpu" and gpus > 0:
        return [("cuda:0", {"num_gpus": 1, "num_cpus": 0})] * gpus
    # A head node is often given no CPUs, to keep work off it. An actor takes all of a node's, since its arms may.
    return [
        (
            "cpu",
            {
                "num_cpus": node["Resources"].get("CPU", 0),
                "scheduling_strategy": NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
            },
        )
        for node in [node for node in alive if node["Resources"].get("CPU")] or alive
    ]
