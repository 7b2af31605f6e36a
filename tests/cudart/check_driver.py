"""Checks the ways to reach libcuda, and what it refuses. Usage: check_driver.py BUILD_FOLDER

The results of its calls are checked against an H100's, in tests/conformance/system.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent.resolve()
BUILD = Path(sys.argv.pop(1)).resolve()
SCRATCH = tempfile.TemporaryDirectory()
HEAD = ".version 7.0\n.target sm_75\n.address_size 64\n"
FILL = """.entry fill(.param .u64 x) { .reg .b64 d; ld.param.u64 d, [x]; st.u32 [d], 42; ret; }"""

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "nvcc is not installed")


def write(name: str, text: str) -> None:
    (Path(SCRATCH.name) / name).write_text(text)


def shell(script: str) -> subprocess.CompletedProcess[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
    environment |= {"HEDDLE_DEVICE": "model", "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    return subprocess.run(
        ["sh", "-ec", script],
        cwd=SCRATCH.name,
        env=environment | {"HERE": str(HERE), "PYTHON": sys.executable},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def opened(call: str, before: str = "") -> subprocess.CompletedProcess[str]:
    """Prints a call's result from Python, which opens the library by its name."""
    write(
        "call.py",
        "from ctypes import *\n"
        "cuda, handle = CDLL('libcuda.so.1'), byref(c_void_p())\n"
        "cuda.cuInit(0), cuda.cuCtxCreate_v2(handle, 0, 0)\n"
        f"{before}print(cuda.{call})\n",
    )
    return shell('heddle run "$PYTHON" call.py')


class Driver(unittest.TestCase):
    def prints(self, done: subprocess.CompletedProcess[str], text: str, says: str = "") -> None:
        self.assertEqual((done.returncode, done.stdout), (0, text + "\n"), done.stderr)
        self.assertIn(says, done.stderr)

    def test_the_manuals_example_with_a_plain_c_compiler(self) -> None:
        manual = (HERE / "../../docs/driver_api.md").read_text()
        write("main.c", re.findall(r"```c\n(.*?)```", manual, re.DOTALL)[0])
        write("fill.ptx", HEAD + FILL)
        self.prints(shell('eval "$(heddle env)"; cc main.c -lcuda -o main; ./main'), "42")

    def test_an_export_table_is_refused_with_the_cure(self) -> None:
        self.prints(opened("cuGetExportTable(handle, handle)"), "801", "-cudart shared")

    def test_a_call_is_found_only_from_the_version_that_brought_it(self) -> None:
        before = (
            "call, status, find = c_void_p(), c_int(), cuda.cuGetProcAddress_v2\n"
            "for version in 11010, 11020:\n"
            "    find(b'cuMemAllocAsync', byref(call), version, 0, byref(status))\n"
            "    print(bool(call), status.value)\n"
        )
        self.prints(opened("cuInit(0)", before), "False 2\nTrue 0\n0")

    def test_a_context_takes_its_memory_with_it(self) -> None:
        before = (
            "inner, x = c_void_p(), c_void_p()\n"
            "cuda.cuCtxCreate_v2(byref(inner), 0, 0), cuda.cuMemAlloc_v2(byref(x), 8)\n"
            "print(cuda.cuMemsetD8_v2(x, 0, 8), cuda.cuCtxDestroy_v2(inner))\n"
        )
        self.prints(opened("cuMemsetD8_v2(x, 0, 8)", before), "0 0\n1")

    def test_addresses_that_are_not_mapped_cannot_be_filled_or_copied(self) -> None:
        before = (
            "x, block, size, none = c_void_p(), c_void_p(), 2 << 20, c_uint64(0)\n"
            "cuda.cuMemAddressReserve(byref(x), 2 * size, none, none, none)\n"
            "cuda.cuMemCreate(byref(block), size, (c_int * 8)(1, 0, 1), none)\n"
            "print(cuda.cuMemsetD8_v2(x, 0, 8), cuda.cuMemMap(x, size, none, block, none))\n"
            "print(cuda.cuMemsetD8_v2(x, 0, size), cuda.cuMemsetD8_v2(x, 0, size + 1))\n"
            "cuda.cuMemUnmap(x, size)\n"
        )
        self.prints(opened("cuMemcpyDtoH_v2(handle, x, 8)", before), "1 0\n0 1\n1")

    @needs_nvcc
    def test_a_fat_binary_loads_and_a_cubin_is_refused(self) -> None:
        write("idle.cu", "__global__ void idle() {}")
        shell("nvcc -ptx idle.cu; nvcc -fatbin idle.ptx; nvcc -cubin idle.ptx").check_returncode()
        self.prints(opened("cuModuleLoad(handle, b'idle.fatbin')"), "0")
        self.prints(opened("cuModuleLoad(handle, b'idle.cubin')"), "209", "-ptx in place of -cubin")

    def test_a_null_stream_may_be_the_threads_own(self) -> None:
        script = 'heddle cc --default-stream per-thread "$HERE/per_thread.cu" -lcuda -run'
        self.prints(shell(script), "7 42, own 0, legacy 600")

    def test_queued_work_and_graphs_outlive_changes_around_them(self) -> None:
        done = shell('heddle cc "$HERE/outliving.cu" -lcuda -run')
        self.prints(done, "other context 600 7, array 400\nstack 210 210\nevent 600 5")
        self.assertEqual(done.stderr, "")

    def test_libheddle_works_on_cudas_gpu(self) -> None:
        script = 'heddle cc "$HERE/beside_libheddle.cu" -lheddle -run -run-args "$SAXPY"'
        self.prints(shell(f'SAXPY="$HERE/../../programs/saxpy.s"; {script}'), "7\nall held")

    def test_cudas_gpu_needs_cuda(self) -> None:
        write(
            "late.py",
            "from ctypes import *\n"
            "heddle, gpu = CDLL('libheddle.so'), byref(c_void_p())\n"
            "print(heddle.heddle_open_cuda(gpu))\n"
            "CDLL('libcuda.so.1'), print(heddle.heddle_open_cuda(gpu))\n",
        )
        self.prints(shell('heddle run "$PYTHON" late.py'), "1\n0")


if __name__ == "__main__":
    with SCRATCH:
        unittest.main(verbosity=2)
