//! What a friend must type to join a host.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tictactoe_protocol::text::{Address, RoomCode};

/// The commands that lead to one host, or to one room.
#[derive(Clone, Debug)]
pub struct Invitation {
    /// Where the server listens, if it is this player's own.
    pub(crate) listening: Option<SocketAddr>,
    addresses: Vec<Address>,
    room: Option<RoomCode>,
}

impl Invitation {
    pub(crate) const ELSEWHERE: &str =
        "Friends elsewhere need a shared server, a forwarded port or a VPN.";

    /// For a server that is `listening` on a machine with the addresses in `own`.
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
            ips.sort_by_key(|&ip| (ip.is_ipv6(), reach(ip)));
            // A machine has many IPv6 addresses, all as good as each other.
            ips.dedup_by(|a, b| a.is_ipv6() && b.is_ipv6() && reach(*a) == reach(*b));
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
        Self { listening: Some(listening), addresses, room: room.cloned() }
    }

    /// For a room on the server that this player has reached at `address`.
    pub(crate) fn to_room(address: Address, room: RoomCode) -> Self {
        Self { listening: None, addresses: vec![address], room: Some(room) }
    }

    /// Each command, and how far its address reaches if that is known.
    pub(crate) fn commands(&self) -> Vec<(String, Option<&'static str>)> {
        let room = self.room.as_ref().map_or(String::new(), |room| {
            // As a word of its own, a code that starts with a dash would be read as a flag.
            let joint = if room.as_str().starts_with('-') { '=' } else { ' ' };
            format!(" --room{joint}{}", quoted(room.as_str()))
        });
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
            (format!("tictactoe join {}{room}", quoted(&target)), ip.map(reach))
        };
        self.addresses.iter().map(command).collect()
    }
}

fn reach(ip: IpAddr) -> &'static str {
    let private = match ip {
        // 100.64.0.0/10 belongs to carriers' NAT and to mesh VPNs.
        IpAddr::V4(ip) => {
            ip.is_private() || ip.is_link_local() || matches!(ip.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    match (ip.is_loopback(), private) {
        (true, _) => "this machine only",
        (_, true) => "same network only",
        _ => "if the firewall allows it",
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
            .map(|(command, reach)| format!("{command} / {}", reach.unwrap()))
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
    fn an_ipv4_listener_offers_no_ipv6_address() {
        assert_eq!(invite("0.0.0.0:7339").len(), 2);
    }

    #[test]
    fn another_port_is_shown_in_a_form_that_shells_accept() {
        assert_eq!(invite("[::1]:80"), [r#"tictactoe join "[::1]:80" / this machine only"#]);
        assert_eq!(quoted("it's $5"), r"'it'\''s $5'");
    }
}
