#!/usr/bin/env python3
"""Build random CUDA programs in several ways, and compare what Heddle computes with the host.

    check.py HEDDLE FOLDER FIRST_SEED COUNT [WAY...]

With no WAY, it takes them all. The source stays in FOLDER.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from generate import program

TRIALS_A_FILE = 12


class Way(NamedTuple):
    options: str  # of heddle cc
    clang_level: str = ""  # -O is for the host, as under nvcc, so this goes to clang directly
    target: str = "model:default"


WAYS = {
    "clang": Way("", target="lockstep:default"),
    "clang-O1": Way("", "O1", "model:ulx3s"),
    "clang-Os-few-registers": Way("-maxrregcount=16", "Os"),
    "clang-G": Way("-G"),
    "nvcc": Way("--nvcc", target="model:ulx3s"),
    "nvcc-O1-few-registers": Way("--nvcc -Xcicc -O1 -maxrregcount=16"),
    "nvcc-G": Way("--nvcc -G"),
}


def passes(heddle: str, source: Path, name: str) -> bool:
    way, binary = WAYS[name], source.with_suffix("")
    device, config = way.target.split(":")
    settings = {"HEDDLE_DEVICE": device, "HEDDLE_CONFIG": config, "HEDDLE_MAX_CYCLES": "50000000"}
    if way.clang_level:
        # ccache does not know this variable, and would hand back another level's code.
        settings |= {"CCC_OVERRIDE_OPTIONS": f"# {way.clang_level}", "CCACHE_DISABLE": "1"}
    environment = {**os.environ, **settings}
    build = [heddle, "cc", "-w", f"-I{Path(__file__).parent}", *way.options.split()]
    subprocess.run([*build, str(source), "-o", str(binary)], env=environment, check=True)
    status = subprocess.run([binary], env=environment, check=False).returncode
    print(f"{source}, {name}: {'FAILED' if status else 'agrees with the host'}", flush=True)
    return status == 0


def main(heddle: str, folder: str, first: str, count: str, *chosen: str) -> int:
    ways = list(chosen or WAYS)
    if any("nvcc" in way for way in ways) and not shutil.which("nvcc"):
        print("skipped: the builds with nvcc, which is not installed")
        ways = [way for way in ways if "nvcc" not in way]
    Path(folder).mkdir(parents=True, exist_ok=True)
    seeds, failed = range(int(first), int(first) + int(count)), 0
    for start in range(0, len(seeds), TRIALS_A_FILE):
        source = Path(folder, f"seeds_from_{seeds[start]}.cu")
        source.write_text(program(seeds[start : start + TRIALS_A_FILE]))
        failed += sum(not passes(heddle, source, way) for way in ways)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
