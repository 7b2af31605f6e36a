"""heddle sweep through an sshd on loopback, with a port, keys and known hosts of its own."""

import os
import shutil
import socket
import subprocess
import unittest
from pathlib import Path

from command import SAXPY
from sweeping import SOME_FAILED, SweepTest

SSHD = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin")
SUITE = f"""\
[programs]
mock = program {{n}}
saxpy = '{SAXPY}' a=2 x=f32:32 y=f32:32 n=32
[parameters]
n = 1 2 3
"""


def reserve_port() -> socket.socket:
    """Nothing listens on it, so it refuses connections."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


@unittest.skipUnless(SSHD, "sshd is not installed (openssh-server)")
class OverSsh(SweepTest):
    def setUp(self) -> None:
        super().setUp()
        dead = reserve_port()
        self.addCleanup(dead.close)
        with reserve_port() as free:
            port = free.getsockname()[1]
        for key in "host_key", "user_key":
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key]
            subprocess.run(keygen, cwd=self.folder, check=True)
        self.write("known_hosts", f"[127.0.0.1]:{port} ".encode() + self.read("host_key.pub"))
        self.write(
            "ssh_config",
            f"""Host dead
                  Port {dead.getsockname()[1]}
                Host *
                  HostName 127.0.0.1
                  Port {port}
                  IdentityFile {self.folder}/user_key
                  IdentitiesOnly yes
                  IdentityAgent none
                  UserKnownHostsFile {self.folder}/known_hosts
                  GlobalKnownHostsFile /dev/null
                  StrictHostKeyChecking yes
                  BatchMode yes
            """,
        )
        self.start_sshd(port)

    def start_sshd(self, port: int) -> None:
        self.write(
            "sshd_config",
            f"""ListenAddress 127.0.0.1:{port}
                HostKey {self.folder}/host_key
                AuthorizedKeysFile {self.folder}/user_key.pub
                AuthenticationMethods publickey
                DisableForwarding yes
                PermitUserRC no
                StrictModes no
                PidFile none
            """,
        )
        if os.getuid() == 0:  # root's sshd needs this, which only its service makes
            Path("/run/sshd").mkdir(exist_ok=True)
        command = [str(SSHD), "-D", "-e", "-f", str(self.folder / "sshd_config")]
        sshd = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.addCleanup(sshd.communicate)
        self.addCleanup(sshd.terminate)
        assert sshd.stderr
        self.assertIn("Server listening", sshd.stderr.readline())

    def login(self, host: str) -> str:
        return f"1/ssh -F {self.folder}/ssh_config {host}"

    def test_points_are_spread_and_agree_with_local_ones(self) -> None:
        self.write("before", 'echo "${SSH_CONNECTION:+remote} $HEDDLE_DEVICE" >>places; sleep 2')
        logins = f"{self.login('live')},1/:"
        os.environ.pop("SSH_CONNECTION", None)
        self.heddle("sweep", "--sshlogin", logins, self.write("s", SUITE))
        self.assertEqual(set(self.read("places").splitlines()), {b"remote model", b" model"})
        self.write("before", "")
        self.heddle("sweep", "--out", "local", "s")
        local = [row["cycles"] for row in self.table("local/results.csv")]
        self.assertEqual(self.column("cycles"), local)

    def test_a_computer_that_is_down_loses_no_point(self) -> None:
        suite = self.write("s", SUITE)
        self.heddle("sweep", "-S", self.login("dead"), suite, status=SOME_FAILED, says="4 of 4")
        self.write("logins", f"{self.login('dead')}\n{self.login('live')}\n")
        self.heddle("sweep", "--sshloginfile", "logins", suite)
        self.assertEqual(self.take_calls(), ["1", "2", "3"])

    def test_text_stays_text(self) -> None:
        self.check_that_text_stays_text("--sshlogin", self.login("live"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
