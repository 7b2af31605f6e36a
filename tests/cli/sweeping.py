"""What the tests of heddle sweep share."""

import csv
import io
import shutil
import unittest

from command import CommandTest

SOME_FAILED = 1

# Each shell, and GNU parallel, would run or replace some part of this.
AWKWARD = "a b; $(touch ran) `touch ran` {} {1} {//} \\ * & <é>"

# Stands for a CUDA program: its cycles are its first argument over the number of SMs. It notes its
# arguments in `calls`, and obeys the file `before` first, if there is one.
PROGRAM = r"""#!/bin/sh
sms=$(sed -n 's/^sms = \([0-9]*\).*/\1/p' "$HEDDLE_CONFIG")
[ ! -f before ] || . ./before
echo "{\"fault\": \"${fault:-none}\", \"cycles\": $(($1 / sms))}" >"$HEDDLE_STATS"
printf '%s\n' "$*" >>calls
"""


@unittest.skipUnless(shutil.which("parallel"), "GNU parallel is not installed")
class SweepTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / self.write("program", PROGRAM)).chmod(0o755)

    def table(self, name: str = "s.results/results.csv") -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.read(name).decode())))

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.table()]

    def take_calls(self) -> list[str]:
        """The arguments of each run of the program since the last look."""
        calls = self.folder / "calls"
        calls.touch()
        lines = sorted(calls.read_text().splitlines())
        calls.unlink()
        return lines

    def check_that_text_stays_text(self, *options: str) -> None:
        """In the suite, and in the names of its folder and of the results'."""
        home = AWKWARD.replace("/", "") + "{= exit =}'\"\n"
        (self.folder / home).mkdir()
        shutil.copy(self.folder / "program", self.folder / home)
        suite = f"[programs]\n{AWKWARD} = program 8 {{v}} ''\n[parameters]\nv = '{AWKWARD}'\"'\""
        out = f"-{home}out"
        self.heddle("sweep", *options, "--out", out, self.write(f"{home}/s", suite))
        self.assertEqual(self.read(f"{home}/calls").decode(), f"8 {AWKWARD}' \n")
        [row] = self.table(f"{out}/results.csv")
        self.assertEqual((row["program"], row["v"], row["cycles"]), (AWKWARD, AWKWARD + "'", "8"))
        self.assertEqual(list(self.folder.rglob("ran")), [])
