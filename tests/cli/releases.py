"""The files that tests/releases keeps of each release must open and run whole."""

import unittest
from pathlib import Path

from command import TOP, CommandTest

RELEASES = sorted(path for path in (TOP / "tests/releases").iterdir() if path.is_dir())
FIBONACCI, WEIGHTS = (0, 1, 1, 2, 3, 5, 8, 13), (3, 5, 7, 11)


def settings(text: str) -> dict[str, str]:
    lines = (line.partition("#")[0].split("=") for line in text.splitlines())
    return {line[0].strip(): line[1].strip() for line in lines if len(line) == 2}


class ReleaseTest(CommandTest):
    def check_integers(self, release: Path, *options: str) -> None:
        kernel = [str(release / "kernels.elf"), "--kernel", "integers", "--block", "64"]
        said = self.heddle("run", *options, *kernel, "--out", "0=out.txt", "0=u32:4", "1=3")
        self.assertEqual(said, "64 threads\n")
        values = [FIBONACCI[t % 8] * WEIGHTS[t % 4] + 200 for t in reversed(range(64))]
        sums = [sum(value // 3 for value in values[i::4]) for i in range(4)]
        self.assertEqual(list(map(int, self.read("out.txt").split())), sums)


class Quick(ReleaseTest):
    def test_each_elf_file_runs(self) -> None:
        for release in RELEASES:
            self.check_integers(release, "--device", "lockstep")
            kernel = [str(release / "kernels.elf"), "--kernel", "reals", "--block", "4"]
            said = self.heddle("run", "--device=lockstep", *kernel, "--out=0", "0=f64:4", "1=4")
            reals = [2 * t * 1234567.890625 + 0.1 for t in range(4)]
            self.assertEqual(list(map(float, said.split())), reals)
            self.assertIn("kernels.cu", self.heddle("dis", kernel[0]))

    def test_each_configuration_keeps_its_meaning(self) -> None:
        for release in RELEASES:
            config = release / "every_setting.conf"
            now = settings(self.heddle("info", "--config", str(config)))
            self.assertEqual(now, now | settings(config.read_text()))
            self.check_integers(release, "--config", str(config))

    def test_this_release_names_every_setting(self) -> None:
        version = self.heddle("--version").split()[1]
        kept = settings((TOP / "tests/releases" / version / "every_setting.conf").read_text())
        advice = "run `make release-fixtures`; after a release, give Heddle a new version first"
        self.assertEqual(kept.keys(), settings(self.heddle("info")).keys(), advice)


class OnItsOwnSimulator(ReleaseTest):
    def test_each_configuration_builds_and_runs(self) -> None:
        for release in RELEASES:
            config = str(release / "every_setting.conf")
            self.check_integers(release, "--device", "lockstep", "--config", config)


if __name__ == "__main__":
    unittest.main()
