"""Holds programs to their exact counters on `ulx3s`. Usage: counters.py BUILD [--rewrite]

Lockstep does not check timing, so this is what notices a change to an arbiter or a policy.
"""

import difflib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

RECORD = Path(__file__).with_suffix(".txt")
COUNTED = ("cycles", "stall_", "instruction_", "shared_pa", "global_", "l1_", "l2_", "dram_")

# A program, its size, and HEDDLE_SEED.
WORKLOADS = ["matmul 24", "transpose 100", "histogram 4200", "collatz 100", "reduction 9000 7"]


def measure(workload: str) -> list[str]:
    name, size, *seed = workload.split()
    with tempfile.NamedTemporaryFile("r") as stats:
        settings = {"HEDDLE_DEVICE": "rtl", "HEDDLE_CONFIG": "ulx3s", "HEDDLE_STATS": stats.name}
        settings |= {"HEDDLE_SEED": "".join(seed), "HEDDLE_MAX_CYCLES": "1000000"}
        command = [f"{sys.argv[1]}/programs/{name}", size]
        subprocess.run(command, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
        launches = [json.loads(line) for line in Path(stats.name).read_text().splitlines()]
    counters = [k for k, v in launches[0].items() if k.startswith(COUNTED) and isinstance(v, int)]
    return [f"{workload}: {key} {sum(one[key] for one in launches)}\n" for key in counters]


def main() -> None:
    measured = [line for workload in WORKLOADS for line in measure(workload)]
    if "--rewrite" in sys.argv:
        RECORD.write_text("".join(measured))
    recorded = RECORD.read_text().splitlines(keepends=True)
    if measured != recorded:
        sys.stdout.writelines(difflib.unified_diff(recorded, measured, str(RECORD), "now", n=0))
        sys.exit("The counters have changed. If that is meant, run: make baselines")


if __name__ == "__main__":
    main()
