"""A run's files: none is lost or replaced by a worse one, and no trouble with one goes unsaid."""

import json
import os
import signal
import subprocess

from looking import ENVIRONMENT, PATHS, LookingTest, Waveform, program

OUTPUTS = ("--waves", "--trace", "--text-trace", "--report", "--stats")
RECORDINGS = {"HEDDLE_WAVES": "w.vcd", "HEDDLE_TRACE": "t", "HEDDLE_REPORT": "r.json"}
KERNEL = ".kernel k\n.param f32 *x, f32 *y\nexit\n.end\n"


class Files(LookingTest):
    def write(self, *names: str, text: str = "old") -> None:
        for name in names:
            (self.folder / name).write_text(text)

    def contents(self) -> dict[str, str]:
        return {path.name: path.read_text() for path in self.folder.iterdir() if path.exists()}

    def start(self, *command: str, **variables: str) -> subprocess.Popen[str]:
        child = subprocess.Popen(
            ["env", "--default-signal", *command],
            cwd=self.folder,
            env=ENVIRONMENT | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(child.kill)
        return child

    def end_after_its_launches(self, mode: str, number: int) -> None:
        with self.start(program(), mode, **RECORDINGS) as child:
            assert child.stdout
            self.assertEqual(child.stdout.readline(), "1.5\n")
            child.send_signal(number)
            child.communicate(timeout=60)
        self.assertEqual(child.returncode, -number)

    def assert_three_launches_are_recorded(self) -> None:
        self.assertEqual(len(Waveform(self.folder / "w.vcd").values("launch.kernel")), 3)
        self.assertIn("finish", str(json.loads(self.contents()["t"])))
        self.assertIn("finish", str(json.loads(self.contents()["r.json"])))
        self.assertEqual(set(self.contents()), set(RECORDINGS.values()))

    def test_a_path_that_cannot_be_written_is_refused_first(self) -> None:
        for option in OUTPUTS:
            for path, cause in [("no/folder", "No such file"), (".", "Is a directory")]:
                for what in (program(), PATHS):
                    done = self.heddle("run", f"{option}={path}", what, status=2)
                    self.assertRegex(done.stderr, f"^heddle: .*cannot write {path}: {cause}.*\n$")
                    self.assertEqual(done.stdout, "")

    def test_a_variable_that_is_refused_fails_a_program_that_checks_nothing(self) -> None:
        with self.start(program(), "careless", HEDDLE_TRACE="no/folder") as child:
            self.assertIn("cannot write no/folder", child.communicate()[1])
        self.assertEqual(child.returncode, 2)

    def test_a_full_disk_spares_the_results_but_fails_the_run(self) -> None:
        for option in OUTPUTS:
            done = self.heddle("run", f"{option}=/dev/full", program(), status=2)
            self.assertEqual(done.stdout, "1.5\n")
            self.assertRegex(done.stderr, "^heddle: .*/dev/full: No space left.*\n$")

    def test_a_full_disk_leaves_older_files(self) -> None:
        self.write(*RECORDINGS.values())
        with self.start("prlimit", "--fsize=3000", program(), **RECORDINGS) as child:
            child.communicate()
        self.assertEqual(child.returncode, 2)
        self.assertEqual(self.contents(), dict.fromkeys(RECORDINGS.values(), "old"))

    def test_what_the_device_cannot_serve_is_refused_first(self) -> None:
        for words, cause in [
            ("--device model --waves w", "no signals for HEDDLE_WAVES"),
            ("--device model --report r", "no cycles for HEDDLE_REPORT"),
            ("--device model --trace t --only-sm 0", "no signals for HEDDLE_ONLY_SM"),
            ("--device model --measure-blocks 1", "no RTL"),
            ("--device other", "no device 'other'"),
            ("--only-kernel scale --stats", "HEDDLE_ONLY_KERNEL=scale chooses what is recorded"),
            ("--waves w --only-warp 0", "needs HEDDLE_TEXT_TRACE or HEDDLE_WATCH"),
        ]:
            done = self.heddle("run", *words.split(), program(), status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual((done.stdout, self.contents()), ("", {}))

    def test_no_output_replaces_an_input_or_another_output(self) -> None:
        self.write("x.csv", "wanted.csv", text="1\n2\n")
        self.write("k.s", text=KERNEL)
        self.write("my.conf", text="sms = 1\n")
        (self.folder / "soft").symlink_to("x.csv")
        (self.folder / "hard").hardlink_to(self.folder / "x.csv")
        (self.folder / "dangling").symlink_to("new")
        before = self.contents()
        kernel = ["--expect", "y=wanted.csv", "k.s", "x=f32:x.csv", "y=f32:2"]
        for option in (*(f"{name}=" for name in OUTPUTS), "--out=y="):
            other = "--report=dangling" if option == "--trace=" else "--trace=dangling"
            for path in ("x.csv", "soft", "hard", "wanted.csv", "k.s", "my.conf", "./new"):
                words = ["run", "--config", "my.conf", other, option + path, *kernel]
                self.assertIn("would replace", self.heddle(*words, status=2).stderr)
        for words in (
            ["--out", "x=new", "--out", "y=new", *kernel],
            ["--trace", "soft", program(), "--in=x.csv"],
            ["--trace", program(), program()],
        ):
            self.assertIn("would replace", self.heddle("run", *words, status=2).stderr)
        with self.start(program(), "x.csv", HEDDLE_STATS="hard") as child:
            self.assertIn("HEDDLE_STATS=hard would replace", child.communicate()[1])
        self.assertEqual(self.contents(), before)

    def test_a_killed_run_leaves_older_files(self) -> None:
        for mode in ("spin", "pause"):
            self.write(*RECORDINGS.values())
            self.end_after_its_launches(mode, signal.SIGKILL)
            self.assertEqual(self.contents(), dict.fromkeys(RECORDINGS.values(), "old"))

    def test_a_signal_between_launches_leaves_whole_files(self) -> None:
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGABRT", "SIGSEGV"):
            self.write(*RECORDINGS.values())
            self.end_after_its_launches("pause", signal.Signals[name])
            self.assert_three_launches_are_recorded()

    def test_a_link_leads_to_the_new_file(self) -> None:
        self.write("t")
        (self.folder / "link").symlink_to("t")
        self.heddle("run", "--trace", "link", PATHS)
        self.assertTrue(os.path.islink(self.folder / "link"))
        self.assertIn("traceEvents", json.loads(self.contents()["t"]))

    def test_a_choice_that_matches_nothing_fails_the_run(self) -> None:
        self.write("t")
        for words, cause in [
            ("--trace t --only-kernel scal", "launched:\n    scale<double>\n    finish\nheddle"),
            ("--report t --only-kernel scal", "HEDDLE_ONLY_KERNEL=scal matched no launch"),
            ("--waves t --only-kernel scale --only-launch 3", "the program made 2 of scale"),
            ("--waves t --from-cycle 1000000", "HEDDLE_FROM_CYCLE matched no cycle"),
            ("--text-trace t --only-block 2", "matched no thread"),
            ("--text-trace t --only-thread 32", "matched no thread"),
        ]:
            done = self.heddle("run", *words.split(), program(), status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual((done.stdout, self.contents()), ("1.5\n", {"t": "old"}))
        self.heddle("run", "--text-trace", "t", "--only-block", "1", program())
        self.assertIn("\t1,0,0\t", self.contents()["t"])
