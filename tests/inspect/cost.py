"""Measures what recordings cost, against a plain run. Usage: cost.py BUILD"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from usage import seconds_and_kib

ROUNDS = 3
MOST_FOR_WAVES = 3.0
RECORDINGS = {
    "waveform, FST": ("HEDDLE_WAVES", "w.fst"),
    "waveform, VCD": ("HEDDLE_WAVES", "w.vcd"),
    "timeline": ("HEDDLE_TRACE", "t.json"),
    "text trace": ("HEDDLE_TEXT_TRACE", "t.txt"),
}


def run(command: list[str], variables: dict[str, str]) -> tuple[float, int]:
    """CPU seconds, and the most memory in KiB."""
    environment = os.environ | {"HEDDLE_DEVICE": "rtl"} | variables
    return seconds_and_kib(subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL))


def main() -> int:
    command = [str(Path(sys.argv[1], "programs/matmul")), "64"]
    run(command, {})  # builds the simulator
    print(f"64x64 matrix products, CPU time over the plain run's, median of {ROUNDS}:")
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        for title, (variable, name) in RECORDINGS.items():
            path = Path(folder, name)
            pairs = [(run(command, {variable: str(path)}), run(command, {})) for _ in range(ROUNDS)]
            ratios[title] = statistics.median(a[0] / plain[0] for a, plain in pairs)
            more = max(a[1] - plain[1] for a, plain in pairs) / 1024
            size = path.stat().st_size / 1e6
            print(
                f"  {title}: {ratios[title]:.2f}; {size:.1f} MB of file, {more:.0f} MiB more memory"
            )
    return ratios["waveform, FST"] > MOST_FOR_WAVES


if __name__ == "__main__":
    sys.exit(main())
