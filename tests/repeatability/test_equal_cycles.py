"""Equal inputs give equal cycles, whatever else differs between runs. BUILD names the build."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
SAMPLES = Path(__file__).parents[1] / "fuzz/samples"
# Several launches, racing atomics, and a kernel that is translated. Each run has other addresses.
PROGRAMS = ["transpose 33", "spin_lock 32", "cuda/reduction 700"]


class EqualCycles(unittest.TestCase):
    def counters(self, command: str, **variables: str) -> list[dict[str, object]]:
        """Each launch's counts, with none of the host's figures."""
        program, size = command.split()
        settings = {"HEDDLE_DEVICE": "rtl", "HEDDLE_MAX_CYCLES": "1000000", "HEDDLE_STATS": "stats"}
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [BUILD / "programs" / program, size],
                cwd=folder,
                env=environment | settings | variables,
                capture_output=True,
                check=True,
            )
            lines = [json.loads(line) for line in Path(folder, "stats").read_text().splitlines()]
        self.assertGreater(lines[0]["cycles"], 0)
        return [{k: v for k, v in line.items() if isinstance(v, int)} for line in lines]

    def test_whatever_the_hosts_memory_held(self) -> None:
        for command in PROGRAMS:
            for device in "model", "rtl":
                with self.subTest(f"{command} on {device}"):
                    first = self.counters(command, HEDDLE_DEVICE=device)
                    again = self.counters(command, HEDDLE_DEVICE=device, MALLOC_PERTURB_="165")
                    self.assertEqual(again, first)

    def test_whoever_is_watching(self) -> None:
        first = self.counters(PROGRAMS[0])
        for variables in (
            {"HEDDLE_CHECK": "memory,race,init"},
            {"HEDDLE_REPORT": "r.html", "HEDDLE_TRACE": "t.json", "HEDDLE_WAVES": "w.fst"},
        ):
            with self.subTest(str(variables)):
                self.assertEqual(self.counters(PROGRAMS[0], **variables), first)

    def test_in_lockstep(self) -> None:
        for command in PROGRAMS:
            for seed in "01":  # with a seed, the runtime makes launches of its own
                with self.subTest(f"{command} with seed {seed}"):
                    checked = self.counters(command, HEDDLE_DEVICE="lockstep", HEDDLE_SEED=seed)
                    self.assertEqual(checked, self.counters(command, HEDDLE_SEED=seed))

    def test_a_seed_is_an_input(self) -> None:
        one, again, two = (self.counters(PROGRAMS[1], HEDDLE_SEED=seed) for seed in "112")
        self.assertEqual(again, one)
        self.assertNotEqual(two, one)

    def test_translation_gives_the_same_file(self) -> None:
        sources = list(SAMPLES.glob("*.ptx"))
        self.assertTrue(sources)
        for source in sources:
            command: list[str | Path] = [BUILD / "bin/heddle", "as", source, "-o", "-"]
            files = {subprocess.check_output(command, env={"MALLOC_PERTURB_": n}) for n in "123"}
            self.assertEqual(len(files), 1, source)


if __name__ == "__main__":
    unittest.main()
