"""Starts programs for a test, types to them and reads what they say."""

import contextlib
import os
import pty
import re
import select
import subprocess
import tempfile
import termios
import time
import unittest

# Only a failure takes this long.
PATIENCE = 60


class Program:
    """A running program with a data folder of its own, on pipes or at a terminal."""

    def __init__(self, command: list[str], at_terminal: bool) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.unread = b""
        if at_terminal:
            self.output, its_output = pty.openpty()
            self.input, its_input = os.dup(self.output), os.dup(its_output)
            termios.tcsetwinsize(self.output, (24, 80))
            # Enter and Ctrl-Z must reach Wine's console unchanged.
            subprocess.check_call(["stty", "-icrnl", "susp", "undef"], stdin=its_input)
            command = ["setsid", "--ctty", *command]
        else:
            self.output, its_output = os.pipe()
            its_input, self.input = os.pipe()
        self.process = subprocess.Popen(
            command,
            stdin=its_input,
            stdout=its_output,
            stderr=its_output,
            env=os.environ | {"TICTACTOE_DATA_DIR": self.folder.name, "TERM": "xterm"},
        )
        os.close(its_input)
        os.close(its_output)

    def type(self, text: str) -> None:
        os.write(self.input, text.encode())

    def expect(self, pattern: str) -> str:
        """Waits for output that matches. Returns the last group, or else the whole match."""
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern.encode(), self.unread)):
            time_left = max(0, deadline - time.monotonic())
            is_ready = select.select([self.output], [], [], time_left)[0]
            more = b""
            # A terminal whose program has ended gives an error.
            with contextlib.suppress(OSError):
                more = os.read(self.output, 4096) if is_ready else b""
            assert more, f"no {pattern!r} in {self.unread!r}"
            # Wine's console wraps lines wherever they are full.
            self.unread = (self.unread + more).replace(b"\r\r\n", b"")
        self.unread = self.unread[found.end() :]
        return found[found.lastindex or 0].decode()

    def port(self) -> str:
        return self.expect(r"127\.0\.0\.1:(\d+)\D")

    def status(self) -> int:
        return self.process.wait(PATIENCE)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.input)
        os.close(self.output)
        self.folder.cleanup()


class ProgramCase(unittest.TestCase):
    def start(self, command: list[str], at_terminal: bool = False) -> Program:
        program = Program(command, at_terminal)
        self.addCleanup(program.close)
        return program

    def play(self, flor: Program, karla: Program) -> None:
        """Flor, who came first, wins a round, and Karla declines another."""
        flor.type("1\n2\n3\ny\n")
        karla.type("4\n5\nn\n")
        for player in flor, karla:
            player.expect("\nFlor wins.\n")
            player.expect("\nFinal score: Flor 1, Karla 0, draws 0\n")
            self.assertEqual(player.status(), 0)
