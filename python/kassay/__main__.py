"""The `kassay` command: the judge, told which Python its workers run in."""

import os
import sys

from kassay._judge import PROGRAM, environment


def main() -> None:
    os.execve(PROGRAM, ["kassay", *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
