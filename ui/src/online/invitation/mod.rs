//! What a friend must type to join a host.

mod pasted;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tictactoe_protocol::text::{Address, RoomCode};

use crate::platform::{Host, HostOptions};
pub(crate) use pasted::read_pasted;

/// The commands that lead to one host, or to one room.
#[derive(Clone, Debug)]
pub struct Invitation {
    /// Where the server listens, if the server is this player's own.
    pub(crate) listening: Option<SocketAddr>,
    addresses: Vec<Address>,
    room: Option<RoomCode>,
    /// Whether the server takes `ssh`.
    pub has_ssh: bool,
    /// The fingerprint that `ssh` will show the friend, if the server is this player's own.
    ssh_key: Option<String>,
    /// Whether the server turns away friends from other networks, whatever its address.
    is_for_own_network: bool,
}

/// The ways to one of a server's addresses.
pub struct Commands {
    /// For a friend who has nothing installed.
    pub ssh: Option<String>,
    /// For a friend who has tictactoe.
    pub join: String,
    /// From where the address can be reached, if that is known.
    pub reach: Option<&'static str>,
}

impl Invitation {
    /// For a server that is `listening` on a machine with the addresses in `own`, the best first.
    pub fn new(
        listening: SocketAddr,
        room: Option<&RoomCode>,
        own: impl IntoIterator<Item = IpAddr>,
    ) -> Self {
        let mut ips = Vec::new();
        if listening.ip().is_unspecified() {
            ips.extend(own.into_iter().filter(|ip| match ip {
                IpAddr::V4(ip) => !ip.is_loopback(),
                IpAddr::V6(ip) => {
                    listening.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local()
                }
            }));
            let best = ips.first().copied();
            ips.sort_by_key(|&ip| (ip.is_ipv6(), Some(ip) != best, is_private(ip)));
            // A machine has many IPv6 addresses, all as good as each other.
            ips.dedup_by(|a, b| a.is_ipv6() && b.is_ipv6() && is_private(*a) == is_private(*b));
        }
        if ips.is_empty() {
            ips.push(if listening.ip().is_unspecified() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                listening.ip()
            });
        }
        let addresses =
            ips.into_iter().map(|ip| SocketAddr::new(ip, listening.port()).into()).collect();
        Self {
            listening: Some(listening),
            addresses,
            room: room.cloned(),
            has_ssh: false,
            ssh_key: None,
            is_for_own_network: false,
        }
    }

    /// For the player's own server.
    pub(crate) fn to_host(host: &Host, options: &HostOptions) -> Self {
        Self {
            has_ssh: options.ssh,
            ssh_key: host.ssh_key.clone(),
            is_for_own_network: options.is_for_own_network(),
            ..Self::new(host.listening, options.room.as_ref(), host.own_addresses.clone())
        }
    }

    /// For a room on the server that this player has reached at `address`.
    pub(crate) fn to_room(address: Address, room: RoomCode) -> Self {
        Self {
            listening: None,
            addresses: vec![address],
            room: Some(room),
            has_ssh: false,
            ssh_key: None,
            is_for_own_network: false,
        }
    }

    /// The commands for each address, ready to paste into a shell.
    pub fn commands(&self) -> Vec<Commands> {
        let command = |address: &Address| {
            let host = address.host().unwrap_or_default();
            let target = if address.port() == Address::DEFAULT_PORT {
                host.into()
            } else {
                address.to_string()
            };
            let ip = if host == "localhost" {
                Some(Ipv4Addr::LOCALHOST.into())
            } else {
                host.parse().ok()
            };
            let join = format!("tictactoe join {}{}", quoted(&target), self.room_flag(quoted));
            let host = quoted(host);
            let port = address.port();
            let ssh = match &self.room {
                None => format!("ssh -p {port} {host}"),
                // With a command, ssh asks for a terminal only if told to. The code is quoted twice:
                // for the server, and then for the friend's own shell.
                Some(_) => format!(
                    "ssh -tp {port} {host} join{}",
                    self.room_flag(|code| quoted(&quoted_for_server(code)))
                ),
            };
            Commands { ssh: self.has_ssh.then_some(ssh), join, reach: ip.map(|ip| self.reach(ip)) }
        };
        self.addresses.iter().map(command).collect()
    }

    pub(crate) const fn heading(&self) -> &'static str {
        if self.has_ssh {
            "To join you, a friend types one of these. ssh needs nothing installed."
        } else {
            "To join you, a friend types:"
        }
    }

    /// What a host's friends on other networks need.
    pub(crate) const fn elsewhere(&self) -> &'static str {
        if self.is_for_own_network {
            "Friends elsewhere need a shared server, a VPN, or a room and a forwarded port."
        } else {
            "Friends elsewhere need a shared server, a forwarded port or a VPN."
        }
    }

    fn reach(&self, ip: IpAddr) -> &'static str {
        if ip.is_loopback() {
            "this machine only"
        } else if is_private(ip) || self.is_for_own_network {
            "same network only"
        } else {
            "if the firewall allows it"
        }
    }

    pub(crate) fn ssh_key_line(&self) -> Option<String> {
        self.ssh_key.as_ref().map(|key| format!("SSH fingerprint: {key}"))
    }

    fn room_flag(&self, quote: impl Fn(&str) -> String) -> String {
        let Some(room) = &self.room else { return String::new() };
        // As a word of its own, a code that starts with a dash would be read as a flag.
        let joint = if room.as_str().starts_with('-') { '=' } else { ' ' };
        format!(" --room{joint}{}", quote(room.as_str()))
    }
}

