"""What the judge is told about an exception."""

import traceback
from pathlib import Path

import torch

_OWN_CODE = Path(__file__).parent.parent


class FaultError(Exception):
    """Something that kassay found wrong, for which a traceback would only show kassay's own code."""


class ResultError(FaultError):
    """An arm returned something that is no result. It does not count as refusing the inputs."""


def explain(error: BaseException) -> tuple[str, str]:
    """The kind of failure, and the traceback without kassay's frames."""
    kind = "malformed_result" if isinstance(error, ResultError) else "exception"
    if isinstance(error, torch.cuda.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
        kind = "out_of_memory"
    if isinstance(error, FaultError):
        text = str(error)
    else:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not Path(frame.filename).is_relative_to(_OWN_CODE)]
        text = "".join(report.format()).rstrip()
    return kind, text.encode(errors="backslashreplace").decode()
