"""Runs the montemesh program, as `python -m montemesh`."""

import os
import signal
import subprocess
import sys

from ._binary import binary


def main() -> None:
    command = [binary(), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(command[0], command)
    child = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the child gets Ctrl-C too, and saves its work
    sys.exit(child.wait())


if __name__ == "__main__":
    main()