const fn is_private(ip: IpAddr) -> bool {
    match ip {
        // 100.64.0.0/10 belongs to carriers' NAT and to mesh VPNs.
        IpAddr::V4(ip) => {
            ip.is_private() || ip.is_link_local() || matches!(ip.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// Quoting fails only on a NUL, which no room code holds.
fn quoted_for_server(word: &str) -> String {
    if word.chars().all(char::is_alphanumeric) {
        word.into()
    } else {
        shlex::try_quote(word).unwrap_or_default().into()
    }
}

/// One word for a shell. Double quotes are preferred, because Windows' cmd knows no others.
fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c)) {
        word.into()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite(listening: &str) -> Vec<String> {
        let own = ["127.0.0.1", "::1", "fe80::1", "fd00::2", "fd00::3", "10.0.0.5", "203.0.113.9"];
        let invitation =
            Invitation::new(listening.parse().unwrap(), None, own.map(|ip| ip.parse().unwrap()));
        invitation
            .commands()
            .iter()
            .map(|Commands { join, reach, .. }| format!("{join} / {}", reach.unwrap()))
            .collect()
    }

    #[test]
    fn every_interface_lists_each_useful_address_with_its_reach() {
        assert_eq!(
            invite("[::]:7339"),
            [
                "tictactoe join 203.0.113.9 / if the firewall allows it",
                "tictactoe join 10.0.0.5 / same network only",
                "tictactoe join fd00::2 / same network only",
            ]
        );
    }

    #[test]
    fn a_host_that_takes_only_its_own_network_offers_no_address_to_the_internet() {
        let own = ["203.0.113.9", "2001:db8::1"].map(|ip| ip.parse().unwrap());
        let mut invitation = Invitation::new("[::]:7339".parse().unwrap(), None, own);
        invitation.is_for_own_network = true;
        let reaches = Vec::from_iter(invitation.commands().iter().map(|commands| commands.reach));
        assert_eq!(reaches, [Some("same network only"); 2]);
        assert!(invitation.elsewhere().contains("a room"));
    }

    #[test]
    fn the_machines_best_address_comes_first() {
        let own = ["192.168.1.5", "172.17.0.1", "203.0.113.9"].map(|ip| ip.parse().unwrap());
        let invitation = Invitation::new("[::]:7339".parse().unwrap(), None, own);
        assert_eq!(invitation.commands()[0].join, "tictactoe join 192.168.1.5");
    }

    #[test]
    fn either_command_can_be_pasted_back_whatever_the_room() {
        for room in [
            "",
            "otter",
            "blue otter",
            "it's on!",
            "-x",
            "a\"b\\c $d `e` #f",
            "#1",
            "~ *",
            "a --room b",
            "李 ü",
        ] {
            for address in ["games.example:7339", "[fd00::2]:80"] {
                let invitation = Invitation {
                    listening: None,
                    ssh_key: None,
                    is_for_own_network: false,
                    addresses: vec![address.parse().unwrap()],
                    room: room.parse().ok(),
                    has_ssh: true,
                };
                let Commands { ssh, join, .. } = invitation.commands().remove(0);
                for command in [ssh.unwrap(), join] {
                    let (pasted_address, pasted_room) = read_pasted(&command);
                    assert_eq!(
                        (pasted_address.parse::<Address>(), &*pasted_room),
                        (address.parse(), room),
                        "{command}"
                    );
                }
            }
        }
        assert_eq!(read_pasted("host --room it's on"), ("host".into(), "it's on".into()));
    }

    #[test]
    fn an_ipv4_listener_offers_no_ipv6_address() {
        assert_eq!(invite("0.0.0.0:7339").len(), 2);
    }

    #[test]
    fn another_port_is_shown_in_a_form_that_shells_accept() {
        assert_eq!(invite("[::1]:80"), [r#"tictactoe join "[::1]:80" / this machine only"#]);
        assert_eq!(quoted("it's $5"), r"'it'\''s $5'");
    }
}
