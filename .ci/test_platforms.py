"""Runs the programs that .ci/platforms has built, inside the namespaces that it has made."""

import socketserver
import struct
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from programs import Program, ProgramCase

BUILT = Path(__file__).resolve().parent.parent / "target/cross"

WINDOWS = "x86_64-pc-windows-gnu"
MACOS = "aarch64-apple-darwin"
LINUX = "x86_64-unknown-linux-musl"
ARM = "aarch64-unknown-linux-musl"
RUNNERS = {WINDOWS: ["wine"], LINUX: [], ARM: ["qemu-aarch64"]}
ANY_PORT = ["--listen", "127.0.0.1:0"]


def path(target: str, name: str) -> str:
    suffix = ".exe" if target == WINDOWS else ""
    return str(BUILT / target / "debug" / (name + suffix))


def client(target: str, *args: str) -> list[str]:
    return [*RUNNERS[target], path(target, "tictactoe"), *args]


def server(target: str, *args: str) -> list[str]:
    return [*RUNNERS[target], path(target, "tictactoe-server"), *args]


class Case(ProgramCase):
    def host(self, target: str) -> tuple[Program, str]:
        flor = self.start(client(target, "host", "--name", "Flor", *ANY_PORT))
        return flor, flor.port()

    def join(self, target: str, address: str, name: str) -> Program:
        return self.start(client(target, "join", address, "--name", name))


class Builds(Case):
    def test_each_program_is_of_its_platform(self) -> None:
        for target, kind in {
            WINDOWS: r"PE32\+ executable.*\(console\).* x86-64",
            MACOS: "Mach-O 64-bit arm64 executable",
            LINUX: "x86-64.* static(ally|-pie) linked",
            ARM: "aarch64.* static(ally|-pie) linked",
        }.items():
            for name in "tictactoe", "tictactoe-server":
                said = subprocess.check_output(["file", path(target, name)], text=True)
                self.assertRegex(said, kind)


class Matches(Case):
    def test_each_platform_hosts_and_joins(self) -> None:
        for one, other in (
            (WINDOWS, LINUX),
            (LINUX, WINDOWS),
            (ARM, LINUX),
            (LINUX, ARM),
        ):
            with self.subTest(host=one, friend=other):
                flor, port = self.host(one)
                flor.expect("Waiting for an opponent")
                self.play(flor, self.join(other, f"127.0.0.1:{port}", "Karla"))

    def test_each_server_serves_windows_and_arm(self) -> None:
        for target in RUNNERS:
            with self.subTest(server=target):
                address = "127.0.0.1:" + self.start(server(target, *ANY_PORT)).port()
                flor = self.join(WINDOWS, address, "Flor")
                flor.expect("Waiting for an opponent")
                self.play(flor, self.join(ARM, address, "Karla"))

    def test_a_friend_joins_a_windows_host_by_ssh(self) -> None:
        flor, port = self.host(WINDOWS)
        flor.expect("Waiting for an opponent")
        folder = self.enterContext(tempfile.TemporaryDirectory())
        key = f"{folder}/key"
        subprocess.check_call(["ssh-keygen", "-q", "-ted25519", "-N", "", "-f", key])
        ssh = ["ssh", "-F", "/dev/null", "-i", key, "-p", port]
        ssh += ["-oIdentitiesOnly=yes", "-oIdentityAgent=none", "-oBatchMode=yes"]
        ssh += [f"-oUserKnownHostsFile={folder}/hosts", "-oGlobalKnownHostsFile=none"]
        ssh += ["-oStrictHostKeyChecking=accept-new", "127.0.0.1"]
        karla = self.start([*ssh, "join", "--name", "Karla"])
        karla.expect("You are Karla")
        self.play(flor, karla)


class NameServer(socketserver.DatagramRequestHandler):
    """Knows one name, whose only address is 127.0.0.1."""

    def handle(self) -> None:
        query = self.rfile.read()
        name = query[12 : query.index(0, 12) + 1]
        question = query[12 : 12 + len(name) + 4]
        is_known = name == b"\x06served\x04test\0"
        has_answer = is_known and question.endswith(struct.pack("!HH", 1, 1))
        flags = 0x8180 if is_known else 0x8183
        self.wfile.write(query[:2] + struct.pack("!5H", flags, 1, has_answer, 0, 0))
        self.wfile.write(question)
        if has_answer:
            self.wfile.write(question + struct.pack("!IH4B", 60, 4, 127, 0, 0, 1))


