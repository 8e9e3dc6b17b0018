"""Starting the judge, which is a C++ program inside this package."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kassay import _core

PROGRAM = Path(_core.__file__).parent / "bin" / "kassay"


def environment() -> dict[str, str]:
    return {"KASSAY_PYTHON": sys.executable, **os.environ}


def run_judge(arguments: Sequence[str], *, progress: bool) -> dict[str, Any]:
    """The judge's JSON. A rejected candidate is a result; what stops the run is an exception."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        subprocess.Popen(
            [PROGRAM, *arguments, "--json"],
            env=environment() | {"KASSAY_PYTHON": sys.executable},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        ) as judge,
    ):
        assert judge.stderr is not None
        last_line = ""
        try:
            for last_line in judge.stderr:  # relayed, because a notebook does not show a child's own output
                if progress:
                    print(last_line, end="", file=sys.stderr, flush=True)
        except BaseException:
            judge.send_signal(signal.SIGINT)
            judge.wait()
            raise
        code = judge.wait()
        output.seek(0)
        result: dict[str, Any] = json.loads(output.read() or "{}")
    if code in (0, 1):
        return result
    message = result.get("error", last_line.strip().removeprefix("kassay: ") or f"the judge ended with {code}")
    raise (_core.UsageError if code == 2 else _core.HarnessError)(message)
