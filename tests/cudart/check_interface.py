"""Compares Heddle's C headers and libcudart with NVIDIA's. Usage: check_interface.py BUILD_FOLDER

Every size, offset, constant and prototype of ours must be theirs, and each of their exports ours.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OURS = Path("harness/cc/include")
HEADERS = ("driver_types.h", "texture_types.h", "cuda_runtime_api.h")

# What older programs use and CUDA 13 dropped, and padding.
ONLY_OURS = re.compile(
    r"cudaDeviceProp, (clockRate|memoryClockRate|deviceOverlap|kernelExecTimeoutEnabled|computeMode"
    r"|maxTexture1DLinear|singleToDoublePrecisionPerfRatio|cooperativeMultiDeviceLaunch|reserved)\)"
)


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def members(record: dict[str, Any], prefix: str = "") -> Iterator[str]:
    nested: dict[str, Any] = {}
    for node in record.get("inner", []):
        if node["kind"] == "RecordDecl":
            nested = node
        elif node["kind"] == "FieldDecl":
            yield prefix + node["name"]
            if "unnamed" in node["type"]["qualType"]:
                yield from members(nested, f"{prefix}{node['name']}.")


def facts(declarations: list[dict[str, Any]]) -> Iterator[str]:
    """Constant expressions that both sets of headers must agree on."""
    for node in declarations:
        if node["kind"] == "EnumDecl":
            yield from (constant["name"] for constant in node["inner"])
        elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            name = f"{node['tagUsed']} {node['name']}"
            yield f"sizeof({name})"
            yield from (f"offsetof({name}, {member})" for member in members(node))
    for header in HEADERS:
        yield from re.findall(r"#define (cuda\w+)", (OURS / header).read_text())


def prototypes(declarations: list[dict[str, Any]]) -> Iterator[str]:
    for node in declarations:
        if node["kind"] == "FunctionDecl":
            yield node["type"]["qualType"].replace("(", f" {node['name']}(", 1) + ";"


def exports(library: Path) -> set[str]:
    return {line.split()[-1] for line in output("nm", "-D", "--defined-only", library).splitlines()}


def main() -> None:
    if not shutil.which("nvcc"):
        print("skipped the comparison with NVIDIA's headers: nvcc is not installed")
        return
    tree = output(
        "clang-19", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-xc", OURS / HEADERS[-1]
    )
    declarations = [n for n in json.loads(tree)["inner"] if n.get("name", "").startswith("cuda")]
    checked = [fact for fact in facts(declarations) if not ONLY_OURS.search(fact)]
    lines = ["#include <cuda_runtime_api.h>", "#include <stdio.h>", *prototypes(declarations)]
    lines += ["int main(void) {", *(f'printf("{f} %ld\\n", (long){f});' for f in checked), "}"]

    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder) / name for name in ("facts.c", "ours", "theirs"))
        source.write_text("\n".join(lines))
        output("clang-19", "-I", OURS, source, "-o", ours)
        output("nvcc", "-w", source, "-o", theirs)
        wrong = set(output(ours).splitlines()) ^ set(output(theirs).splitlines())

    toolkit = Path(shutil.which("nvcc") or "").resolve().parent.parent
    for library in toolkit.glob("lib*/libcudart.so.13"):
        wrong |= exports(library) - exports(Path(sys.argv[1]) / "lib/libcudart.so.13")
    if wrong:
        sys.exit("these differ from NVIDIA's:\n" + "\n".join(sorted(wrong)))
    print(f"{len(checked)} sizes, offsets and constants agree with NVIDIA's headers")


if __name__ == "__main__":
    main()