class StaticLinux(Case):
    def test_names_are_found_in_the_hosts_file_and_by_dns(self) -> None:
        # A resolver asks only this port, which is free in the namespace.
        dns = self.enterContext(socketserver.UDPServer(("127.0.0.1", 53), NameServer))
        threading.Thread(target=dns.serve_forever).start()
        self.addCleanup(dns.shutdown)
        port = self.start(server(LINUX, *ANY_PORT)).port()
        for target in LINUX, ARM:
            for name, status in ("listed", 0), ("served", 0), ("unknown", 1):
                with self.subTest(target=target, name=name):
                    scores = self.start(client(target, "scores", f"{name}.test:{port}"))
                    self.assertEqual(scores.status(), status)

    def test_without_a_variable_the_name_is_the_accounts(self) -> None:
        for target in LINUX, ARM:
            game = self.start(
                ["env", "-uUSER", "-uUSERNAME", *client(target, "computer")]
            )
            game.expect(r"Round 1: root \[X\]")


class WindowsConsole(Case):
    def interrupt(self, how: str, after: str, command: list[str]) -> Program:
        line = subprocess.list2cmdline(command[1:])
        return self.start(["wine", "interrupt.exe", how, after, line])

    def test_a_server_stops_cleanly(self) -> None:
        for how in "ctrl-c", "ctrl-break", "close-console":
            with self.subTest(how):
                stopped = self.interrupt(how, "Listening", server(WINDOWS, *ANY_PORT))
                stopped.expect("stopped")
                self.assertEqual(stopped.status(), 0)

    def test_an_interrupted_client_gives_the_final_score(self) -> None:
        for how in "ctrl-c", "ctrl-break":
            with self.subTest(how):
                game = self.interrupt(how, "choose", client(WINDOWS, "computer"))
                game.expect("Final score")
                self.assertEqual(game.status(), 0)

    def test_a_client_whose_pipe_has_closed_leaves_the_queue(self) -> None:
        address = "127.0.0.1:" + self.start(server(LINUX, *ANY_PORT)).port()
        join = client(WINDOWS, "join", address, "--name", "Flor")
        self.assertEqual(self.interrupt("close-pipe", "Waiting", join).status(), 0)
        self.join(LINUX, address, "Karla").expect("Waiting for an opponent")

    def test_the_full_screen_takes_keys_and_survives_ctrl_z(self) -> None:
        local = client(WINDOWS, "local", "--name", "Flor", "--name", "Karla")
        game = self.start(local, at_terminal=True)
        game.expect("Flor")
        game.type("\x1a")
        # It leaves the alternate screen and enters it again.
        game.expect("1049l")
        game.expect("1049h")
        game.type("14253")
        game.expect(r"wins\.")
        game.type("\x03")
        game.expect("Champion: Flor")
        self.assertEqual(game.status(), 0)

    def test_a_double_click_waits_for_enter_after_an_error(self) -> None:
        # Wine starts each program in an empty console, as a double click does.
        file = self.enterContext(tempfile.NamedTemporaryFile())
        no_folder = ["env", f"TICTACTOE_DATA_DIR={file.name}"]
        failed = self.start([*no_folder, *server(WINDOWS)], at_terminal=True)
        failed.expect("Press Enter")
        self.assertIsNone(failed.process.poll())
        failed.type("\r")
        self.assertEqual(failed.status(), 1)
        with_flag = self.start(
            [*no_folder, *server(WINDOWS, *ANY_PORT)], at_terminal=True
        )
        self.assertEqual(with_flag.status(), 1)

    def test_one_enter_closes_a_double_clicked_client_that_was_reading(self) -> None:
        menu = self.start(
            ["env", "TICTACTOE_PLAIN=1", *client(WINDOWS)], at_terminal=True
        )
        menu.expect("Choose")
        menu.type("\x03")
        menu.expect("Press Enter")
        self.assertIsNone(menu.process.poll())
        menu.type("\r")
        self.assertEqual(menu.status(), 0)


if __name__ == "__main__":
    unittest.main()
