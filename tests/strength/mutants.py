"""Mutates the RTL that `ulx3s` uses, and sees whether a quick subset of the tests notices.

    mutants.py FOLDER SEED COUNT VERILATOR_ARGUMENTS...

Verdicts are kept in FOLDER until a source changes, so a run goes on where the last one stopped.
"""

import hashlib
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from explanations import complaints
from mutations import Mutation, find, write_in

HERE = Path("tests/strength")
SURVIVORS = HERE / "survivors.txt"
REQUIRED_SHARE = 0.95
FULL_RUN = 100  # of fewer mutants, one survivor that is explained may be over 5%
FIRST_NUMBER = 0x5EED0000  # a constant that the RTL has no other use for
SPARE = 3  # mutations are drawn this many times over, since many are in logic that ulx3s lacks

# The most lethal for its time goes first.
RANDOM_PROGRAMS = "build/tests/lockstep/test_random_programs --no-shrink"
SUBSET = [
    f"{RANDOM_PROGRAMS} --seed 1 --cycles 10000 ulx3s=25000",
    "python3 -B tests/rtl/counters.py build",
    "build/tests/instructions/test_faults",
    "build/tests/rtl/test_host_registers",
    "build/tests/memory/test_sweeps ulx3s",
    "build/tests/instructions/test_blocks",
    "build/tests/instructions/test_divergence",
    "python3 -B tests/instructions/recorded.py build/bin/heddle lockstep:ulx3s",
    "python3 -B -m unittest test_waves.Warps -k test_pcs -k test_issues -k test_the_stack",
    f"{RANDOM_PROGRAMS} --seed 1000 --cycles 50000 ulx3s=200000",
]
SETTINGS = {
    "CONFIGS": "ulx3s",
    "CMOCKA_TEST_ABORT": "1",
    "BUILD": str(Path("build").resolve()),
    "PYTHONPATH": "tests/conformance/instructions:tests/inspect",
}


def digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def write_sources(folder: Path, sources: list[Path], chosen: dict[int, Mutation]) -> None:
    for old in folder.glob("mutated.*"):
        old.unlink()
    for path in sources:
        (folder / f"mutated.{path.name}").write_text(write_in(path, chosen))
    shutil.copy(HERE / "simulators/mutated.mk", folder)
    shutil.copy(HERE / "simulators/mutant_pkg.sv", folder / "mutated.mutant_pkg.sv")
    shutil.copy("tests/lockstep/simulator/random_state.cpp", folder / "mutated.cpp")


def live_ones(folder: Path, drawn: dict[int, Mutation], arguments: list[str]) -> list[int]:
    """Those whose number is still in Verilator's C++, which lacks all that has no effect."""
    sources = [Path(word) for word in arguments if word.startswith("rtl/")]
    words = [
        str(folder / f"mutated.{Path(w).name}") if Path(w) in sources else w for w in arguments
    ]
    objects = folder / "objects"
    command = ["verilator", "--cc", "--Mdir", str(objects), str(folder / "mutated.mutant_pkg.sv")]
    while True:
        shutil.rmtree(objects, ignore_errors=True)
        write_sources(folder, sources, drawn)
        done = subprocess.run([*command, *words], capture_output=True, text=True, check=False)
        if done.returncode == 0:
            break
        # Some expressions must be constant, and some have a type that cannot be inverted.
        blamed = set(re.findall(r"mutated\.(\w+\.sv):(\d+)", done.stderr))
        sound = {number: m for number, m in drawn.items() if not blamed & m.lines()}
        if sound == drawn:
            sys.exit(done.stderr)
        drawn = sound
    code = "".join(path.read_text() for path in objects.glob("*.cpp"))
    shutil.rmtree(objects)
    left = set(re.findall(r"0x5eed\w{4}(?=U)", code))
    return [number for number in drawn if hex(number) in left]


