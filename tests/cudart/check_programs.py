"""Runs CUDA programs on libcudart. Usage: check_programs.py BUILD_FOLDER

errors.out, features.out and idioms.out were recorded on an NVIDIA H200, with nvcc 13.0 and
-arch=compute_75, and capture.out, conditions.out and graphs.out on an H100. surfaces.cu checks
itself.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
BUILD = Path(sys.argv.pop(1)).resolve()
HEDDLE = BUILD / "bin/heddle"
SCRATCH = tempfile.TemporaryDirectory()
LINKED = ("linked_library.cu", "linked_main.cu")
NVCC = ("nvcc", "-w", "-cudart", "shared")

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "nvcc is not installed")


@cache
def build(*command: str | Path) -> Path:
    program = Path(tempfile.mkdtemp(dir=SCRATCH.name)) / "program"
    subprocess.run([*command, "-o", program], cwd=HERE, check=True, timeout=600)
    return program


def run(program: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
    environment |= {"HEDDLE_DEVICE": "model", "LD_LIBRARY_PATH": str(BUILD / "lib")}
    environment |= {f"HEDDLE_{name.upper()}": value for name, value in variables.items()}
    return subprocess.run(
        [program, *arguments],
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
        check=True,
    )


def report(name: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return run(build(HEDDLE, "cc", "reports.cu"), name, **variables)


def launches(name: str) -> tuple[list[str], list[dict[str, int]]]:
    """The lines that a case prints, and its statistics."""
    path = Path(SCRATCH.name) / "stats.jsonl"
    lines = report(name, stats=str(path)).stdout.splitlines()
    return lines, [json.loads(line) for line in path.read_text().splitlines()]


class GraphLoops(unittest.TestCase):
    def printed(self, *arguments: str, **variables: str) -> str:
        return run(build(HEDDLE, "cc", "graph_loop.cu", "-lcuda"), *arguments, **variables).stdout

    def errors(self, name: str) -> list[str]:
        return [line.split()[-1] for line in self.printed(name).splitlines()]

    def test_the_host_can_end_one_whose_graph_has_gone(self) -> None:
        self.assertEqual(self.errors("stop"), ["cudaErrorNotReady", "cudaSuccess"])

    def test_a_reset_waits_for_one_and_takes_its_condition(self) -> None:
        self.assertRegex(self.printed("reset"), "^3000 rounds\n.*InvalidValue\n.*cudaSuccess\n$")

    def test_an_exit_stops_one_that_has_no_end(self) -> None:
        done = run(build(HEDDLE, "cc", "graph_loop.cu", "-lcuda"), "forget")
        self.assertIn("a graph's loop was stopped", done.stderr)

    def test_ctrl_c_ends_one(self) -> None:
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            self.printed("endless")
        self.assertEqual(caught.exception.returncode, -signal.SIGINT)

    def test_a_capture_ends_with_the_body_that_it_fills(self) -> None:
        self.assertEqual(self.errors("abandon"), ["cudaErrorIllegalState", "cudaSuccess"])

    def test_its_place_among_other_work_does_not_depend_on_the_hosts_speed(self) -> None:
        for pause in ("0", "50000"):
            self.assertEqual(self.printed("beside", pause, device="lockstep"), "5 rounds\n")

    def test_a_drawing_shows_the_body(self) -> None:
        self.assertRegex(self.printed("draw"), r"(?s)while, on graph.*follow\(")


class LikeCuda(unittest.TestCase):
    maxDiff = None

    def check(self, name: str, *compiler: str | Path) -> None:
        printed = run(build(*compiler, f"{name}.cu")).stdout
        self.assertEqual(printed, (HERE / f"{name}.out").read_text())

    def test_errors(self) -> None:
        self.check("errors", HEDDLE, "cc")

    def test_features(self) -> None:
        self.check("features", HEDDLE, "cc")

    def test_idioms(self) -> None:
        self.check("idioms", HEDDLE, "cc", "-w")

    def test_graphs(self) -> None:
        self.check("graphs", HEDDLE, "cc", "-w")

    def test_capture(self) -> None:
        self.check("capture", HEDDLE, "cc", "-w")

    def test_conditions(self) -> None:
        self.check("conditions", HEDDLE, "cc", "-w")

    @needs_nvcc
    def test_conditions_with_nvcc(self) -> None:
        self.check("conditions", *NVCC, "-arch=compute_75")

    def test_surfaces(self) -> None:
        self.check("surfaces", HEDDLE, "cc", "-w")

    def test_both_sides_may_take_the_address_of_a_math_function(self) -> None:
        source = Path(SCRATCH.name) / "address.cu"
        source.write_text(
            "__host__ __device__ double root(double x) { double (*f)(double) = sqrt; return f(x); }"
            'int main() { printf("%g", root(9)); }'
        )
        self.assertEqual(run(build(HEDDLE, "cc", source)).stdout, "3")

    def test_the_one_device_has_no_peer_and_older_overloads_work(self) -> None:
        printed = run(build(HEDDLE, "cc", "lone_device.cu")).stdout
        self.assertEqual(printed, "101 101\n0 101 0\n910 2\n0 1024\n")

    def test_linking(self) -> None:
        self.assertEqual(run(build(HEDDLE, "cc", "-rdc=true", *LINKED)).stdout, "116\n1003\n")

    @needs_nvcc
    def test_errors_with_nvcc_and_lz4(self) -> None:
        self.check("errors", *NVCC, "-arch=compute_75", "--compress-mode=speed")

    @needs_nvcc
    def test_features_with_nvcc_and_per_thread_streams(self) -> None:
        self.check("features", *NVCC, "-arch=sm_75", "--default-stream=per-thread")

    @needs_nvcc
    def test_idioms_with_nvcc(self) -> None:
        self.check("idioms", *NVCC, "-arch=compute_75")

    @needs_nvcc
    def test_surfaces_with_nvcc(self) -> None:
        self.check("surfaces", *NVCC, "-arch=compute_75")

    @needs_nvcc
    def test_linking_with_nvcc(self) -> None:
        self.assertEqual(run(build(*NVCC, "-rdc=true", *LINKED)).stdout, "116\n1003\n")


class Reports(unittest.TestCase):
    def test_an_unchecked_launch_is_reported_once(self) -> None:
        self.assertEqual(
            report("unchecked").stderr.count("cannot launch idle: a block cannot be (2000,1,1)"), 1
        )

    def test_a_checked_launch_is_not(self) -> None:
        done = report("checked")
        self.assertIn("cudaErrorInvalidValue", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_a_graph_is_drawn_and_does_not_launch_after_a_reset(self) -> None:
        done = report("outlive")
        self.assertEqual((done.stderr.count("idle()"), done.stderr.count(" -> ")), (2, 1))
        errors = [line.split()[-1] for line in done.stdout.splitlines()]
        self.assertEqual(errors, ["cudaErrorInvalidValue", "cudaSuccess"])

    def test_heddles_own_limits_are_named(self) -> None:
        for name, error, text in (
            ("large_block", "cudaErrorLaunchOutOfResources", "(warps = 16)"),
            ("large_buffer", "cudaErrorMemoryAllocation", "dram_kib = 32768"),
            ("share", "cudaErrorNotSupported", "copy through the host"),
            ("spin", "cudaErrorLaunchTimeout", "reports.cu:12, running"),
        ):
            with self.subTest(name):
                done = report(name, config="ulx3s", max_cycles="1000")
                self.assertIn(error, done.stdout)
                self.assertIn(text, done.stderr)

    def test_atomics_on_pinned_memory_are_atomic_with_the_hosts(self) -> None:
        for device in ("model", "rtl", "lockstep"):
            self.assertEqual(report("together", device=device).stdout, f"{8 * 64 * 8}\n")

    def test_host_code_crashes_on_device_memory_and_is_told_why(self) -> None:
        for name, is_explained in (("touch", True), ("null", False)):
            with self.assertRaises(subprocess.CalledProcessError) as caught:
                report(name)
            self.assertEqual(caught.exception.returncode, -signal.SIGSEGV)
            self.assertEqual("device memory directly" in caught.exception.stderr, is_explained)

    def test_a_wrong_variable_is_named(self) -> None:
        done = report("large_buffer", config="qaud")
        self.assertIn("cudaErrorInitializationError", done.stdout)
        self.assertEqual(done.stderr.count("no configuration 'qaud'"), 1)

    def test_each_printf_is_printed_or_counted_as_lost(self) -> None:
        done = report("chatter")
        printed = len(done.stdout.splitlines())
        self.assertGreater(printed, 0)
        self.assertIn(f"lost {1024 - printed} printf calls", done.stderr)

    def test_a_kernels_output_appears_when_the_host_waits_or_exits(self) -> None:
        self.assertEqual(report("order").stdout, "launched\nline 0\nwaited\nline 0\n")

    def test_events_measure_simulated_time(self) -> None:
        nanoseconds, (launch,) = launches("time")
        self.assertEqual(nanoseconds, [str(2000 + 8000 // 8), str(launch["cycles"])])

    def test_a_large_block_gets_code_with_fewer_registers(self) -> None:
        lines, (small, large) = launches("hungry")
        total = sum(i * i for i in range(96))
        self.assertEqual(
            lines, [f"{total} {launch['resident_blocks']}" for launch in (small, large)]
        )
        self.assertGreater(small["registers"], 64)
        self.assertLessEqual(large["registers"], 64)

    def test_a_kernel_may_index_a_table_of_strings(self) -> None:
        source = Path(SCRATCH.name) / "table.cu"
        source.write_text(
            "#include <stdio.h>\n"
            '__global__ void k() { const char *s[] = {"a", "b", "c"}; printf(s[threadIdx.x]); }\n'
            "int main() { k<<<1, 3>>>(); return cudaDeviceSynchronize(); }\n"
        )
        self.assertEqual(run(build(HEDDLE, "cc", "-w", source)).stdout, "abc")

    @needs_nvcc
    def test_a_program_without_ptx_is_refused(self) -> None:
        program = build(*NVCC, "-gencode", "arch=compute_75,code=sm_75", "reports.cu")
        done = run(program, "large_block")
        self.assertIn("cudaErrorNoKernelImageForDevice", done.stdout)
        self.assertIn("no PTX", done.stderr)


if __name__ == "__main__":
    with SCRATCH:
        unittest.main(verbosity=2)
