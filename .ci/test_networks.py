"""Runs the programs on small networks, inside the namespaces that .ci/networks has made."""

import contextlib
import json
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

from machines import Machine, Switch, home
from programs import Program, ProgramCase

TARGET = Path(__file__).resolve().parent.parent / "target"
CLIENT = str(TARGET / "debug/tictactoe")
SERVER = str(TARGET / "debug/tictactoe-server")
SSHD = str(TARGET / "tools/sshd/usr/sbin/sshd")
SERVICE = "_tictactoe._tcp"
WAITING = "Waiting for an opponent"


class Case(ProgramCase):
    def on(
        self,
        machine: Machine,
        *words: str,
        at_terminal: bool = False,
        nearby: str = "on",
    ) -> Program:
        settings = ["env", f"TICTACTOE_NEARBY={nearby}", "USER=Karla", "LC_ALL=C.UTF-8"]
        return self.start(machine.command(*settings, *words), at_terminal)

    def host(
        self, machine: Machine, *flags: str, name: str = "Flor", nearby: str = "on"
    ) -> Program:
        host = self.on(machine, CLIENT, "host", "--name", name, *flags, nearby=nearby)
        host.expect(WAITING)
        return host

    def join(self, machine: Machine, *words: str) -> Program:
        return self.on(machine, CLIENT, "join", *words)


