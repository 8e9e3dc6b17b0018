"""What runs on a node: one judge, in a folder that mirrors the files that it is sent."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import ray

from kassay._judge import PROGRAM, environment

MAX_MESSAGE_BYTES = 160 << 10

Message = dict[str, Any]


def note(kind: str, text: str) -> Message:
    """As in src/batch/orders.hpp."""
    return {"kind": kind, "text": text[:4000], "index": 0}


class Judge:
    def __init__(self, device: str, options: list[str], directory: str, threads: str | None) -> None:
        """`directory` and `threads` are the batch's own working directory and OMP_NUM_THREADS."""
        self._variables = environment() | {"KASSAY_PYTHON": sys.executable, "OMP_NUM_THREADS": threads or ""}
        if not threads:  # Ray's choice would hold a baseline to fewer cores than a candidate can take
            del self._variables["OMP_NUM_THREADS"]
        # The same after a restart, so that what a killed actor left is removed.
        self._folder = Path(tempfile.gettempdir(), f"kassay-ray-{ray.get_runtime_context().get_actor_id()}")
        self._words = ["0", f"--device={device}", *options]
        self._directory = directory
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> str:
        """Returns a name for the device that no other in the cluster has."""
        self.stop()
        self._folder.mkdir(mode=0o700)
        self._files: set[str] = set()
        self._mirror(self._directory).mkdir(parents=True)
        self._channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far_end:
            self._process = subprocess.Popen(
                [PROGRAM, "batch-judge", str(far_end.fileno()), *self._words],
                cwd=self._mirror(self._directory),
                env=self._variables,
                stdin=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
            )
        context = ray.get_runtime_context()
        gpus = context.get_accelerator_ids().get("GPU")
        host = socket.gethostname()
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        # A node's id changes with each start, so that a resumed batch would take it for another device.
        if sum(node["Alive"] and node["NodeManagerHostname"] == host for node in nodes) > 1:
            host += f"-{context.get_node_id()[:6]}"
        return f"{host}/" + (f"cuda:{gpus[0]}" if gpus else "cpu")

    def submit(self, order: Message, files: dict[str, bytes]) -> None:
        for name in self._files - files.keys():
            self._mirror(name).unlink()
        self._files = set(files)
        for name, content in files.items():
            self._mirror(name).parent.mkdir(parents=True, exist_ok=True)
            self._mirror(name).write_bytes(content)
        self._records = [self._mirror(record) for record in order["records"]]
        self._records[0].parent.mkdir(parents=True, exist_ok=True)

        def here(path: str) -> str:
            return os.path.join(os.curdir, os.path.relpath(path, self._directory))  # noqa: PTH118, as it drops the dot

        paths = {key: [here(path) for path in order[key]] for key in ("candidates", "records")}
        places = {"problem": here(order["problem"]), "mirror": str(self._mirror("/").resolve())}
        self._channel.send(json.dumps(order | paths | places).encode())

    def receive(self) -> tuple[Message | None, dict[str, bytes]]:
        """The judge's next note, if one comes within a second, and the files of the record that it announces."""
        assert self._process is not None
        if not select.select([self._channel], [], [], 1)[0]:
            return None, {}
        packet = self._channel.recv(MAX_MESSAGE_BYTES)
        message = json.loads(packet) if packet else note("fault", f"the judge ended with {self._process.wait()}")
        if message["kind"] != "judged":
            return message, {}
        record = self._records[message["index"]]
        files = {str(file.relative_to(record)): file.read_bytes() for file in record.rglob("*") if file.is_file()}
        shutil.rmtree(record)
        return message, files

    def stop(self) -> None:
        """The judge also ends when this actor is killed, since its channel then closes."""
        if self._process is not None:
            self._channel.close()
            try:
                self._process.wait(timeout=20)
            except subprocess.TimeoutExpired:
                self._process.kill()
        self._process = None
        shutil.rmtree(self._folder, ignore_errors=True)

    def _mirror(self, path: str) -> Path:
        return self._folder / "root" / path.lstrip("/")
