#!/usr/bin/env python3
"""Prove properties of the RTL's modules, with Yosys and ABC. Run it from the top folder.

For each proof in table.py it shows three things:

  induction  From any state in which the assertions hold, they hold a cycle later. Reset is such a
             state, so they hold for ever.
  cover      A run from reset reaches the cover, so the assumptions leave something to prove.
  flaws      With a flaw put into a copy of the module, a run from reset breaks the assertion that
             table.py names.

Each run that the solver finds is left as a VCD file in BUILD/proofs.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from replay import write_trace
from table import PROOFS, Flaw, Proof, Sizes

HERE = Path("tests/proofs")
PACKAGES = [
    Path(f"rtl/{name}_pkg.sv")
    for name in ("heddle", "common/mask", "arith/integer", "arith/float", "sm/sm")
]
SECONDS = 1800  # for one run of a tool


@dataclass
class Goal:
    commands: str  # for Yosys: they leave the assertions that the solver is to break
    cycles: int = 200


INDUCTION = Goal(
    "chformal -cover -remove; setattr -unset init; "
    f"techmap -max_iter 1 -map {HERE}/induction_step.v",
    cycles=2,
)
COVER = Goal(f"chformal -assert -remove; techmap -map {HERE}/cover_as_assert.v")


def breaking(label: str) -> Goal:
    return Goal(f"chformal -cover -remove; chformal -assert -remove c:* c:*{label} %d")


# Down to and-gates and flip-flops. Whatever is undefined becomes an input for the solver to set.
SCRIPT = (
    "logger -nowarn undriven; read_slang -j 1 {sources}; async2sync; chformal -lower; {goal}; "
    "opt_expr t:$div t:$mod; opt_clean; memory_map; opt -keepdc -fast; dffunmap; "
    "setundef -undriven -anyseq; aigmap; techmap; aigmap; setundef -anyseq; "
    "write_aiger -zinit -no-startoffset -vmap {stem}.aim -ywmap {stem}.json {stem}.aig"
)
SOLVE = "read {stem}.aig; fold; bmc3 -g -F {cycles}; write_cex -a {stem}.aiw"


class Failure(Exception):
    """A proof did not go as it should. The text says how."""


def run(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} gave no answer in {SECONDS} seconds") from None
    if done.returncode:
        raise Failure(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def edited_copy(originals: list[Path], copy: Path, edits: dict[str, str]) -> Path:
    text = "".join(original.read_text() for original in originals)
    for pattern, new in edits.items():
        text, count = re.subn(pattern, new, text)
        if count != 1:
            raise Failure(f"table.py expects one '{pattern}' for {copy}, and finds {count}")
    copy.write_text(text)
    return copy


@dataclass
class Prover:
    yosys: str
    abc: str
    generated: Path
    folder: Path
    proof: Proof

    def sources(self, sizes: Sizes, flaw: Flaw | None) -> str:
        """What read_slang is to read: the RTL as it is, but for the sizes and any flaw."""
        top = f"{self.proof.module}_proof"
        harness, packages = HERE / f"{top}.sv", [self.generated / "isa_pkg.sv", *PACKAGES]
        parameters = re.findall(r"\bparameter int (\w+)", harness.read_text())
        constants = {
            f"int {name} = [^;]*": f"int {name} = {size}"
            for name, size in sizes.items()
            if name not in parameters
        }
        files = [edited_copy(packages, self.folder / "packages.sv", constants), harness]
        modules = {file.stem: file for file in Path("rtl").rglob("*.sv")}
        if flaw:
            module = modules[flaw.module or self.proof.module]
            edit = {re.escape(flaw.old): flaw.new}
            files.append(edited_copy([module], self.folder / module.name, edit))
        folders = sorted({HERE, *(file.parent for file in modules.values())})
        words = [f"--top {top} -f {self.generated}/ulx3s.f", *map(str, files)]
        words += [f"-y {folder}" for folder in folders]
        return " ".join(words + [f"-G {name}={sizes[name]}" for name in parameters])

    def search(self, name: str, goal: Goal, sizes: Sizes, flaw: Flaw | None = None) -> str | None:
        """Looks for a run that breaks one of the goal's assertions, and describes it."""
        stem = self.folder / name
        script = SCRIPT.format(sources=self.sources(sizes, flaw), goal=goal.commands, stem=stem)
        run(self.yosys, "-q", "-l", f"{stem}.log", "-p", script)
        assertions = json.loads(stem.with_suffix(".json").read_text())["asserts"]
        said = run(self.abc, "-c", SOLVE.format(stem=stem, cycles=goal.cycles))
        if assertions and f"No output asserted in {goal.cycles} frames" in said:
            return None
        found = re.search(r"Output (\d+) .* was asserted in frame (\d+)", said)
        if not found:
            raise Failure(f"{self.abc} gave no verdict on {stem}.aig:\n{said}")
        label = re.split(r"[.\\]", assertions[int(found[1])][-1])[-1]
        return f"{label} in cycle {found[2]}: {write_trace(stem)}"

    def induct(self, sizes: Sizes) -> None:
        words = ", ".join(f"{name} {size}" for name, size in sizes.items())
        if broken := self.search("induction", INDUCTION, sizes):
            raise Failure(f"with {words}, the induction breaks {broken}")
        print(f"  proved with {words}", flush=True)

    def cover(self) -> None:
        if not (reached := self.search("cover", COVER, self.proof.small)):
            raise Failure(f"no run of {COVER.cycles} cycles reaches the cover")
        print(f"  reaches {reached}", flush=True)

    def catch(self, name: str, goal: Goal, flaw: Flaw) -> None:
        if not (broken := self.search(name, goal, self.proof.small, flaw)):
            raise Failure(f"{name} passes, with '{flaw.new}' for '{flaw.old}'")
        print(f"  a flaw breaks {broken}", flush=True)

    def prove(self, quick: bool) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.induct(self.proof.small)
        if quick:
            return
        for sizes in self.proof.larger:
            self.induct(sizes)
        self.cover()
        self.catch("flawed-induction", INDUCTION, self.proof.flaws[0])
        for number, flaw in enumerate(self.proof.flaws, 1):
            self.catch(f"flaw-{number}", breaking(flaw.breaks), flaw)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--yosys", default="yosys", help="0.69 or later, with read_slang")
    parser.add_argument("--abc", default="berkeley-abc")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--quick", action="store_true", help="only the smallest induction")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(PROOFS)}; or none for all")
    options = parser.parse_args()
    for name in set(options.names) - PROOFS.keys():
        parser.error(f"there is no proof '{name}'; there are {', '.join(PROOFS)}")

    failures = 0
    for name in options.names or PROOFS:
        print(f"{name}:", flush=True)
        generated, folder = options.build / "generated/isa", options.build / "proofs" / name
        try:
            Prover(options.yosys, options.abc, generated, folder, PROOFS[name]).prove(options.quick)
        except (Failure, OSError) as failure:
            print(f"FAIL {name}: {failure}", flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
