"""Waveforms, read back and compared with the model and with the counters."""

import json
import os
import shutil
import signal
import subprocess
import unittest
from collections import Counter, defaultdict

from looking import (
    BUILD,
    ENVIRONMENT,
    PATHS,
    LookingTest,
    Waveform,
    place_of,
    program,
)

CONFIGS = os.environ.get("CONFIGS", "default ulx3s").split()
GRID, BLOCK = "20", "50"  # more blocks than fit at once, and a warp that is not full
LAUNCH = ("--grid", GRID, "--block", BLOCK, PATHS)
needs_gtkwave = unittest.skipUnless(shutil.which("fst2vcd"), "GTKWave is not installed")


class Warps(LookingTest):
    def test_pcs_and_masks_are_the_models(self) -> None:
        in_model = defaultdict(list)
        command = [str(BUILD / "tests/inspect/model_issues"), PATHS, GRID, BLOCK]
        for line in subprocess.check_output(command, env=ENVIRONMENT, text=True).splitlines():
            block, index, pc, mask = map(int, line.split())
            in_model[block, index].append((pc, mask))
        self.assertEqual(len(in_model), 40)
        for config in CONFIGS:
            waves = self.record("--config", config, *LAUNCH)
            recorded = {
                (block, index): [
                    (waves.at(f"{scope}.pc", time), waves.at(f"{scope}.mask", time))
                    for time in waves.issues(scope)
                    if start <= time < end
                ]
                for scope, block, index, start, end in waves.warps()
            }
            self.assertEqual(recorded, in_model, config)

    def test_issues_and_stalls_add_up_to_each_lifetime_and_to_the_counters(self) -> None:
        counters = {"issuing": "warp_instructions", "ready": "stall_not_picked"}
        for config in CONFIGS:
            waves = self.record("--config", config, "--stats=s", "--trace", "t", *LAUNCH)
            events = json.loads((self.folder / "t").read_text())["traceEvents"]
            blocks = {e["name"]: e for e in events if e["ph"] == "X"}
            totals: Counter[str] = Counter()
            for scope, block, _, start, end in waves.warps():
                own: Counter[str] = Counter()
                for since, until, state in waves.spans(f"{scope}.state"):
                    if start <= since < end:
                        own[counters.get(str(state), f"stall_{state}")] += until - since
                self.assertEqual(own.total(), end - start)
                span = blocks[f"paths: block ({block},0,0)"]
                self.assertTrue(
                    span["ts"] < start / 1000 < end / 1000 <= span["ts"] + span["dur"] + 0.002
                )
                totals += own
            figures = json.loads((self.folder / "s").read_text())
            counted = [n for n in figures if n.startswith("stall_") or n == "warp_instructions"]
            self.assertEqual(totals, +Counter({name: figures[name] for name in counted}), config)

    def test_the_stack(self) -> None:
        for config in CONFIGS:
            waves = self.record("--config", config, "--block", "8", PATHS)
            [(scope, *_)] = waves.warps()
            self.assertEqual(
                waves.values(f"{scope}.stack")[:4],
                ["12:000000AA", "10:00000044, 12:000000AA", "12:000000AA", "11:00000055 (sync)"],
            )
            self.assertEqual(
                waves.values(f"{scope}.divergence")[:4], ["split", "split", "join", "switch"]
            )
            self.assertEqual(
                waves.values(f"{scope}.instruction")[:2], ["s2r r0, %tid.x", "shl r3, r0, 4"]
            )

    def test_the_banks(self) -> None:
        waves = self.record("--block", "32", PATHS)
        self.assertEqual(waves.values("sm0.banks.pass"), [1, 2, 3, 4] * 2)
        self.assertEqual(waves.values("sm0.banks.threads")[:2], [0xFF, 0xFF00])

    def test_recording_changes_no_figure(self) -> None:
        def figures(*options: str) -> dict[str, object]:
            self.heddle("run", "--stats=s", *options, *LAUNCH)
            return {**json.loads((self.folder / "s").read_text()), "host_seconds": 0, "device": ""}

        watched = ("--waves", "w.fst", "--trace", "t", "--text-trace", "x", "--device", "lockstep")
        self.assertEqual(figures(), figures(*watched))


