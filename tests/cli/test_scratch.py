"""A build leaves no temporary files, however it ends."""

import os
import signal
import subprocess
import time

from command import CommandTest

# Like a real compiler, it keeps files of its own in TMPDIR.
COMPILER = """#!/bin/sh
mkdir "$TMPDIR/own" && touch "$TMPDIR/own/file" && echo started && exec sleep 60
"""


class Scratch(CommandTest):
    def test_a_build_that_is_ended(self) -> None:
        temporary = self.folder / "temporary"
        temporary.mkdir()
        compiler = self.folder / self.write("compiler", COMPILER)
        compiler.chmod(0o755)
        source = self.write("a.cpp", "int main() {}")
        for number, send in [
            (signal.SIGINT, os.killpg),
            (signal.SIGTERM, os.kill),
            (signal.SIGKILL, os.killpg),
        ]:
            with subprocess.Popen(
                ["env", "--default-signal", os.environ["HEDDLE"], "cc", "-ccbin", compiler, source],
                cwd=self.folder,
                env=os.environ | {"TMPDIR": str(temporary)},
                stdout=subprocess.PIPE,
                start_new_session=True,
            ) as child:
                assert child.stdout
                self.assertEqual(child.stdout.readline(), b"started\n")
                send(child.pid, number)
                child.communicate(timeout=30)  # the compiler has ended too
            self.assertEqual(child.returncode, -number)
            deadline = time.monotonic() + (30 if number == signal.SIGKILL else 0)
            while os.listdir(temporary) and time.monotonic() < deadline:
                time.sleep(0.01)
            self.assertEqual(os.listdir(temporary), [])
