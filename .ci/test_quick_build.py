"""Tests the build that `cargo play` and `cargo serve` make. Run `cargo play --version` first."""

import subprocess
import unittest
from pathlib import Path

from programs import Program, ProgramCase

ROOT = Path(__file__).resolve().parent.parent
CLIENT = str(ROOT / "target/quick/tictactoe")
# What Microsoft's linker gives the main thread. Unoptimised code needs the most.
STACK_BYTES = 1 << 20


def crates(package: str) -> set[str]:
    """Each library that the package is built with, and its features."""
    tree = ["cargo", "tree", "--package", package, "--edges", "no-dev"]
    tree += ["--prefix", "none", "--format", "{p} {f}"]
    lines = subprocess.check_output(tree, cwd=ROOT, text=True).splitlines()
    own = ("tictactoe-client", "tictactoe-server")
    return {line.removesuffix(" (*)") for line in lines if not line.startswith(own)}


class Sharing(unittest.TestCase):
    def test_the_server_builds_the_clients_crates_with_the_same_features(self) -> None:
        unshared = crates("tictactoe-client") - crates("tictactoe-server")
        self.assertEqual(unshared, set(), "see the features in server/Cargo.toml")


class SmallStack(ProgramCase):
    """Flor and the organiser each have a turn at the full screen, and in plain mode."""

    def client(self, *words: str, at_terminal: bool = False) -> Program:
        limit = ["env", "TICTACTOE_NEARBY=off", "prlimit", f"--stack={STACK_BYTES}"]
        return self.start([*limit, CLIENT, *words], at_terminal)

    def join(self, port: str, name: str, at_terminal: bool = False) -> Program:
        address = f"127.0.0.1:{port}"
        return self.client("join", address, "--name", name, at_terminal=at_terminal)

    def attend(self, program: Program, keys: str) -> None:
        """Presses these keys over and over, since a screen ignores those that come too soon.

        It also reads the screen, which would otherwise fill its terminal.
        """
        typist = 'while :; do for key; do printf %s "$key"; sleep 0.2; done; done'
        quiet = subprocess.DEVNULL
        for helper in (
            subprocess.Popen(["sh", "-c", typist, "sh", *keys], stdout=program.input),
            subprocess.Popen("cat", stdin=program.output, stdout=quiet, stderr=quiet),
        ):
            self.addCleanup(helper.wait)
            self.addCleanup(helper.kill)

    def win(self, flor: Program, karla: Program, at_terminal: bool) -> None:
        if at_terminal:
            self.attend(flor, "123")
        else:
            flor.type("1\n2\n3\n")
        karla.type("4\n5\n")
        karla.expect("Flor wins")

    def test_a_match(self) -> None:
        for at_terminal in False, True:
            host = ["host", "--listen", "127.0.0.1:0", "--name", "Flor"]
            flor = self.client(*host, at_terminal=at_terminal)
            karla = self.join(flor.port(), "Karla")
            self.win(flor, karla, at_terminal)
            karla.type("n\n")
            self.assertEqual(karla.status(), 0)
            self.assertIn(flor.process.poll(), (None, 0))

    def test_a_tournament(self) -> None:
        for at_terminal in False, True:
            tournament = ["tournament", "--listen", "127.0.0.1:0"]
            organiser = self.client(*tournament, at_terminal=at_terminal)
            port = organiser.port()
            flor = self.join(port, "Flor", at_terminal)
            organiser.expect("Flor")
            karla = self.join(port, "Karla")
            karla.expect("You are in the tournament")
            if at_terminal:
                self.attend(organiser, "\r")
            else:
                organiser.type("start\n")
            self.win(flor, karla, at_terminal)
            karla.expect("Round 2")
            self.assertEqual(
                [flor.process.poll(), organiser.process.poll()], [None] * 2
            )


if __name__ == "__main__":
    unittest.main()
