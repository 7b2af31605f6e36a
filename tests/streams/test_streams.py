"""Work that is queued: its order, its cycles, and the ways in which a program may leave it."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAMS = Path(os.environ["BUILD"]) / "tests/streams"
QUEUED = "said 1\ncalled\nsaid 2\n"


def start(command: str, **variables: object) -> subprocess.Popen[str]:
    environment = {k: v for k, v in os.environ.items() if k[:7] != "HEDDLE_" or k == "HEDDLE_CACHE"}
    environment |= {"HEDDLE_DEVICE": "model", "HEDDLE_ASSERTIONS": "1"}
    environment |= {f"HEDDLE_{name.upper()}": str(value) for name, value in variables.items()}
    program, *words = command.split()
    return subprocess.Popen(
        [PROGRAMS / program, *words],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


class StreamTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "output.json"

    def finish(self, child: subprocess.Popen[str], status: int = 0) -> tuple[str, str]:
        self.addCleanup(child.kill)
        printed, said = child.communicate(timeout=600)
        self.assertEqual(child.returncode, status, said)
        return printed, said

    def launches(self, command: str, device: str, **variables: object) -> list[dict[str, Any]]:
        self.finish(start(command, device=device, stats=self.file, **variables))
        return [json.loads(line) for line in self.file.read_text().splitlines()]


class Order(StreamTest):
    def test_random_work_from_several_threads_gives_a_serial_result(self) -> None:
        for seed in range(int(os.environ["SEEDS"])):
            self.assertEqual(self.finish(start(f"random_streams {seed} 4 300")), ("0 wrong\n", ""))

    def test_cycles_do_not_depend_on_the_hosts_speed(self) -> None:
        def cycles(pause: int, device: str) -> list[tuple[int, int, int]]:
            launches = self.launches(f"random_streams 1 1 60 {pause}", device)
            return [(line["stream"], line["start_cycle"], line["cycles"]) for line in launches]

        hurried = cycles(0, "rtl")
        self.assertGreater(len(hurried), 20)
        self.assertEqual(cycles(8000, "rtl"), hurried)
        self.assertEqual(cycles(1000, "lockstep"), hurried)

    def test_a_copy_hides_behind_a_kernel_in_its_own_row(self) -> None:
        printed, said = self.finish(start("cases overlap", device="rtl", trace=self.file))
        events = json.loads(self.file.read_text())["traceEvents"]
        rows = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        spans = {rows[e["tid"]]: e for e in events if e["ph"] == "X" and e["pid"] == 1}
        kernel, copy = spans["Stream 1"], spans["Stream 2"]
        self.assertEqual((kernel["name"], kernel["ts"]), ("dawdle", 0))
        self.assertEqual((copy["name"], copy["ts"], copy["dur"]), ("copy to device", 0, 10))
        self.assertEqual((int(printed), said), (kernel["args"]["cycles"], ""))

    def test_the_models_times_are_disowned_once(self) -> None:
        self.assertEqual(self.finish(start("cases overlap"))[1].count("mean nothing"), 1)

    def test_the_caches_lose_no_write_of_the_hosts_to_managed_memory(self) -> None:
        printed, _ = self.finish(start("cases managed_beside_a_kernel", device="rtl"))
        self.assertEqual(printed, "7 50 0\n")

    def test_a_copy_within_the_host_or_into_managed_memory_waits(self) -> None:
        self.assertEqual(self.finish(start("cases copies_that_wait")), ("5\n5\n", ""))

    def test_memory_that_a_stream_has_freed_is_not_used(self) -> None:
        printed, said = self.finish(start("cases freed_too_early"))
        self.assertEqual(printed.split(), ["cudaErrorInvalidValue", "cudaErrorIllegalAddress"])
        self.assertIn("was freed before", said)


class Leaving(StreamTest):
    def test_nothing_queued_is_lost(self) -> None:
        for case, printed in {
            "exit": QUEUED,
            "exit_behind_a_slow_host_function": QUEUED,
            "reset": QUEUED + "reset\nsaid 3\n",
            "fork": QUEUED + "said 3\nchild 0\n",
            "exit_from_a_host_function": "said 1\n",
        }.items():
            self.assertEqual(self.finish(start(f"cases {case}")), (printed, ""), case)

    def test_work_that_cannot_be_done_is_not_dropped_in_silence(self) -> None:
        _, said = self.finish(start("cases exit_behind_a_host_function_that_exits"))
        self.assertIn("work was dropped", said)

    def test_a_fault_that_nobody_waited_for_is_reported(self) -> None:
        self.assertIn("fault ran a trap", self.finish(start("cases exit_after_a_fault"))[1])

    def test_a_kernel_that_never_ends_is_stopped(self) -> None:
        for case, wanted in ("exit", "said 1\n"), ("reset", "said 0\n"):
            printed, said = self.finish(start(f"cases {case}_beside_a_spinner"))
            self.assertEqual(printed, wanted)
            self.assertIn("spin was interrupted", said)

    def interrupt(self, case: str) -> tuple[str, str]:
        """Sends Ctrl-C once the program has said something."""
        child = start(f"cases {case}", trace=self.file)
        assert child.stderr
        first = os.read(child.stderr.fileno(), 4096).decode()
        child.send_signal(signal.SIGINT)
        printed, said = self.finish(child, -signal.SIGINT)
        self.assertIn("interrupted", self.file.read_text())
        return printed, first + said

    def test_ctrl_c_reaches_a_kernel_that_nobody_waits_for(self) -> None:
        printed, said = self.interrupt("asleep_beside_a_spinner")
        self.assertEqual(printed, "said 1\n")
        self.assertIn("spin was interrupted", said)

    def test_a_hang_explains_itself(self) -> None:
        _, said = self.interrupt("spinner_before_its_releaser")
        self.assertRegex(said, "(?s)spin polls.*release, which waits for an SM.*quad")
        self.assertRegex(self.interrupt("barrier_over_too_many_blocks")[1], "1,000 blocks.*add SMs")


if __name__ == "__main__":
    unittest.main()
