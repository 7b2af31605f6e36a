#!/usr/bin/env python3
"""Try the float, double and tensor units where they are most likely to be wrong.

    corners.py HEDDLE

The model and the RTL must both give what an H100 gave in h100_corners.txt.xz: matrix products
with zeros, subnormals, infinities and NaNs, and ftz results beside the least normal number. There,
a line '= INSTRUCTION' is followed by a line for each thread: a, b, c and d, in hexadecimal.
"""

import lzma
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path

RECORDING = Path(__file__).with_name("h100_corners.txt.xz")
WARP = 32
Operands = tuple[int, int, int]

KERNEL = """
.kernel corner
.param u64 *operands, u64 *results
.reg a[2], b[2], c[2], d[2], thread, place
  s2r thread, %tid.x
  s2r place, %ctaid.x
  imad thread, place, 32, thread
  imul place, thread, 24
  iadd place, place, operands
  ld.global.b64 a, [place]
  ld.global.b64 b, [place + 8]
  ld.global.b64 c, [place + 16]
  mov d[1], 0
  INSTRUCTION
  lea place, thread, results, 3
  st.global.b64 [place], d
  exit
.end
"""


def run(heddle: str, device: str, instruction: str, cases: list[Operands]) -> list[int]:
    with tempfile.TemporaryDirectory() as name:
        source, given, results = (Path(name, file) for file in ("corner.s", "in.bin", "out.bin"))
        source.write_text(KERNEL.replace("INSTRUCTION", instruction))
        given.write_bytes(array("Q", (value for case in cases for value in case)).tobytes())
        command = [heddle, "run", "--device", device, "--config", "default", "--block", str(WARP)]
        command += ["--grid", str(len(cases) // WARP), "--max-cycles", str(100 * len(cases))]
        command += ["--out", f"results={results}", str(source)]
        command += [f"operands={given}", f"results=u64:{len(cases)}"]
        finished = subprocess.run(command, check=False, capture_output=True, text=True)
        if finished.returncode:
            sys.exit(f"FAIL {device}: {instruction}: {finished.stderr}")
        return list(array("Q", results.read_bytes()))


def matches(
    heddle: str, device: str, instruction: str, cases: list[Operands], wanted: list[int]
) -> bool:
    results = run(heddle, device, instruction, cases)
    for case, got, want in zip(cases, results, wanted, strict=True):
        if got != want:
            operands = " ".join(f"{value:x}" for value in case)
            print(f"FAIL {device}: {instruction}: {operands} gives {got:x}, not {want:x}")
            return False
    return True


def main(heddle: str) -> int:
    outcomes = []
    for block in lzma.decompress(RECORDING.read_bytes()).decode().split("= ")[1:]:
        instruction, *lines = block.splitlines()
        rows = [[int(word, 16) for word in line.split()] for line in lines]
        cases, wanted = [(a, b, c) for a, b, c, _ in rows], [row[-1] for row in rows]
        outcomes += [matches(heddle, on, instruction, cases, wanted) for on in ("model", "rtl")]

    print(f"arithmetic corners: {sum(outcomes)} of {len(outcomes)} sets match")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
