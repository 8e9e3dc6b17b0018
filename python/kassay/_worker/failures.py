"""What the judge is told about an exception."""

import traceback
from pathlib import Path

import torch

_OWN_CODE = Path(__file__).parent.parent


class FaultError(Exception):
    """Something that kassay found wrong, for which a traceback would only show kassay's own code."""


def explain(error: BaseException) -> tuple[bool, str]:
    """Whether memory ran out, and the traceback without kassay's frames."""
    out_of_memory = isinstance(error, torch.cuda.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(
        error
    )
    if isinstance(error, FaultError):
        text = str(error)
    else:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not Path(frame.filename).is_relative_to(_OWN_CODE)]
        text = "".join(report.format()).rstrip()
    return out_of_memory, text.encode(errors="backslashreplace").decode()
