"""Measures what a report costs, in CPU time, memory and bytes."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from reports import BUILD, FOLDER
from usage import seconds_and_kib

MOST_TIMES, MOST_BYTES, MOST_EXTRA_KIB = 1.5, 5_000_000, 64 * 1024
WORKLOADS: list[tuple[str, str, int]] = [
    ("programs/matmul", "64", 3),
    ("programs/collatz", "1024", 3),
    ("tests/report/launches", "2000", 1),
    ("programs/vector_add", "10000000", 1),
]


def measure(program: str, size: str, report: Path | None) -> tuple[float, int]:
    """Seconds of CPU time, and the peak of memory in KiB."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
    if report:
        environment["HEDDLE_REPORT"] = str(report)
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([BUILD / program, size], env=environment, stdout=quiet, stderr=quiet)
    return seconds_and_kib(child)


def main() -> None:
    report = FOLDER / "report.html"
    measure("programs/vector_add", "1", None)  # builds the simulator
    print("The report, against the plain run:")
    holds = True
    for program, size, rounds in WORKLOADS:
        pairs = [[measure(program, size, path) for path in (None, report)] for _ in range(rounds)]
        times = statistics.median(reported[0] / plain[0] for plain, reported in pairs)
        extra = max(reported[1] - plain[1] for plain, reported in pairs)
        written = report.stat().st_size
        print(
            f"  {Path(program).name} {size}: {times:.2f} times the CPU time,"
            f" {extra / 1024:.1f} MiB more memory, {written / 1e6:.2f} MB"
        )
        holds &= times <= MOST_TIMES and written <= MOST_BYTES and extra <= MOST_EXTRA_KIB
    if not holds:
        sys.exit("The report costs more than it may")


if __name__ == "__main__":
    main()
