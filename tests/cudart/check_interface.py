"""Compares Heddle's C headers and libraries with NVIDIA's. Usage: check_interface.py BUILD_FOLDER

Every size, offset, constant and prototype of ours must be theirs, and each of their exports ours.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OURS = Path("harness/cc/include")
HEADERS = ["driver_types.h", "texture_types.h", "heddle/graph_types.h"]
HEADERS += [f"heddle/driver_{part}_types.h" for part in ("api", "graph", "image")]
APIS = {"cuda_runtime_api.h": "cuda", "cuda.h": "cu[A-Z]|CU|cudaError_enum"}  # and how names start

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
        elif node["kind"] == "FieldDecl" and "name" not in node:
            yield from members(nested, prefix)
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


def macros(start: str) -> Iterator[str]:
    for header in HEADERS:
        text = (OURS / header).read_text()
        yield from (m[1] for m in re.finditer(r"#define (\w+)", text) if re.match(start, m[1]))


def prototypes(declarations: list[dict[str, Any]]) -> Iterator[str]:
    for node in declarations:
        is_refused = any(part["kind"] == "UnavailableAttr" for part in node.get("inner", []))
        if node["kind"] == "FunctionDecl" and not is_refused:
            yield node["type"]["qualType"].replace("(", f" {node['name']}(", 1) + ";"


def exports(library: Path) -> set[str]:
    return {line.split()[-1] for line in output("nm", "-D", "--defined-only", library).splitlines()}


def compare(header: str, start: str) -> tuple[int, set[str]]:
    """How many facts of a header were compared, and those that differ."""
    tree = output("clang-19", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-xc", OURS / header)
    declarations = [n for n in json.loads(tree)["inner"] if re.match(start, n.get("name", ""))]
    checked = [f for f in (*facts(declarations), *macros(start)) if not ONLY_OURS.search(f)]
    versioned = re.findall(r"#define (cu\w+) cu\w+_v\d", (OURS / header).read_text())
    lines = [f"#include <{name}>" for name in (header, "stddef.h", "stdio.h")]
    lines += prototypes(declarations)
    if header == "cuda.h":  # C takes a typedef again only if it is the same
        typedefs = (
            (OURS / "cudaTypedefs.h").read_text().replace('"heddle/', f'"{OURS.resolve()}/heddle/')
        )
        lines += ["#include <cudaTypedefs.h>", typedefs.replace("#pragma once", "")]
    lines += ["#define TEXT(name) #name", "#define EXPANDED(name) TEXT(name)", "int main(void) {"]
    lines += [f'printf("{fact} %ld\\n", (long){fact});' for fact in checked]
    lines += [*(f"puts(EXPANDED({name}));" for name in versioned), "}"]

    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder) / name for name in ("facts.c", "ours", "theirs"))
        source.write_text("\n".join(lines))
        output("clang-19", "-I", OURS, source, "-o", ours)
        output("nvcc", "-w", source, "-o", theirs)
        return len(checked), set(output(ours).splitlines()) ^ set(output(theirs).splitlines())


def main() -> None:
    if not shutil.which("nvcc"):
        print("skipped the comparison with NVIDIA's headers: nvcc is not installed")
        return
    os.environ["CCACHE_DISABLE"] = "1"  # ccache would give one header's tree for the other
    counts, differences = zip(*(compare(*api) for api in APIS.items()), strict=True)
    wrong: set[str] = set().union(*differences)

    toolkit = Path(shutil.which("nvcc") or "").resolve().parent.parent
    ours = exports(Path(sys.argv[1]) / "lib/libcuda.so.1")
    for library in toolkit.glob("lib*/libcudart.so.13"):
        wrong |= exports(library) - ours
    for library in toolkit.glob("lib*/stubs/libcuda.so"):
        calls = {name for name in exports(library) if name.startswith("cu")}
        wrong |= calls - {name.partition("@")[0] for name in ours}
    if wrong:
        sys.exit("these differ from NVIDIA's:\n" + "\n".join(sorted(wrong)))
    print(f"{sum(counts)} sizes, offsets and constants agree with NVIDIA's headers")


if __name__ == "__main__":
    main()
