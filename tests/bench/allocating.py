"""How the cost of allocating grows with the number of holes. Usage: allocating.py BUILD"""

import subprocess
from collections.abc import Callable

from seconds import median_ratio
from workloads import BUILD, heading, plain_environment, row

CALLS = 10_000


def seconds(kind: str, count: int) -> Callable[[], float]:
    command = [str(BUILD / "tests/bench/holes"), kind, str(count)]
    return lambda: float(subprocess.check_output(command, env=plain_environment()))


def main() -> None:
    heading("Allocating among many holes")
    for kind in ("device", "managed", "pinned"):
        growth = median_ratio(seconds(kind, 10 * CALLS), seconds(kind, CALLS))
        row(f"time for ten times the calls, {kind} memory", growth, (15, 10))


if __name__ == "__main__":
    main()
