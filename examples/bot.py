#!/usr/bin/env python3
"""A bot that plays through `tictactoe join --plain`, by reading its fixed lines.

Other arguments go to `tictactoe join`:  bot.py --rounds 3 games.example --room otter
"""

import argparse
import contextlib
import os
import re
import subprocess
import sys

LINES = ["123", "456", "789", "147", "258", "369", "159", "357"]
# The centre, the corners, the edges.
PREFERENCE = "513792468"


def choose(moves: list[str]) -> str:
    """Wins if it can, else blocks, else takes the best free square."""
    free = [square for square in PREFERENCE if square not in moves]
    mine, theirs = moves[-2::-2], moves[::-2]
    for held in (mine, theirs):
        for square in free:
            if any(set(line) <= {*held, square} for line in LINES):
                return square
    return free[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--rounds", type=int, default=3, help="how many to play")
    parser.add_argument("--name", default="Bot")
    # A folder of its own, because the key in it is who the server takes the bot for.
    parser.add_argument("--data-dir", default=os.path.expanduser("~/.tictactoe-bot"))
    args, rest = parser.parse_known_args()
    own = [f"--name={args.name}", f"--data-dir={args.data_dir}"]
    command = ["tictactoe", "join", "--plain", *own, *rest]
    try:
        client = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
    except FileNotFoundError:
        sys.exit("tictactoe is not on PATH: run cargo install --locked --path client")
    assert client.stdout

    moves: list[str] = []
    round_number = 0
    for line in client.stdout:
        print(line, end="", flush=True)
        # Each pattern holds the end of its line, so that no player's name can fake one.
        if started := re.fullmatch(r"Round (\d+): .+ \[O\]\n", line):
            moves, round_number = [], int(started[1])
        elif played := re.fullmatch(r".+ plays ([1-9])\.\n", line):
            moves.append(played[1])
        elif line.endswith(", choose a square (1-9):\n"):
            answer(client, choose(moves))
        elif line == "Play again? (y/n)\n":
            answer(client, "y" if round_number < args.rounds else "n")
    return client.wait()


def answer(client: subprocess.Popen[str], text: str) -> None:
    assert client.stdin
    # The match may have ended while the question was on its way.
    with contextlib.suppress(BrokenPipeError):
        os.write(client.stdin.fileno(), f"{text}\n".encode())


if __name__ == "__main__":
    sys.exit(main())
