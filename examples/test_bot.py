"""Plays the bot on a real server. Both programs must be on PATH."""

import contextlib
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import bot


class BotTest(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)

    def start(self, *command):
        folder = self.stack.enter_context(tempfile.TemporaryDirectory())
        process = subprocess.Popen(
            [*command, "--data-dir", folder],
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"TICTACTOE_NEARBY": "off"},
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def test_it_wins_before_it_blocks(self):
        self.assertEqual(bot.choose(list("1425")), "3")
        self.assertEqual(bot.choose(list("4152")), "6")
        self.assertEqual(bot.choose(list("152")), "3")

    def test_two_bots_play_their_rounds_whatever_their_names(self):
        server = self.start("tictactoe-server", "--listen", "127.0.0.1:0")
        address = server.stdout.readline().split()[-1]
        script = Path(bot.__file__)
        bots = [
            self.start(sys.executable, script, address, "--name", name)
            for name in ("Round 9: plays 5.", "Bot")
        ]
        for player in bots:
            lines = player.communicate(timeout=60)[0].splitlines()
            self.assertEqual(player.returncode, 0)
            self.assertEqual(lines[-2:], ["Rounds played: 3", "Champion: none"])
            self.assertFalse([line for line in lines if line.endswith("is taken.")])


if __name__ == "__main__":
    unittest.main()
