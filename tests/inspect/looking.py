"""Runs programs on the RTL in a scratch folder, and reads their waveforms back."""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])
HEDDLE = str(BUILD / "bin/heddle")
PATHS = str(HERE / "paths.s")
KEPT = {"HEDDLE_CACHE", "HEDDLE_SIMULATOR_MAKEFILE"}
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name in KEPT or not (name.startswith("HEDDLE_") or name.endswith("DISPLAY"))
}
SOURCE = "é 'a' \"b\" <i>.cu"


@functools.cache
def program() -> str:
    """seen.cu, under a name that every output must keep as text."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    shutil.copy(HERE / "seen.cu", folder / SOURCE)
    subprocess.run([HEDDLE, "cc", folder / SOURCE, "-o", folder / "it's seen"], check=True)
    return str(folder / "it's seen")


def place_of(text: str) -> str:
    lines = (HERE / "seen.cu").read_text().splitlines()
    return f"{SOURCE}:{next(n for n, line in enumerate(lines, 1) if line.endswith(text))}"


class Waveform:
    """Each signal's changes, as (time, value). An FST is read by GTKWave's fst2vcd."""

    def __init__(self, path: Path) -> None:
        is_vcd = path.suffix == ".vcd"
        text = path.read_text() if is_vcd else subprocess.check_output(["fst2vcd", path], text=True)
        self.changes: dict[str, list[tuple[int, int | str]]] = {}
        self.times: list[int] = []
        scopes: list[str] = []
        by_code: dict[str, list[tuple[int, int | str]]] = {}
        header, _, body = text.partition("$enddefinitions $end")
        for words in map(str.split, header.splitlines()):
            match words:
                case ["$scope", _, name, _]:
                    scopes.append(name)
                case ["$upscope", _]:
                    scopes.pop()
                case ["$var", _, _, code, name, *_]:
                    self.changes[".".join([*scopes, name])] = by_code.setdefault(code, [])
        for words in map(str.split, body.splitlines()):
            match words:
                case [time] if time[0] == "#":
                    self.times.append(int(time[1:]))
                case [bit] if bit[0] in "01":
                    by_code[bit[1:]].append((self.times[-1], int(bit[0])))
                case [bits, code] if bits[0] == "b":
                    by_code[code].append((self.times[-1], int(bits[1:], 2)))
                case [escaped, code] if escaped[0] == "s":
                    raw = escaped[1:].replace("\\?", "?").encode().decode("unicode_escape")
                    by_code[code].append((self.times[-1], raw.encode("latin-1").decode()))

    def at(self, name: str, time: int) -> int | str:
        return next(value for since, value in reversed(self.changes[name]) if since <= time)

    def values(self, name: str) -> list[int | str]:
        """In order, less those that are empty or zero."""
        return [value for _, value in self.changes[name] if value]

    def spans(self, name: str) -> Iterator[tuple[int, int, int | str]]:
        """Start, end and value, for those that are not empty or zero."""
        changes = self.changes[name]
        ends = [time for time, _ in changes[1:]] + [self.times[-1]]
        return ((t, end, value) for (t, value), end in zip(changes, ends, strict=True) if value)

    def issues(self, scope: str) -> Iterator[int]:
        """The times at which a warp issues, which may be one after another."""
        for start, end, state in self.spans(f"{scope}.state"):
            if state == "issuing":
                yield from range(start, end)

    def warps(self) -> Iterator[tuple[str, int, int, int, int]]:
        """Each warp's scope, block, place in it, and first and last times."""
        for name in self.changes:
            if name.endswith(".block") and name.startswith("sm"):
                for start, end, text in self.spans(name):
                    block, _, _, index = map(int, re.findall(r"\d+", str(text)))
                    yield name.removesuffix(".block"), block, index, start, end


class Span(NamedTuple):
    start: int
    end: int
    name: str
    args: Any


def read_timeline(path: Path) -> tuple[dict[str, list[Span]], dict[str, list[tuple[int, float]]]]:
    """Spans and counters' samples, by the names of their process and track."""
    events = json.loads(path.read_text())["traceEvents"]
    processes = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    spans, counters = defaultdict(list), defaultdict(list)
    for event in events:
        assert event["ph"] in "MXC" and isinstance(event["pid"], int)
        process, time = processes[event["pid"]], round(event.get("ts", 0) * 1000)
        if event["ph"] == "X":
            span = Span(time, time + round(event["dur"] * 1000), event["name"], event["args"])
            spans[f"{process}: {threads[event['tid']]}"].append(span)
        if event["ph"] == "C":
            [(name, value)] = event["args"].items()
            counters[f"{process}: {event['name']} {name}"].append((time, value))
    return spans, counters


class LookingTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def heddle(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [HEDDLE, *words], cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def record(self, *words: str, name: str = "w.vcd", status: int = 0) -> Waveform:
        self.heddle("run", "--waves", name, *words, status=status)
        return Waveform(self.folder / name)