class Files(LookingTest):
    @needs_gtkwave
    def test_fst_holds_what_vcd_does(self) -> None:
        for words in [LAUNCH, (program(),), ("--last-cycles", "40", program())]:
            self.assertEqual(self.record(*words, name="w.fst").changes, self.record(*words).changes)

    def test_source_lines_stay_text(self) -> None:
        waves = self.record(program())
        line = 'out[threadIdx.x] = in[threadIdx.x] * factor; // "naïve" </script> \\ it\'s'
        self.assertIn(f"{place_of(line)}  {line}", waves.values("sm0.warp0.source"))
        self.assertTrue(any("[out + " in str(i) for i in waves.values("sm0.warp0.instruction")))

    def test_choosing_kernels_launches_and_cycles(self) -> None:
        def kernels(*options: str) -> list[int | str]:
            return self.record(*options, program()).values("launch.kernel")

        self.assertEqual(kernels(), ["scale<double>", "finish", "scale<double>"])
        self.assertEqual(kernels("--only-kernel", "scale"), ["scale<double>"] * 2)
        self.assertEqual(kernels("--only-launch", "2-3"), ["finish", "scale<double>"])
        second = self.record("--only-kernel", "scale", "--only-launch", "2", program())
        self.assertEqual([block for _, block, *_ in second.warps()], [0, 1])

        whole = self.record(*LAUNCH)
        part = self.record("--from-cycle", "1,000", "--to-cycle", "1100", *LAUNCH)
        self.assertEqual((part.times[0], part.times[-1]), (1000, 1101))
        for name in part.changes:
            if name.endswith((".pc", ".mask", ".state", ".stack", ".block", ".instruction")):
                for time in (1000, 1100):
                    self.assertEqual(part.at(name, time), whole.at(name, time), name)

    def test_the_last_cycles_before_a_fault(self) -> None:
        whole = self.record(program(), "wild", status=1)
        last = self.record("--last-cycles", "200", program(), "wild", status=1)
        self.assertTrue(200 < len(last.times) < 230)
        for name in last.changes:
            for time in (last.times[0], last.times[150]):
                self.assertEqual(last.at(name, time), whole.at(name, time), name)
        self.assertTrue(any(place_of("// wild") in str(s) for s in last.values("sm0.warp0.source")))
        self.assertIn("null pointer", str(last.values("launch.ending")))

    @needs_gtkwave
    def test_a_crash_leaves_whole_files(self) -> None:
        words = ("--trace", "t", program(), "crash")
        waves = self.record(*words, name="w.fst", status=-signal.SIGABRT)
        self.assertEqual(len(waves.values("launch.kernel")), 3)
        json.loads((self.folder / "t").read_text())

    def test_a_pipe_that_loses_its_reader_spares_the_program(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for variable in ("WAVES", "TRACE", "TEXT_TRACE", "REPORT", "STATS"):
            done = subprocess.run(
                [program()],
                env=ENVIRONMENT | {f"HEDDLE_{variable}": f"/dev/fd/{writer}"},
                pass_fds=[writer],
                capture_output=True,
                text=True,
                timeout=60,
            )
            self.assertEqual((done.returncode, done.stdout), (2, "1.5\n"), variable)
            self.assertIn("Broken pipe", done.stderr)

    @needs_gtkwave
    def test_files_that_run_out_of_room_still_open(self) -> None:
        self.heddle("run", "--waves", "w.fst", "--only-launch", "1", program())
        room = (self.folder / "w.fst").stat().st_size + 100
        (self.folder / "w.fst").unlink()
        variables = {"HEDDLE_WAVES": "w.fst", "HEDDLE_TRACE": "t", "HEDDLE_REPORT": "r"}
        done = subprocess.run(
            ["prlimit", f"--fsize={room}", program()],
            cwd=self.folder,
            env=ENVIRONMENT | variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual((done.stdout, done.stderr.count("It ends early")), ("1.5\n", 2))
        self.assertRegex(done.stderr, "no report: .*File too large")
        self.assertEqual(sorted(os.listdir(self.folder)), ["t", "w.fst"])
        self.assertEqual(Waveform(self.folder / "w.fst").values("launch.kernel"), ["scale<double>"])
        json.loads((self.folder / "t").read_text())

    def test_statistics_that_run_out_of_room_keep_whole_lines(self) -> None:
        self.heddle("run", "--stats=s", program())
        room = (self.folder / "s").read_text().index("\n") + 100
        command = ["prlimit", f"--fsize={room}", program()]
        environment = ENVIRONMENT | {"HEDDLE_STATS": str(self.folder / "s")}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (2, "1.5\n"))
        self.assertRegex(done.stderr, "cannot write statistics .*File too large")
        self.assertEqual(json.loads((self.folder / "s").read_text())["fault"], "none")

    def test_options_of_a_waveform_need_one(self) -> None:
        for option in "--all-signals", "--last-cycles=9":
            self.assertIn("needs HEDDLE_WAVES", self.heddle("run", option, PATHS, status=2).stderr)

    def test_wrong_options_leave_an_old_file(self) -> None:
        (self.folder / "w.fst").write_text("old")
        for option, value, status, said in [
            ("--only-sm", "1", 2, "HEDDLE_ONLY_SM cannot be '1': the last is 0"),
            ("--only-launch", "0", 2, "the first is 1"),
            ("--only-warp", "3-2", 2, "a range such as"),
            ("--from-cycle", "1e3", 2, "give a whole number"),
            ("--last-cycles", "9" * 30, 2, "give a whole number"),
            ("--watch", "y[", 2, "give elements such as"),
            ("--device", "model", 2, "no signals for HEDDLE_WAVES"),
            ("--only-kernel", "path", 2, "w.fst is not written"),
        ]:
            done = self.heddle("run", "--waves", "w.fst", option, value, PATHS, status=status)
            self.assertIn(said, done.stderr)
            self.assertEqual((self.folder / "w.fst").read_text(), "old")


class Viewer(LookingTest):
    def test_the_layout_names_the_recordings_signals(self) -> None:
        waves = self.record(*LAUNCH, name="my waves.vcd")
        said = self.heddle("waves", "my waves.vcd").stdout
        self.assertIn("gtkwave 'my waves.vcd' 'my waves.vcd.gtkw'", said)
        layout = self.folder / "my waves.vcd.gtkw"
        lines = layout.read_text().splitlines()
        shown = {line.split()[-1].partition("[")[0] for line in lines if line[0] == "+"}
        self.assertLessEqual(shown, set(waves.changes))
        self.assertLessEqual({f"{scope}.state" for scope, *_ in waves.warps()}, shown)
        marker = int(next(line for line in lines if line[0] == "*").split()[1])
        first = next(line for line in lines if line.endswith(".divergence")).split()[-1]
        self.assertEqual(waves.at(first, marker), "split")

        layout.write_text("[*] saved by its user\n")
        self.heddle("waves", "my waves.vcd")
        self.assertEqual(layout.read_text(), "[*] saved by its user\n")

    def test_other_files_are_refused(self) -> None:
        self.assertIn("no waveform of Heddle's", self.heddle("waves", PATHS, status=2).stderr)
        self.assertIn("No such file", self.heddle("waves", "missing.fst", status=2).stderr)
