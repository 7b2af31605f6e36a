"""Tests launches from a kernel, from each of $COMPILERS, on each of $DEVICES.

recorded.out is what an H100 printed. It also gave the errors and counts of `bounds`, `flood` and
`no_kernel`, and those of `endless` and `relay` at a limit of 2,048.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
HEDDLE = Path(os.environ["BUILD"]).resolve() / "bin/heddle"
DEVICES = os.environ["DEVICES"].split()
HAS_NVCC = shutil.which("nvcc") is not None
COMPILERS = [name for name in os.environ["COMPILERS"].split() if name == "clang" or HAS_NVCC]
COMMANDS = {
    "clang": [str(HEDDLE), "cc"],
    "nvcc": [str(HEDDLE), "cc", "--nvcc"],
    "prebuilt": ["nvcc", "-cudart=shared", "-arch=compute_75", "--default-stream=per-thread"],
}
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)

MISSHAPEN = "cudaErrorInvalidConfiguration\n"
FULL = "cudaErrorLaunchPendingCountExceeded\n"
RAISE = "raise cudaLimitDevRuntimePendingLaunchCount"


def heddle(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [HEDDLE, *arguments], capture_output=True, text=True, timeout=600, check=False
    )


@cache
def build(name: str, compiler: str) -> Path:
    program = FOLDER / f"{name}-{compiler}"
    command = [*COMMANDS[compiler], "-rdc=true", str(HERE / f"{name}.cu"), "-lcudadevrt"]
    subprocess.run([*command, "-o", program], check=True, timeout=600)
    return program


def runs(name: str, *arguments: str) -> Iterator[subprocess.CompletedProcess[str]]:
    for compiler in COMPILERS:
        for device in DEVICES:
            yield heddle("run", "--device", device, build(name, compiler), *arguments)


class Children(unittest.TestCase):
    maxDiff = None

    def check(self, case: str, printed: str, said: str) -> None:
        for done in runs("cases", case):
            with self.subTest(done.args):
                self.assertEqual(done.stdout, printed)
                self.assertIn(said, done.stderr)

    def test_order_arguments_and_errors_are_an_h100s(self) -> None:
        for done in runs("recorded"):
            with self.subTest(done.args):
                self.assertEqual(done.stdout, (HERE / "recorded.out").read_text())

    def test_a_kernels_own_bounds_count(self) -> None:
        self.check("bounds", 3 * MISSHAPEN + "error 0, ran 1\n", "3 of the launches that bounds")

    def test_a_full_buffer_is_an_error_and_a_message(self) -> None:
        self.check("flood", FULL + "error 0, ran 100\n", RAISE)

    def test_ancestors_are_pending(self) -> None:
        self.check("endless", FULL + "error 0, ran 101\n", RAISE)

    def test_a_relay_of_tail_launches_has_no_limit(self) -> None:
        self.check("relay", "error 0, ran 201\n", "")

    def test_records_are_not_trusted(self) -> None:
        self.check("no_kernel", "error 700, ran 0\n", "is not the address of a kernel")
        self.check("stray_copy", "error 700, ran 0\n", "not in one allocation")

    def test_a_childs_fault_ends_the_family(self) -> None:
        self.check("faulting_child", "error 700, ran 0\nthen ran 3\n", "store used an illegal")

    def test_rarer_forms(self) -> None:
        self.check("forms", MISSHAPEN + "abababab ab\nerror 0, ran 1328\n", "")

    def test_checkers_and_statistics_see_each_child_as_a_launch(self) -> None:
        path = FOLDER / "stats.jsonl"
        options = ("--device", DEVICES[0], "--check", "all", "--stats", str(path))
        done = heddle("run", *options, build("cases", "clang"), "bounds")
        self.assertEqual(done.returncode, 0, done.stderr)
        kernels = [json.loads(line)["kernel"] for line in path.read_text().splitlines()]
        self.assertEqual(kernels, ["_Z6boundsv", "_Z5countv"])

    def test_what_is_unsupported_is_refused_by_name(self) -> None:
        for call, cause in (
            ("__cudaCDP2GetErrorName", "'k' uses dynamic parallelism"),
            ("__cudaCDP2Memcpy3DAsync", "'__cudaCDP2Memcpy3DAsync' is not supported in a kernel"),
        ):
            source = FOLDER / "k.ptx"
            source.write_text(
                ".version 7.0\n.target sm_75\n.address_size 64\n"
                f".extern .func (.reg .b64 result) {call}(.reg .b32 error);\n"
                f".entry k() {{ .reg .b64 result; call (result), {call}, (0); }}\n"
            )
            self.assertIn(cause, heddle("as", source, "-o", FOLDER / "k.elf").stderr)


if __name__ == "__main__":
    unittest.main()