def choose(folder: Path, seed: str, count: int, arguments: list[str]) -> dict[int, Mutation]:
    """They go by a hash of their names, so an edit to the RTL changes few of the choices."""
    sources = [Path(word) for word in arguments if word.startswith("rtl/")]
    possible = [mutation for path in sources for mutation in find(path)]
    possible.sort(key=lambda mutation: digest(f"{seed} {mutation.name}".encode()))
    drawn = dict(enumerate(possible[: SPARE * max(count, FULL_RUN)], FIRST_NUMBER))
    record = folder / f"live-{digest(repr((drawn, contents('rtl', 'isa'))).encode())}.json"
    if not record.exists():
        record.write_text(json.dumps(live_ones(folder, drawn, arguments)))
    chosen = {number: drawn[number] for number in json.loads(record.read_text())[:count]}
    if len(chosen) < count:
        sys.exit(f"Only {len(chosen)} of {len(drawn)} mutations are live, of {len(possible)}")
    write_sources(folder, sources, chosen)
    return chosen


def contents(*folders: str) -> str:
    files = sorted(path for top in folders for path in Path(top).rglob("*") if path.is_file())
    return digest(b"".join(path.read_bytes() for path in files if path != SURVIVORS))


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(command: str, number: int, seconds: float | None = None) -> tuple[bool, str]:
    """Whether it passes, and its output. The limit is on CPU time, so that load catches nothing."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if seconds:
            resource.setrlimit(resource.RLIMIT_CPU, (round(seconds), round(seconds)))

    done = subprocess.run(
        command.split(),
        env={**os.environ, **SETTINGS, "MUTANT": str(number)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        preexec_fn=limit,
        check=False,
    )
    return done.returncode == 0, done.stdout


def time_limits() -> dict[str, float]:
    """Runs the subset with no mutation, which it must pass."""
    run(SUBSET[0], 0)  # builds the simulator
    taken = {}
    for command in SUBSET:
        start = cpu_seconds()
        passed, output = run(command, 0)
        if not passed:
            sys.exit(f"{output}\nWith no mutation, this fails: {command}")
        taken[command] = cpu_seconds() - start
    print(f"The subset takes {sum(taken.values()):.0f} CPU seconds", flush=True)
    return {command: 3 + 3 * seconds for command, seconds in taken.items()}


def judge(folder: Path, chosen: dict[int, Mutation]) -> dict[str, str]:
    """For each mutation's name, the test that catches it, or nothing."""
    record = folder / f"verdicts-{contents('rtl', 'isa', 'asm', 'harness', 'tests')}.json"
    verdicts: dict[str, str] = json.loads(record.read_text()) if record.exists() else {}
    waiting = {number: m.name for number, m in chosen.items() if m.name not in verdicts}
    limits = time_limits() if waiting else {}
    for number, name in waiting.items():
        verdicts[name] = next((c for c in SUBSET if not run(c, number, limits[c])[0]), "")
        print(f"MUTANT={number} {'caught  ' if verdicts[name] else 'SURVIVES'} {name}", flush=True)
        scratch = folder / "verdicts.new"
        scratch.write_text(json.dumps(verdicts, indent=1, ensure_ascii=False))
        scratch.replace(record)
    return {mutation.name: verdicts[mutation.name] for mutation in chosen.values()}


def main(place: str, seed: str, count: str, *arguments: str) -> int:
    folder = Path(place).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    SETTINGS["HEDDLE_SIMULATOR_MAKEFILE"] = str(folder / "mutated.mk")
    verdicts = judge(folder, choose(folder, seed, int(count), list(arguments)))
    for command in SUBSET:
        print(f"{list(verdicts.values()).count(command):4} caught by {command}")
    survivors = [name for name, catcher in verdicts.items() if not catcher]
    share = 1 - len(survivors) / len(verdicts)
    print(f"{len(verdicts) - len(survivors)} of {len(verdicts)} mutants are caught: {share:.1%}")

    unjudged = {m.name for path in Path("rtl").rglob("*.sv") for m in find(path)} - set(verdicts)
    faults = complaints(SURVIVORS, survivors, unjudged)
    if share < REQUIRED_SHARE and len(verdicts) >= FULL_RUN:
        faults.append(f"That is under {REQUIRED_SHARE:.0%}")
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
