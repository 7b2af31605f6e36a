"""What a program takes of the host, for the scripts that measure it."""

import os
import subprocess
import sys


def seconds_and_kib(child: subprocess.Popen[bytes]) -> tuple[float, int]:
    """Waits for its CPU time and its peak of memory. If it fails, so does the script."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{child.args!r} ended with status {child.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss
