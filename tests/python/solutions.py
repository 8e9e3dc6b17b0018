"""Writing KernelBench files, and running the installed command on them."""

import sys
import textwrap
from pathlib import Path

from running import kassay

INSTALLED = (sys.executable, "-m", "kassay")


def write(name, text):
    Path(name).write_text(textwrap.dedent(text))
    return name


def run(command, *arguments, device="cpu", **options):
    return kassay(command, *arguments, "--device", device, "--json", program=INSTALLED, **options)
