"""Many candidates through one `kassay batch`, which stays warm between them."""

import contextlib
import json
import math
import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Mapping, Sequence, Sized
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from kassay._core import HarnessError, UsageError
from kassay._judge import PROGRAM, environment
from kassay._result import JobResult, read_job_result

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Jobs = Iterable[Mapping[str, Any]] | str | os.PathLike[str]


class BatchOptions(TypedDict, total=False):
    """The options of `kassay batch`. Times are in seconds, and `margin` and `resolution` are fractions."""

    device: str
    baselines: Sequence[str]
    cache: Literal["cold", "hot", "rotating"]
    regime: Literal["burst", "sustained"]
    launch: Literal["plain", "graph"]
    timer: Literal["cupti", "events"]
    precision: str
    flag: Sequence[str]
    include: Sequence[str | os.PathLike[str]]
    library: Sequence[str]
    sanitize: bool
    margin: float
    resolution: float
    budget: float
    timeout: float
    stop_below: float
    confine: bool
    ray: str
    group: int
    compilers: int
    winners: int
    threshold: float
    retry_errors: bool


def batch(
    jobs: Jobs, *, out: str | os.PathLike[str], progress: bool = True, **options: "Unpack[BatchOptions]"
) -> Generator[JobResult, None, None]:
    """Yields one result for each job, in the order in which they finish.

    Args:
        jobs: Mappings with "id", "problem" and "candidate", or the path of a file with one on each line.
        out: The batch's folder. A job that has a result there is not run again, and that result is yielded.
        progress: Whether to say on standard error what is going on.

    Raises:
        UsageError: The options or the folder cannot be used. A bad job is a result instead.
        HarnessError: No device is left.
    """
    if not isinstance(jobs, str | os.PathLike):
        with Batch(out, progress=progress, **options) as judge:
            yield from judge.run(jobs)
        return
    with _Command(os.fspath(Path(jobs).absolute()), out, progress, options) as command:
        while (result := command.next_result()) is not None:
            yield result


class Batch:
    """For a loop whose next jobs depend on the last results. Leaving the `with` block measures the winners afresh."""

    def __init__(
        self, out: str | os.PathLike[str], *, progress: bool = True, **options: "Unpack[BatchOptions]"
    ) -> None:
        self._command = _Command("-", out, progress, options)
        self._is_running = False

    def __enter__(self) -> "Self":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._command.end(interrupt=error is not None or self._is_running)

    def run(self, jobs: Iterable[Mapping[str, Any]]) -> Generator[JobResult, None, None]:
        """Yields one result for each job. `jobs` is read in another thread, ahead of the results."""
        if self._is_running:
            raise UsageError("the results of the last `run` have not all been read")
        self._is_running = True
        sent: queue.SimpleQueue[bool | Exception] = queue.SimpleQueue()

        def feed() -> None:
            try:
                for job in jobs:
                    self._command.send(job)
                    sent.put(True)
                sent.put(False)
            except Exception as error:
                sent.put(error)

        threading.Thread(target=feed, daemon=True).start()
        left = len(jobs) if isinstance(jobs, Sized) else math.inf
        while (news := sent.get()) is not False:
            if isinstance(news, Exception) and not isinstance(news, BrokenPipeError):
                raise news
            if (result := self._command.next_result()) is None:
                raise HarnessError("the batch ended before its jobs")
            left -= 1
            self._is_running = left > 0  # a caller that has all its results need not ask for one more
            yield result
        self._is_running = False

    @property
    def leaderboard(self) -> dict[str, Any]:
        """The folder's leaderboard.json, after the `with` block."""
        if self._command.summary is None:
            raise UsageError("there is no leaderboard until the batch has come to its end")
        return self._command.summary


class _Command:
    def __init__(self, jobs: str, out: str | os.PathLike[str], progress: bool, options: BatchOptions) -> None:
        self.summary: dict[str, Any] | None = None
        self._process = subprocess.Popen(
            [PROGRAM, "batch", jobs, f"--out={os.fspath(out)}", "--stream", *_flags(options)],
            env=environment() | {"KASSAY_PYTHON": sys.executable},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        assert self._process.stdout is not None
        self._results = self._process.stdout
        self._leaderboard = Path(out).absolute() / "leaderboard.json"
        self._said: deque[str] = deque(maxlen=100)
        self._listener = threading.Thread(target=self._listen, args=(progress,), daemon=True)
        self._listener.start()

    def __enter__(self) -> "Self":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.end(interrupt=error is not None)

    def send(self, job: Mapping[str, Any]) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(json.dumps(dict(job), default=os.fspath).encode() + b"\n")
        self._process.stdin.flush()

    def next_result(self) -> JobResult | None:
        """None after the last one."""
        line = self._results.readline()
        if line.endswith(b"\n"):
            return read_job_result(json.loads(line))
        self._check_ending()
        return None

    def end(self, *, interrupt: bool) -> None:
        assert self._process.stdin is not None
        try:
            if not interrupt:
                self._process.stdin.close()
                self._check_ending()
        finally:
            self._process.send_signal(signal.SIGINT)  # which does nothing once it has ended
            with self._results:
                self._results.read()
            self._process.wait()
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.close()

    def _check_ending(self) -> None:
        code = self._process.wait()
        self._listener.join()
        # The codes 2 and 3 alone may only mean that a job has an error line.
        _, has_failed, message = "".join(["\n", *self._said]).partition("\nkassay: ")
        if has_failed or not 0 <= code <= 3:
            raise (UsageError if code == 2 else HarnessError)(message.strip() or f"the batch ended with {code}")
        self.summary = json.loads(self._leaderboard.read_bytes())

    def _listen(self, progress: bool) -> None:
        """Relayed, because a notebook does not show a child's own output."""
        assert self._process.stderr is not None
        with self._process.stderr as lines:
            for line in lines:
                self._said.append(line.decode(errors="replace"))
                if progress:
                    print(self._said[-1], end="", file=sys.stderr, flush=True)


def _flags(options: Mapping[str, Any]) -> list[str]:
    flags = []
    for option, value in options.items():
        flag = "--" + option.replace("_", "-")
        if option not in BatchOptions.__annotations__:
            raise TypeError(f"unexpected keyword argument {option!r}")
        if option == "confine":
            flags += [] if value else ["--no-confine"]
        elif option in ("retry_errors", "sanitize"):
            flags += [flag] if value else []
        elif option in ("margin", "resolution"):
            flags.append(f"{flag}={100 * value:.12g}%")
        elif option in ("budget", "timeout"):
            flags.append(f"{flag}={value:.12g}s")
        elif isinstance(value, Sequence) and not isinstance(value, str):
            flags += (f"{flag}={one}" for one in value)
        else:
            flags.append(f"{flag}={value}")
    return flags
