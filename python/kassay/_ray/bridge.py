"""The process that a batch starts. Ray places and restarts the actors; the batch decides what is tried again."""

import os
import socket
import sys
import threading
from pathlib import Path

from kassay._ray.cluster import connect, placements

CHANNEL = 3


def main() -> None:
    address, device, *options = sys.argv[1:]
    batch = socket.socket(fileno=CHANNEL)
    batch.set_inheritable(False)
    try:
        connect(address)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"{type(error).__name__}: {error}")

    import ray

    from kassay._ray.actor import Judge
    from kassay._ray.relay import Relay

    surroundings = str(Path.cwd()), os.environ.get("OMP_NUM_THREADS")
    relays = []
    for own_device, placement in placements(ray.nodes(), device):  # type: ignore[no-untyped-call]
        actor = ray.remote(Judge).options(max_restarts=-1, **placement).remote(own_device, options, *surroundings)
        near_end, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far_end:
            socket.send_fds(batch, [b"actor"], [far_end.fileno()])
        relays.append(threading.Thread(target=Relay(actor, near_end, options).run, daemon=True))
        relays[-1].start()
    batch.send(b"all")
    with Path(os.devnull).open("w") as nowhere:  # the batch no longer reads them
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    batch.recv(1)
    for relay in relays:
        relay.join(timeout=25)
    ray.shutdown()
