"""Makes reports, and reads them back."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", TOP / "build")).resolve()
CONFIG = os.environ.get("REPORT_CONFIG", "default")
LIMITERS = TOP / "tests/report/limiters.cu"
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)


def heddle(*words: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
    done = subprocess.run(
        [BUILD / "bin/heddle", *words],
        cwd=FOLDER,
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == status, done.stderr
    return done


def read(path: Path) -> Any:
    """The first run in a report of either kind."""
    text = path.read_text()
    document, _ = json.JSONDecoder().raw_decode(text, text.index('{"heddle_report"'))
    return document["runs"][0]


@functools.cache
def report(name: str, *words: str | Path, status: int = 0) -> Path:
    """Runs it once, however many tests ask."""
    heddle("run", "--report", name, *words, status=status)
    return FOLDER / name


def limiters(config: str = CONFIG) -> Path:
    return report(f"{config}.html", "--config", config, BUILD / "tests/report/limiters")


def awkward() -> Path:
    """A program whose file name and source try to be markup, saved as an old editor would."""
    folder = FOLDER / "a<" / "script> 'é' <!--"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "k.cu").write_bytes(
        b"\xef\xbb\xbftemplate <class T> __global__ void script(T *x) {\r\n"
        b'\t*x += 1; // </script><img src=x onerror="alert(1)"> &amp; na\xefve \\ "\r\n'
        b"}\r\n"
        b"int main() { int *x; cudaMalloc(&x, 4); script<<<1, 32>>>(x); }"
    )
    return report("awkward.html", folder / "k.cu")


AWKWARD_LINE = '*x += 1; // </script><img src=x onerror="alert(1)"> &amp; naïve \\ "'


def kernel_named(run: Any, name: str) -> Any:
    return next(kernel for kernel in run["kernels"] if kernel["name"] == name)