class Nearby(Case):
    def setUp(self) -> None:
        self.wifi = Switch()
        self.flors = self.wifi.plug(Machine(), "192.168.1.5")
        self.karlas = self.wifi.plug(Machine(), "192.168.1.6")

    def listed(self, machine: Machine, nearby: str = "on") -> list[dict[str, object]]:
        search = self.on(machine, CLIENT, "nearby", "--json", nearby=nearby)
        games: list[dict[str, object]] = json.loads(search.expect(r".*\n"))
        self.assertEqual(search.status(), 0)
        return games

    def menu(self, machine: Machine) -> Program:
        menu = self.on(machine, CLIENT, "--plain", at_terminal=True)
        menu.expect("or q to quit:")
        return menu

    @contextlib.contextmanager
    def within(self, seconds: int, what: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        taken = time.monotonic() - start
        print(f"{what} after {taken:.2f} s", file=sys.stderr)
        self.assertLess(taken, seconds, what)

    def avahi(self) -> None:
        bus = ["dbus-daemon", "--system", "--nofork", "--nopidfile", "--print-address"]
        self.on(self.karlas, *bus).expect("unix:")
        daemon = self.on(self.karlas, "avahi-daemon", "--no-drop-root", "--no-chroot")
        daemon.expect("Server startup complete")

    def test_a_game_appears_fills_and_goes(self) -> None:
        menu = self.menu(self.karlas)
        flor = self.host(self.flors)
        with self.within(2, "listed"):
            number = menu.expect(r"(\d+)\. Nearby, Flor's game: join at 192.168.1.5\r")
        self.join(self.flors).expect("You are Karla")
        menu.expect(rf"{number}\. Nearby, Flor's game: watch at")
        watcher = self.menu(self.karlas)
        watcher.type(watcher.expect(r"(\d+)\. Nearby, Flor's game: watch at") + "\n")
        watcher.expect(r"Round 1: Flor \[X\] vs Karla")
        with self.within(3, "gone on a stop"):
            flor.process.send_signal(signal.SIGINT)
            menu.expect(f"Gone: {number}, Flor's game")

    def test_a_friend_who_crashed_gets_the_seat_back_from_the_list(self) -> None:
        flor, onlooker = self.host(self.flors), self.menu(self.karlas)
        folder = self.enterContext(tempfile.TemporaryDirectory())
        karla = self.join(self.karlas, "192.168.1.5", "--data-dir", folder)
        onlooker.expect("Flor's game: watch")
        karla.process.kill()
        onlooker.expect("Flor's game: join")
        karla = self.on(
            self.karlas, CLIENT, "--plain", "--data-dir", folder, at_terminal=True
        )
        karla.type(karla.expect(r"(\d+)\. Nearby, Flor's game: join") + "\n\n")
        flor.expect("Karla is back")
        onlooker.expect("Flor's game: watch")

    def test_enter_on_the_first_screen_joins(self) -> None:
        flor = self.host(self.flors)
        karla = self.on(self.karlas, CLIENT, at_terminal=True)
        karla.expect("Flor's")
        karla.type("\r")
        karla.expect("Karla")
        karla.type("\r")
        flor.expect(r"Round 1: Flor \[X\] vs Karla")

    def test_a_room_asks_for_its_code(self) -> None:
        flor = self.host(self.flors, "--room", "otter")
        karla = self.menu(self.karlas)
        karla.type(
            karla.expect(r"(\d+)\. Nearby, Flor's game: join with a code") + "\n\n"
        )
        karla.expect("Room code")
        karla.type("otter\n")
        flor.expect(r"Round 1: Flor \[X\] vs Karla")

    def test_a_bare_join_offers_games_at_a_terminal_only(self) -> None:
        for flags in [], ["--plain"]:
            alone = self.on(
                self.karlas, CLIENT, "join", "--name=Jo", *flags, at_terminal=True
            )
            alone.expect("connection refused")
            self.assertEqual(alone.status(), 1)
        flor, ana = (
            self.host(self.flors),
            self.host(self.flors, "--listen=8000", name="Ana"),
        )
        self.assertEqual(self.join(self.karlas).status(), 1)
        jo = self.on(
            self.karlas, CLIENT, "join", "--name=Jo", "--plain", at_terminal=True
        )
        jo.type(
            jo.expect(r"(\d+)\. Nearby, Ana's game: join at 192.168.1.5:8000") + "\n"
        )
        ana.expect(r"Round 1: Ana \[X\] vs Jo")
        ana.process.send_signal(signal.SIGINT)
        ana.status()
        kim = self.on(self.karlas, CLIENT, "join", "--name=Kim", at_terminal=True)
        kim.expect("Flor's")
        kim.type("\r")
        flor.expect(r"Round 1: Flor \[X\] vs Kim")

    def test_a_crash_and_an_outage_are_noticed_and_the_outage_ends(self) -> None:
        anas = self.wifi.plug(Machine(), "192.168.1.7")
        menu = self.menu(self.karlas)
        flor = self.host(self.flors)
        menu.expect("Nearby, Flor's game")
        self.host(anas, name="Ana")
        menu.expect("Nearby, Ana's game")
        with self.within(25, "gone on a crash and an outage"):
            flor.process.kill()
            for hook in "input", "output":
                anas.filter(hook, "ip protocol udp drop; meta nfproto ipv6 drop")
            menu.expect(r"Gone: \d+, Flor's game")
            menu.expect(r"Gone: \d+, Ana's game")
        with self.within(12, "back after an outage"):
            anas.run("nft", "flush ruleset")
            menu.expect("Nearby, Ana's game")

    def test_a_dedicated_server_is_listed_only_if_asked(self) -> None:
        self.on(self.flors, SERVER, "--listen=8000").expect("Listening")
        self.on(self.flors, SERVER, "--announce=Office").expect("Listening")
        office = {"name": "Office", "address": "192.168.1.5:7339", "needs_room": False}
        self.assertEqual(
            self.listed(self.karlas), [office | {"full": False, "dedicated": True}]
        )

    def test_a_host_is_listed_only_where_it_listens(self) -> None:
        cable = Switch()
        cable.plug(self.flors, "10.0.0.5", "eth0")
        self.host(self.flors, "--listen=10.0.0.5:1", name="Cable")
        self.host(self.flors, "--listen=0.0.0.0:2", name="Both")
        for machine, addresses in [
            (self.karlas, {"192.168.1.5:2"}),
            (cable.plug(Machine(), "10.0.0.6"), {"10.0.0.5:1", "10.0.0.5:2"}),
        ]:
            self.assertEqual(
                {game["address"] for game in self.listed(machine)}, addresses
            )

    def test_a_network_with_only_link_local_addresses_will_do(self) -> None:
        cable = Switch()
        flor = self.host(cable.plug(Machine(), None))
        karlas = cable.plug(Machine(), None)
        [game] = self.listed(karlas)
        self.play(flor, self.join(karlas, str(game["address"])))

    def test_nothing_is_sent_when_it_is_off_or_the_host_is_on_loopback(self) -> None:
        self.flors.filter("output", "udp dport 5353 counter")
        self.host(self.flors, nearby="off")
        self.host(self.flors, "--listen=127.0.0.1:0")
        self.on(self.flors, SERVER, "--listen=0", "--announce=A", nearby="off").expect(
            "Listening"
        )
        self.assertEqual(self.listed(self.flors, nearby="off"), [])
        search = self.on(self.karlas, CLIENT, "nearby")
        search.expect("Guest Wi-Fi")
        self.assertEqual(search.status(), 0)
        self.assertIn("counter packets 0 ", self.flors.run("nft", "list ruleset"))

    def test_all_else_works_where_the_multicast_port_is_taken(self) -> None:
        hold = "import socket as s; u = s.socket(s.AF_INET6, s.SOCK_DGRAM); u.bind(('', 5353))"
        self.on(self.flors, sys.executable, "-c", f"{hold}; input('held')").expect(
            "held"
        )
        flor = self.host(self.flors)
        self.assertEqual(self.listed(self.flors), [])
        self.play(flor, self.join(self.karlas, "192.168.1.5"))

    def test_avahi_sees_the_announcement_and_no_code_or_machine_name(self) -> None:
        self.avahi()
        self.host(self.flors, "--room", "otter")
        browser = self.on(
            self.karlas, "avahi-browse", "--parsable", "--resolve", SERVICE
        )
        line = browser.expect(r"=;.*;192\.168\.1\.5;7339;.*\n")
        self.assertRegex(line, r";tictactoe-[0-9a-f]{16}\.local;")
        txt = set(re.findall('"(.*?)"', line))
        self.assertEqual(txt, {"name=Flor", "host=1", "room=1", "full=0"})

    def test_a_name_with_control_characters_is_not_listed(self) -> None:
        self.avahi()
        for label, name in ("bad", "\x1b[2JFlor"), ("good", '"Ana"'):
            publish = [
                "avahi-publish",
                "--service",
                label,
                SERVICE,
                "7339",
                f"name={name}",
            ]
            self.on(self.karlas, *publish).expect("Established")
        self.assertEqual([game["name"] for game in self.listed(self.flors)], ['"Ana"'])

    def test_the_real_network_comes_before_dockers(self) -> None:
        laptop = Switch().plug(Machine(), "172.17.0.1", "docker0")
        network = Switch()
        network.plug(laptop, "192.168.1.5")
        laptop.ip("route add default via 192.168.1.1")
        flor = self.on(laptop, CLIENT, "host", "--name=Flor")
        self.assertEqual(flor.expect(r"tictactoe join ([\d.]+)\s"), "192.168.1.5")
        [game] = self.listed(network.plug(Machine(), "192.168.1.6"))
        self.assertEqual(game["address"], "192.168.1.5:7339")


class DifferentHomes(Case):
    """The recipes of docs/friends.md."""

    def setUp(self) -> None:
        internet = Switch()
        self.flors, self.flors_router = home(internet, "203.0.113.1")
        self.karlas, _ = home(internet, "203.0.113.2")
        self.shared = internet.plug(Machine(), "203.0.113.9")
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        for key in "key", "host_key":
            keygen = [
                "ssh-keygen",
                "-q",
                "-ted25519",
                "-N",
                "",
                "-f",
                f"{self.folder}/{key}",
            ]
            subprocess.check_call(keygen)

    def ssh(self, machine: Machine, *words: str) -> Program:
        ssh = [
            "ssh",
            "-F",
            "/dev/null",
            "-i",
            f"{self.folder}/key",
            "-oIdentitiesOnly=yes",
        ]
        ssh += [
            "-oIdentityAgent=none",
            "-oBatchMode=yes",
            "-oStrictHostKeyChecking=accept-new",
        ]
        ssh += [
            f"-oUserKnownHostsFile={self.folder}/hosts",
            "-oGlobalKnownHostsFile=none",
        ]
        return self.on(machine, *ssh, *words)

    def tunnel(self, gateway_ports: str) -> Program:
        """Flor hosts, and forwards a port of the shared machine to her game."""
        # The account that logs in has to read its key.
        Path(self.folder).chmod(0o755)
        sshd = [
            SSHD,
            "-De",
            "-f",
            "/dev/null",
            "-h",
            f"{self.folder}/host_key",
            "-oStrictModes=no",
        ]
        sshd += [
            f"-oAuthorizedKeysFile={self.folder}/key.pub",
            f"-oGatewayPorts={gateway_ports}",
        ]
        self.on(self.shared, *sshd).expect("Server listening on 0.0.0.0")
        flor = self.host(self.flors, "--listen", "127.0.0.1", "--room", "otter")
        ssh = self.ssh(
            self.flors, "-v", "-N", "-R", ":7339:127.0.0.1:7339", "guest@203.0.113.9"
        )
        ssh.expect("remote forward success")
        return flor

    def test_a_shared_server_with_a_room(self) -> None:
        self.on(self.shared, SERVER).expect("Listening")
        flor = self.join(self.flors, "203.0.113.9", "--room", "otter", "--name", "Flor")
        flor.expect(WAITING)
        command = "join --room otter --name Karla"
        karla = self.ssh(self.karlas, "-tp", "7339", "Karla@203.0.113.9", command)
        self.play(flor, karla)

    def test_a_forwarded_port(self) -> None:
        flor = self.host(self.flors, "--room", "otter")
        self.assertEqual(
            self.join(self.karlas, "203.0.113.1", "--room", "otter").status(), 1
        )
        forward = "iifname wan tcp dport 7339 dnat ip to 192.168.1.5"
        self.flors_router.filter("prerouting", forward, "nat")
        self.play(flor, self.join(self.karlas, "203.0.113.1", "--room", "otter"))

    def test_a_tunnel_to_a_machine_that_opens_the_port(self) -> None:
        flor = self.tunnel("clientspecified")
        self.play(flor, self.join(self.karlas, "203.0.113.9", "--room", "otter"))

    def test_two_tunnels_to_a_machine_that_does_not(self) -> None:
        flor = self.tunnel("no")
        self.assertEqual(
            self.join(self.karlas, "203.0.113.9", "--room", "otter").status(), 1
        )
        ssh = self.ssh(
            self.karlas, "-v", "-N", "-L", "7339:127.0.0.1:7339", "guest@203.0.113.9"
        )
        ssh.expect("Entering interactive session")
        self.play(flor, self.join(self.karlas, "--room", "otter"))


if __name__ == "__main__":
    # Only .ci/networks gives it a network and a /run of its own.
    if not Path("/run/passwd").exists():
        sys.exit("run .ci/networks instead")
    unittest.main()
