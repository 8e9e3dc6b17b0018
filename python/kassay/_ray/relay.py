"""Stands in for one judge towards the batch, and passes everything on to an actor."""

import contextlib
import json
import select
import socket
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

from kassay._ray.actor import MAX_MESSAGE_BYTES, Message, note
from kassay._ray.files import named_by, needed_by


class Relay:
    def __init__(self, actor: Any, batch: socket.socket, options: list[str]) -> None:
        self._actor = actor
        self._batch = batch
        self._options = options
        self._has_started = False

    def run(self) -> None:
        """Until the batch hangs up."""
        with self._batch, contextlib.suppress(EOFError, ConnectionError):
            while True:
                try:
                    self._serve_one_judge()
                except (RayError, OSError) as error:
                    self._tell(note("fault", f"{type(error).__name__}: {error}"))
        with contextlib.suppress(RayError):  # an actor that has never started may be waiting for a GPU
            ray.get(self._actor.stop.remote(), timeout=25 if self._has_started else 2)

    def _serve_one_judge(self) -> None:
        # With retries this waits for an actor that Ray is restarting. All other calls fail at once.
        device = self._wait(self._actor.start.options(max_task_retries=-1).remote())
        self._has_started = True
        order: Message = {}
        while True:
            message, files = self._wait(self._actor.receive.remote())
            if message is None:
                continue
            if message["kind"] == "ready":
                order = self._pass_on_an_order(device)
                continue
            for name, content in files.items():
                file = Path(order["records"][message["index"]], name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            self._tell(message)
            if message["kind"] == "fault":
                return

    def _pass_on_an_order(self, device: str) -> Message:
        while True:
            self._tell(note("ready", device))
            if not (packet := self._batch.recv(MAX_MESSAGE_BYTES)):
                raise EOFError
            order: Message = json.loads(packet)
            try:
                files = needed_by([*named_by(self._options), Path(order["problem"])], map(Path, order["candidates"]))
            except (OSError, ImportError) as error:
                self._tell(note("refused", str(error)))
                continue
            self._wait(self._actor.submit.remote(order, files))
            return order

    def _wait(self, call: Any) -> Any:
        """The batch says nothing meanwhile, unless it hangs up."""
        while not select.select([self._batch], [], [], 0)[0]:
            if ray.wait([call], timeout=0.5)[0]:
                return ray.get(call)
        raise EOFError

    def _tell(self, message: Message) -> None:
        self._batch.send(json.dumps(message).encode())
