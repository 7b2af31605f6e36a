"""What a launch and a copy cost the host, on the RTL. Usage: calls.py BUILD"""

import statistics
import subprocess
from collections.abc import Callable

from seconds import ROUNDS, median_ratio
from workloads import BUILD, CONFIG, heading, plain_environment, row, run


def seconds(call: str) -> Callable[[], float]:
    command = [str(BUILD / "tests/bench/calls"), call]
    environment = plain_environment() | {"HEDDLE_CONFIG": CONFIG}
    return lambda: float(subprocess.check_output(command, env=environment))


def launch_overhead() -> float:
    """In cycles of the naive product."""
    product, empty = run("matmul naive 64"), run("calls launch")
    own_seconds = empty.total("host_seconds") / len(empty.launches)
    cycle_seconds = product.total("host_seconds") / product.total("cycles")
    return (seconds("launch")() - own_seconds) / cycle_seconds


def main() -> None:
    heading("A call's cost to the host")
    overhead = statistics.median(launch_overhead() for _ in range(ROUNDS))
    row("an empty launch beyond its own cycles, in cycles", overhead, (100, 50))
    copy = median_ratio(seconds("copy"), seconds("memcpy"))
    row("a copy of 256 MiB, over memcpy into fresh pages", copy, (2, 1))


if __name__ == "__main__":
    main()
