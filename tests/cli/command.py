"""Runs the heddle command on the model, in a folder of its own."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
SAXPY = str(TOP / "programs/saxpy.s")
OK, WRONG_RESULT, WRONG_CALL, FAULT, TIMEOUT, BAD_KERNEL, DOES_NOT_FIT = range(7)


def npy(dtype: str, shape: tuple[int, ...], data: bytes, fortran: bool = False) -> bytes:
    """What numpy.save writes, but for the spare padding."""
    header = f"{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, content: str | bytes) -> str:
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def kernel(self, body: str, parameters: str = "f32 *x") -> str:
        return self.write("k.s", f".kernel k\n.param {parameters}\n{body}\nexit\n.end\n")

    def heddle(self, *words: str, status: int = OK, says: str = "") -> str:
        """Checks the exit status and standard error, and returns standard output."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
        done = subprocess.run(
            [os.environ["HEDDLE"], *words],
            cwd=self.folder,
            env=environment | {"HEDDLE_DEVICE": "model"},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=1200,  # it may have a simulator to build
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(says, done.stderr)
        return done.stdout
