"""Runs the programs on small networks, inside the namespaces that .ci/networks has made."""

import contextlib
import fcntl
import json
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from machines import Machine, Switch, home
from programs import Program, ProgramCase

TARGET = Path(__file__).resolve().parent.parent / "target"
CLIENT = str(TARGET / "debug/tictactoe")
SERVER = str(TARGET / "debug/tictactoe-server")
OPENSSH = TARGET / "tools/sshd/usr"
BORE = str(TARGET / "tools/bore/bin/bore")
UNIT = TARGET.parent / "packaging/tictactoe-server.service"
# The screen ignores a key for a second after its meaning has changed.
REACTION_TIME = 1.1
SERVICE = "_tictactoe._tcp"
WAITING = "Waiting for an opponent"


def recipe(flag: str) -> list[str]:
    """The options of the manual's `ssh` line that has this flag."""
    manual = (TARGET.parent / "docs/friends.md").read_text()
    [options] = re.findall(rf"^ssh (.*{flag} \S+) \w+@", manual, re.MULTILINE)
    return str(options).split()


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

    def join(self, machine: Machine, *words: str, name: str = "Karla") -> Program:
        return self.on(machine, CLIENT, "join", "--name", name, *words)

    @contextlib.contextmanager
    def within(self, seconds: int, what: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        taken = time.monotonic() - start
        print(f"{what} after {taken:.2f} s", file=sys.stderr)
        self.assertLess(taken, seconds, what)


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
        time.sleep(REACTION_TIME)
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
        time.sleep(REACTION_TIME)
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

    def test_a_game_stays_listed_and_is_back_soon_after_a_late_outage(self) -> None:
        menu = self.menu(self.karlas)
        self.host(self.flors)
        first = int(menu.expect(r"(\d+)\. Nearby, Flor's game"))
        # The announcement is renewed twice, and the search's questions become rare.
        time.sleep(48)
        self.host(self.karlas, name="Ana")
        self.assertEqual(int(menu.expect(r"(\d+)\. Nearby, Ana's game")), first + 1)
        with self.within(25, "gone on a late outage"):
            for hook in "input", "output":
                self.flors.filter(hook, "ip protocol udp drop; meta nfproto ipv6 drop")
            menu.expect(f"Gone: {first}, Flor's game")
        time.sleep(4)
        with self.within(12, "back after a late outage"):
            self.flors.run("nft", "flush ruleset")
            menu.expect("Nearby, Flor's game")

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

    def test_of_a_hosts_addresses_the_one_in_reach_is_listed(self) -> None:
        self.flors.ip("address add 10.0.0.5/24 dev wlan0")
        flor = self.host(self.flors)
        [game] = self.listed(self.karlas)
        self.play(flor, self.join(self.karlas, str(game["address"])))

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

    def test_a_search_that_finds_nothing_backs_off_and_still_hears_a_new_game(
        self,
    ) -> None:
        def sent() -> int:
            rules = self.karlas.run("nft", "list ruleset")
            [count] = re.findall(r"packets (\d+)", rules)
            return int(count)

        self.karlas.filter("output", "meta nfproto ipv4 udp dport 5353 counter")
        menu = self.menu(self.karlas)
        # The questions are due after 0, 1, 3, 7, 15 and 31 s.
        time.sleep(18)
        early = sent()
        time.sleep(11)
        self.assertGreater(early, 0)
        self.assertEqual(sent(), early)
        time.sleep(4)
        self.host(self.flors)
        with self.within(3, "listed after the search had backed off"):
            menu.expect("Nearby, Flor's game")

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


class Invitations(Case):
    def test_the_line_follows_the_host_from_no_network_to_a_hotspot(self) -> None:
        laptop = Machine()
        plain = self.host(laptop)
        screen = self.on(
            laptop, CLIENT, "host", "--name=Ana", "--listen=8000", at_terminal=True
        )
        screen.expect(r"127\.0\.0\.1")
        Switch().plug(laptop, "192.168.1.5")
        with self.within(3, "a first address"):
            plain.expect(r"tictactoe join 192\.168\.1\.5\n +\(wlan0, same")
            screen.expect("wlan0")
        laptop.ip("link delete wlan0")
        hotspot = Switch()
        hotspot.plug(laptop, "172.20.10.2")
        with self.within(3, "a new address"):
            address = plain.expect(r"tictactoe join (172\S+)\n")
        self.play(plain, self.join(hotspot.plug(Machine(), "172.20.10.3"), address))

    def test_each_address_is_named_and_a_vpn_does_not_come_first(self) -> None:
        laptop = Switch().plug(Machine(), "10.8.0.2", "tun0")
        laptop.ip("route add default via 10.8.0.1")
        Switch().plug(laptop, "192.168.1.5")
        for words in [SERVER], [CLIENT, "host", "--name=Flor", "--listen=8000"]:
            program = self.on(laptop, *words)
            line = r"(?s)ssh -p \d+ (\S+\n.*?\(\w+),"
            self.assertRegex(program.expect(line), r"(?s)^192\.168\.1\.5\n.*wlan0$")
            self.assertRegex(program.expect(line), r"(?s)^10\.8\.0\.2\n.*tun0$")

    def test_the_packaged_unit_allows_each_kind_of_socket_that_the_server_opens(
        self,
    ) -> None:
        trace = ["strace", "--follow-forks", "--trace=socket,socketpair"]
        server = self.on(Switch().plug(Machine(), "192.168.1.5"), *trace, SERVER)
        calls = server.expect(r"(?s).*ssh -p 7339 192\.168\.1\.5")
        [allowed] = re.findall("RestrictAddressFamilies=(.*)", UNIT.read_text())
        self.assertEqual(set(re.findall(r"AF_\w+", calls)), set(allowed.split()))


class NoServerHere(Case):
    """Commands with no address, which need port 7339 to be closed."""

    def setUp(self) -> None:
        self.machine = Machine()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def client(self, *words: str) -> Program:
        return self.on(self.machine, CLIENT, *words, f"--data-dir={self.folder}")

    def test_the_error_names_the_address_last_played_at(self) -> None:
        self.client("scores").expect("connection refused")
        settings = "format = 1\naddress = games.example:80\n"
        (self.folder / "settings.txt").write_text(settings)
        for words in ["scores"], ["lobby"], ["lobby", "--json"]:
            client = self.client(*words)
            client.expect("such as games.example:80, where you last played")
            self.assertEqual(client.status(), 1)

    def test_scores_says_that_it_has_upgraded_a_store_or_why_it_cannot(self) -> None:
        shutil.copy(TARGET.parent / "tests/fixtures/v1/scores.db", self.folder)
        with (self.folder / "server.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.client("scores").expect("another program is using it")
        self.client("scores").expect("scores were upgraded")
        self.assertNotIn("upgraded", self.client("scores").expect("(?s).*Flor"))


class Homes(Case):
    """Two homes, and a machine that both can reach."""

    def setUp(self) -> None:
        internet = Switch()
        self.flors, self.flors_router = home(internet, "203.0.113.1")
        self.karlas, self.karlas_router = home(internet, "203.0.113.2")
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

    def ssh(self, machine: Machine, *words: str, has_key: bool = True) -> Program:
        key = f"{self.folder}/key" if has_key else "none"
        ssh = [
            "ssh",
            "-F",
            "/dev/null",
            f"-oIdentityFile={key}",
            "-oIdentitiesOnly=yes",
        ]
        ssh += [
            "-oIdentityAgent=none",
            "-oStrictHostKeyChecking=accept-new",
        ]
        ssh += [
            f"-oUserKnownHostsFile={self.folder}/hosts",
            "-oGlobalKnownHostsFile=none",
        ]
        return self.on(machine, *ssh, *words)


class DifferentHomes(Homes):
    """The recipes of docs/friends.md that need no relay."""

    def tunnel(self, gateway_ports: str) -> Program:
        """Flor hosts, and forwards a port of the shared machine to her game."""
        # The account that logs in has to read its key.
        Path(self.folder).chmod(0o755)
        sshd = [
            str(OPENSSH / "sbin/sshd"),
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
        # From 9.8 on, sshd is several programs, and looks for them where they would be installed.
        for part in "Session", "Auth":
            if (program := OPENSSH / f"lib/openssh/sshd-{part.lower()}").exists():
                sshd.append(f"-oSshd{part}Path={program}")
        self.on(self.shared, *sshd).expect("Server listening on 0.0.0.0")
        flor = self.host(self.flors, "--listen", "127.0.0.1", "--room", "otter")
        ssh = self.ssh(self.flors, "-v", *recipe("-R"), "guest@203.0.113.9")
        ssh.expect("remote forward success")
        return flor

    def test_a_shared_server_with_a_room(self) -> None:
        self.on(self.shared, SERVER).expect("Listening")
        flor = self.join(self.flors, "203.0.113.9", "--room", "otter", name="Flor")
        flor.expect(WAITING)
        command = "join --room otter --name Karla"
        karla = self.ssh(self.karlas, "-tp", "7339", "Karla@203.0.113.9", command)
        self.play(flor, karla)

    def test_a_server_behind_a_router_offers_no_private_address(self) -> None:
        self.on(self.flors, SERVER).expect("Listening")
        forward = "iifname wan tcp dport 7339 dnat ip to 192.168.1.5"
        self.flors_router.filter("prerouting", forward, "nat")
        command = "join --room otter --name Karla"
        karla = self.ssh(self.karlas, "-p", "7339", "Karla@203.0.113.1", command)
        karla.expect("ssh -tp 7339 this-server join --room otter")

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

    def test_a_tunnel_outlasts_a_router_that_forgets_idle_connections(self) -> None:
        setting = "/proc/sys/net/netfilter/nf_conntrack_tcp_timeout_established"
        self.flors_router.run("sh", "-c", f"echo 6 >{setting}")
        flor = self.tunnel("clientspecified")
        time.sleep(8)
        self.play(flor, self.join(self.karlas, "203.0.113.9", "--room", "otter"))

    def test_two_tunnels_to_a_machine_that_does_not(self) -> None:
        flor = self.tunnel("no")
        self.assertEqual(
            self.join(self.karlas, "203.0.113.9", "--room", "otter").status(), 1
        )
        ssh = self.ssh(self.karlas, "-v", *recipe("-L"), "guest@203.0.113.9")
        ssh.expect("Entering interactive session")
        self.play(flor, self.join(self.karlas, "--room", "otter"))


class Relayed(Homes):
    """`host --via`, through the real `bore server`. The slow cases run all their friends at once."""

    FRIENDS = "installed", "key", "guest"

    def setUp(self) -> None:
        super().setUp()
        self.start_relay()

    def start_relay(self, *flags: str) -> None:
        # A log that nobody reads would fill its pipe, and stop the relay.
        bore = [BORE, "server", "--bind-addr=203.0.113.9", *flags]
        self.relay = self.on(self.shared, "env", "RUST_LOG=off", *bore)
        while "7835" not in self.shared.run("ss", "--listening", "--tcp", "--numeric"):
            self.assertIsNone(self.relay.process.poll())
            time.sleep(0.05)

    def via(self, *flags: str) -> Program:
        return self.on(
            self.flors, CLIENT, "host", "--name=Flor", "--via=203.0.113.9", *flags
        )

    def invite(self, kind: str, *flags: str) -> tuple[Program, Callable[[], Program]]:
        """Flor, and a way to run the line that she has sent to a friend of this kind."""
        flor = self.via(*flags)
        ssh = flor.expect(r"  ssh (.*)\n").split()
        target = flor.expect(r"  tictactoe join (.*)\n")
        flor.expect(WAITING)
        if kind == "installed":
            return flor, lambda: self.join(self.karlas, target)
        return flor, lambda: self.ssh(
            self.karlas, *ssh, "join --name=Karla", has_key=kind == "key"
        )

    def begin_round(self, flor: Program, karla: Program) -> None:
        flor.type("1\n")
        karla.type("4\n")
        for player in flor, karla:
            player.expect("Karla plays 4")

    def win_round(self, flor: Program, karla: Program) -> None:
        flor.type("2\n3\ny\n")
        karla.type("5\nn\n")
        for player in flor, karla:
            player.expect("\nFinal score: Flor 1, Karla 0, draws 0\n")
            self.assertEqual(player.status(), 0)

    def test_each_kind_of_friend_plays(self) -> None:
        for kind in self.FRIENDS:
            with self.within(30, f"{kind}: playing"):
                with self.within(30, f"{kind}: the line"):
                    flor, come = self.invite(kind)
                karla = come()
                karla.expect("Round 1")
            self.play(flor, karla)

    def test_a_restart_of_the_relay_costs_no_round(self) -> None:
        invited = {kind: self.invite(kind) for kind in self.FRIENDS}
        friends = {kind: come() for kind, (_, come) in invited.items()}
        for kind, (flor, _) in invited.items():
            self.begin_round(flor, friends[kind])
        self.relay.process.kill()
        self.relay.status()
        self.start_relay()
        with self.within(10, "the same lines after a restart"):
            for flor, _ in invited.values():
                flor.expect(r"The relay is back\.")
        for kind, (flor, come) in invited.items():
            if kind != "installed":
                self.assertEqual(friends[kind].status(), 255)
                friends[kind] = come()
            flor.expect("Karla is back")
            self.win_round(flor, friends[kind])

    def test_an_outage_of_the_hosts_link_costs_no_round_and_no_typing(self) -> None:
        invited = {kind: self.invite(kind) for kind in self.FRIENDS}
        matches = {kind: (flor, come()) for kind, (flor, come) in invited.items()}
        for flor, karla in matches.values():
            self.begin_round(flor, karla)
        # The last moves' acknowledgements are delayed, and must not be lost.
        time.sleep(0.5)
        self.flors_router.cut_off()
        # This is lost on its way, so that ssh comes back only at TCP's next retry.
        matches["key"][0].type("hi\n")
        time.sleep(35)
        self.flors_router.reconnect()

        def resume(kind: str) -> None:
            flor, karla = matches[kind]
            with self.within(
                45 if kind == "key" else 15, f"{kind}: back after an outage"
            ):
                said = flor.expect("(?s).*Karla is back")
            # An ssh connection may be back before the port is.
            if "The relay is back." not in said:
                flor.expect(r"The relay is back\.")
            self.win_round(flor, karla)

        with ThreadPoolExecutor() as pool:
            list(pool.map(resume, matches))

    def test_a_host_whose_address_has_changed_gets_a_new_line(self) -> None:
        flor, _ = self.invite("installed", "--grace=1")
        self.flors_router.ip("address delete 203.0.113.1/24 dev wan")
        self.flors_router.ip("address add 203.0.113.3/24 dev wan")
        target = flor.expect(r"(?s)old line no longer works.*tictactoe join (\S+)\n")
        self.play(flor, self.join(self.karlas, target))

    def test_a_relay_with_few_ports_gives_the_same_one_again(self) -> None:
        self.relay.process.kill()
        self.relay.status()
        self.start_relay("--min-port=40000", "--max-port=40100")
        ports = set()
        for _ in range(3):
            flor = self.via(f"--data-dir={self.folder}")
            ports.add(flor.expect(r"ssh -p (\d+) "))
            flor.process.send_signal(signal.SIGINT)
            flor.status()
        self.assertEqual(len(ports), 1)

    def test_a_secret_and_a_full_relay_are_named(self) -> None:
        for flags, step in [
            (["--secret=otter"], "wants a secret"),
            (["--min-port=7835", "--max-port=7835"], "no free port"),
        ]:
            self.relay.process.kill()
            self.relay.status()
            self.start_relay(*flags)
            flor = self.via()
            flor.expect(step)
            self.assertEqual(flor.status(), 1)

    def test_twenty_rounds_through_the_relay_and_over_a_forwarded_port(self) -> None:
        flor, come = self.invite("installed")
        relayed = self.move_time(flor, come())
        forward = "iifname wan tcp dport 7339 dnat ip to 192.168.1.5"
        self.flors_router.filter("prerouting", forward, "nat")
        flor = self.host(self.flors, "--room=otter")
        direct = self.move_time(
            flor, self.join(self.karlas, "203.0.113.1", "--room=otter")
        )
        print(
            f"a move: {relayed:.2f} ms relayed, {direct:.2f} ms direct", file=sys.stderr
        )

    def move_time(self, flor: Program, karla: Program) -> float:
        """The median milliseconds from one of Karla's moves to her seeing it played."""
        times = []
        for number in range(20):
            players = [karla, flor] if number % 2 else [flor, karla]
            for turn, square in enumerate("14253"):
                mover = players[turn % 2]
                mover.expect("choose a square")
                start = time.monotonic()
                mover.type(f"{square}\n")
                mover.expect(f"plays {square}")
                # The last move also waits for the disk.
                if mover is karla and square != "3":
                    times.append(1000 * (time.monotonic() - start))
            for player in players:
                player.expect("Play again")
                player.type("y\n")
        return statistics.median(times)


if __name__ == "__main__":
    # Only .ci/networks gives it a network and a /run of its own.
    if not Path("/run/passwd").exists():
        sys.exit("run .ci/networks instead")
    unittest.main()
