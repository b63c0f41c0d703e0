"""Machines, switches and routers, each a network namespace."""

import itertools
import subprocess
import time

from programs import PATIENCE

NUMBERS = itertools.count()


class Machine:
    """It has no cable until it is plugged in, and lasts as long as .ci/networks does."""

    def __init__(self) -> None:
        self.name = f"machine{next(NUMBERS)}"
        subprocess.check_call(["ip", "netns", "add", self.name])
        self.ip("link set lo up")
        # A new IPv6 address can then be used at once.
        self.run("sh", "-c", "echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad")

    def command(self, *words: str) -> list[str]:
        return ["ip", "netns", "exec", self.name, *words]

    def run(self, *words: str) -> str:
        return subprocess.check_output(self.command(*words), text=True)

    def ip(self, words: str) -> None:
        self.run("ip", *words.split())

    def is_up(self, device: str) -> bool:
        return "state UP" in self.run("ip", "link", "show", device)

    def filter(self, hook: str, rule: str, kind: str = "filter") -> None:
        chain = f"chain {hook} {{ type {kind} hook {hook} priority 0; {rule}; }}"
        self.run("nft", f"table inet test {{ {chain}; }}")

    def cut_off(self) -> None:
        """Drops all that this router would pass on, and tells nobody."""
        self.run(
            "nft",
            "table inet outage { chain forward { type filter hook forward priority 0; drop; }; }",
        )

    def reconnect(self) -> None:
        self.run("nft", "delete table inet outage")


class Switch(Machine):
    def __init__(self) -> None:
        super().__init__()
        self.ip("link add name switch up type bridge mcast_snooping 0")

    def plug(
        self, machine: Machine, address: str | None, device: str = "wlan0"
    ) -> Machine:
        port = f"port{next(NUMBERS)}"
        self.ip(f"link add {port} type veth peer name {device} netns {machine.name}")
        self.ip(f"link set {port} master switch up")
        if address:
            machine.ip(f"address add {address}/24 dev {device}")
        machine.ip(f"link set {device} up")
        # The kernel takes up to a second to see a new link's carrier.
        deadline = time.monotonic() + PATIENCE
        while not (self.is_up(port) and machine.is_up(device)):
            assert time.monotonic() < deadline, f"{device} does not come up"
            time.sleep(0.05)
        return machine


def home(internet: Switch, public: str) -> tuple[Machine, Machine]:
    """A computer at 192.168.1.5, and the router that hides it behind a public address."""
    network = Switch()
    router = internet.plug(network.plug(Machine(), "192.168.1.1"), public, "wan")
    router.run("sh", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward")
    router.filter("postrouting", "oifname wan masquerade", "nat")
    computer = network.plug(Machine(), "192.168.1.5")
    computer.ip("route add default via 192.168.1.1")
    return computer, router
