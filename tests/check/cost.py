"""Measures a checked run's CPU time over a plain one's. Usage: cost.py BUILD"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 5
CHECKS = ["memory,race,init", "all"]
RUNS = {
    "rtl": [("matmul", 64), ("vector_add", 100_000)],
    "model": [
        ("matmul", 192),
        ("vector_add", 4_000_000),
        ("transpose", 768),
        ("reduction", 2_000_000),
        ("histogram", 1_000_000),
    ],
}


def seconds(command: list[str], device: str, checks: str) -> dict[str, float]:
    """For each kernel."""
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.jsonl")
        settings = {"HEDDLE_DEVICE": device, "HEDDLE_CHECK": checks, "HEDDLE_STATS": str(stats)}
        subprocess.run(command, env=os.environ | settings, check=True, stdout=subprocess.DEVNULL)
        lines = [json.loads(line) for line in stats.read_text().splitlines()]
    return {line["kernel"]: line["host_seconds"] for line in lines}


def main() -> None:
    print(f"A checked launch's CPU time over a plain one's, each the least of {ROUNDS} runs:")
    for device, runs in RUNS.items():
        for program, size in runs:
            command = [str(Path(sys.argv[1], "programs", program)), str(size)]
            rounds = [
                {c: seconds(command, device, c) for c in ["", *CHECKS]} for _ in range(ROUNDS)
            ]
            for kernel in rounds[0][""]:
                least = {c: min(times[c][kernel] for times in rounds) for c in rounds[0]}
                ratios = "; ".join(f"{c} {least[c] / least['']:.2f}" for c in CHECKS)
                print(f"  {device}, {kernel} at {size}: {ratios}")


if __name__ == "__main__":
    main()
