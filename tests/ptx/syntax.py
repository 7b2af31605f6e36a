#!/usr/bin/env python3
"""Run the cases of syntax.txt.

syntax.py check LIBHEDDLE    on Heddle, and compare with the recorded results
syntax.py record > FILE      on a real GPU, and print the file again with its results
"""

import ctypes
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

CASES = Path(__file__).with_name("syntax.txt")
REFUSED = "refused"
KERNEL = """.version 8.8
.target sm_75
.address_size 64
{}
.visible .entry k(.param .u64 pointer) {{
  .reg .b64 out, x, y, z; .reg .b32 t, a, b, c; .reg .b16 j; .reg .pred p, q;
  ld.param.u64 out, [pointer]; ld.volatile.u32 t, [out]; mov.u64 x, 0;
  {}
  st.u64 [out], x;
}}
"""
RESULT_BYTES = c_size_t(8)


class Dim3(ctypes.Structure):
    _fields_ = (("x", c_uint32), ("y", c_uint32), ("z", c_uint32))


def ptx_of(case: str) -> bytes:
    declarations, _, body = case.rpartition(" @@ ")
    return KERNEL.format(declarations, body).encode()


def run_on_nvidia(ptx: bytes) -> str:
    cuda = ctypes.CDLL("libcuda.so.1")
    context, module, kernel, out = (c_void_p() for _ in range(4))
    result = c_uint64()
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    if cuda.cuModuleLoadData(byref(module), ptx):
        return REFUSED
    arguments = (c_void_p * 1)(ctypes.addressof(out))
    error = (
        cuda.cuModuleGetFunction(byref(kernel), module, b"k")
        or cuda.cuMemAlloc_v2(byref(out), RESULT_BYTES)
        or cuda.cuMemcpyHtoD_v2(out, byref(result), RESULT_BYTES)
        or cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
        or cuda.cuMemcpyDtoH_v2(byref(result), out, RESULT_BYTES)
    )
    return "fault" if error else f"{result.value:x}"


def run_on_heddle(heddle: ctypes.CDLL, ptx: bytes) -> str:
    gpu, module, kernel, out = (c_void_p() for _ in range(4))
    result = c_uint64()
    one = Dim3(1, 1, 1)
    arguments = (c_void_p * 1)(ctypes.addressof(out))
    # Whatever is wrong with a kernel, its module must load.
    if (
        heddle.heddle_open(byref(gpu), None)
        or heddle.heddle_load_bytes(gpu, b"case.ptx", ptx, c_size_t(len(ptx)), byref(module))
        or heddle.heddle_find_kernel(module, b"k", byref(kernel))
    ):
        outcome = "not loaded"
    elif heddle.heddle_prepare(kernel):
        outcome = REFUSED
    elif (
        heddle.heddle_allocate(gpu, byref(out), RESULT_BYTES)
        or heddle.heddle_copy_to_device(gpu, out, byref(result), RESULT_BYTES)
        or heddle.heddle_launch(kernel, one, one, 0, arguments, c_size_t(1))
        or heddle.heddle_copy_to_host(gpu, byref(result), out, RESULT_BYTES)
    ):
        outcome = "fault"
    else:
        outcome = f"{result.value:x}"
    heddle.heddle_close(gpu)
    return outcome


def is_case(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def record() -> int:
    """Each case gets a process: a fault lasts, and the driver's compiler may crash on a mistake."""
    for line in CASES.read_text().splitlines():
        if not is_case(line):
            print(line, flush=True)
            continue
        case = line.partition(" => ")[0]
        with ProcessPoolExecutor(1) as worker:
            try:
                outcome = worker.submit(run_on_nvidia, ptx_of(case)).result()
            except BrokenProcessPool:
                outcome = REFUSED
        print(f"{case} => {outcome}", flush=True)
    return 0


def check(library: str) -> int:
    heddle = ctypes.CDLL(library)
    heddle.heddle_error.restype = ctypes.c_char_p
    cases = [line.partition(" => ") for line in CASES.read_text().splitlines() if is_case(line)]
    failed = 0
    for case, _, wanted in cases:
        outcome = run_on_heddle(heddle, ptx_of(case))
        if outcome != wanted:
            failed += 1
            print(f"FAIL {case}\n  gives {outcome}, not {wanted}")
            if outcome in (REFUSED, "fault", "not loaded"):
                print(" ", heddle.heddle_error().decode().partition("\n")[0])
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


def main() -> int:
    match sys.argv[1:]:
        case ["record"]:
            return record()
        case ["check", library]:
            return check(library)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main())
