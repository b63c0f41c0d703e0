//! What a friend must type to join a host.

mod shell;
#[cfg(test)]
mod tests;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tictactoe_protocol::text::{
    Address, InviteCode, OwnAddress, RelayAddress, RoomCode, is_private,
};

use crate::{
    platform::{Host, RelayState},
    text::sentence,
};
pub(crate) use shell::read_pasted;
use shell::{quoted, quoted_for_server};

/// The commands that lead to one host, or to one room, as things stand.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invitation {
    /// Where the server listens, if it is this player's own and friends can reach it there.
    pub(crate) listening: Option<SocketAddr>,
    /// The ways to the server, the best first.
    ways: Vec<Way>,
    pass: Pass,
    pub has_ssh: bool,
    /// The fingerprint that `ssh` will show the friend, if the server is this player's own.
    ssh_key: Option<String>,
    relay: Option<RelayAddress>,
    /// Why the relay's line does not work just now.
    pub(crate) trouble: Option<String>,
    /// Whether the relay's line is no longer the one that was shown first.
    has_moved: bool,
    /// Whether the server turns away friends from other networks, whatever its address.
    is_for_own_network: bool,
    pub(crate) wording: &'static Wording,
}

/// The words around an invitation's commands. The default is for inviting one friend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Wording {
    pub(crate) with_ssh: &'static str,
    pub(crate) without_ssh: &'static str,
    /// The advice for those on other networks.
    pub(crate) elsewhere: &'static str,
}

impl Default for &Wording {
    fn default() -> Self {
        &Wording {
            with_ssh: "Send your friend one of these. ssh needs nothing installed.",
            without_ssh: "Send your friend this:",
            elsewhere: "For a friend who is elsewhere: tictactoe host --via RELAY",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Way {
    address: Address,
    interface: Option<String>,
    is_relayed: bool,
}

/// What the server asks of a friend.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Pass {
    #[default]
    Nothing,
    Room(RoomCode),
    Code(InviteCode),
}

/// The ways to one of a server's addresses.
pub struct JoinCommands {
    /// The command for a friend who has nothing installed.
    pub ssh: Option<String>,
    pub join: String,
    /// The address's interface and from where it can be reached, as far as those are known.
    pub reach: Option<String>,
}

impl Invitation {
    /// The advice while the relay is lost. A relay that restarts ends every ssh, and only the host
    /// can be told.
    pub(crate) const RETRYING: &str =
        "Trying again. If a friend's ssh has ended, they type `reset`, and then their line.";

    /// Stands for the host of a server that does not know the address by which it was reached.
    pub const UNKNOWN_HOST: &str = "this-server";

    /// The invitation to a server that is `listening` on a machine with the addresses in `own`, the
    /// best first.
    pub fn new(listening: SocketAddr, room: Option<&RoomCode>, own: &[OwnAddress]) -> Self {
        let pass = room.cloned().map_or(Pass::Nothing, Pass::Room);
        Self {
            listening: Some(listening),
            ways: direct_ways(listening, own),
            pass,
            ..Self::default()
        }
    }

    /// The invitation to the player's own server. It is out of date once `host.reach` has changed.
    pub(crate) fn to_host(host: &Host) -> Self {
        let config = &host.config;
        let reach = host.reach.borrow();
        let mut invitation = Self {
            has_ssh: config.ssh,
            ssh_key: host.ssh_key.clone(),
            relay: config.via.clone(),
            has_moved: matches!(reach.relay, Some(RelayState::Moved(_))),
            is_for_own_network: config.is_for_own_network(),
            ..Self::new(host.listening, config.room.as_ref(), &reach.own_addresses)
        };
        if let Some(code) = &host.code {
            invitation.pass = Pass::Code(code.clone());
        }
        if !config.takes_direct_connections() {
            invitation.listening = None;
            invitation.ways.clear();
        }
        match &reach.relay {
            Some(RelayState::Open(address) | RelayState::Moved(address)) => {
                invitation.ways.insert(0, Way { is_relayed: true, ..Way::to(address.clone()) });
            }
            Some(RelayState::Lost(cause)) => {
                invitation.trouble = Some(format!("{} {}", sentence(cause), Self::RETRYING));
            }
            Some(RelayState::Opening | RelayState::Failed(_)) | None => {}
        }
        invitation
    }

    /// The invitation to the server at `address`, or to a room on it.
    pub fn to_server(address: Address, room: Option<RoomCode>) -> Self {
        let pass = room.map_or(Pass::Nothing, Pass::Room);
        Self { ways: vec![Way::to(address)], pass, ..Self::default() }
    }

    /// The commands for each address, ready to paste into a shell. There are none while a relay is
    /// the only way, and is lost.
    pub fn commands(&self) -> Vec<JoinCommands> {
        let commands = |way: &Way| JoinCommands {
            ssh: self.has_ssh.then(|| self.ssh_command(&way.address)),
            join: self.join_command(&way.address),
            reach: self.reach(way),
        };
        self.ways.iter().map(commands).collect()
    }

    /// The one line to send. An installed friend can paste an `ssh` line into the menu too.
    pub(crate) fn best_line(&self) -> Option<String> {
        let JoinCommands { ssh, join, .. } = self.commands().into_iter().next()?;
        Some(ssh.unwrap_or(join))
    }

    pub(crate) const fn heading(&self) -> &'static str {
        if self.has_moved {
            return "The old line no longer works, since the relay gave another port. Send this:";
        }
        if self.has_ssh { self.wording.with_ssh } else { self.wording.without_ssh }
    }

    /// What a host should know about friends on other networks.
    pub(crate) fn footnote(&self) -> Option<String> {
        if let Some(relay) = &self.relay {
            return Some(format!(
                "{} passes the game on, encrypted, and sees both your addresses.",
                relay.host()
            ));
        }
        self.listening.map(|_| self.wording.elsewhere.into())
    }

    pub(crate) fn ssh_key_line(&self) -> Option<String> {
        self.ssh_key.as_ref().map(|key| format!("SSH fingerprint: {key}"))
    }

    /// The help's lines on how a friend with a screen reader comes in.
    pub(crate) fn screen_reader_lines(&self) -> Option<String> {
        let address = &self.ways.first().filter(|_| self.has_ssh)?.address;
        let command = match self.pass {
            Pass::Room(_) => self.ssh_command(address),
            // Without the dashes, ssh would take the flag for its own.
            Pass::Nothing | Pass::Code(_) => {
                let target = self.target(address.host().unwrap_or_default());
                format!("ssh -tp {} {target} --", address.port())
            }
        };
        Some(format!("A friend with a screen reader types:\n  {command} --screen-reader"))
    }

    fn join_command(&self, address: &Address) -> String {
        let target = if address.port() == Address::DEFAULT_PORT {
            self.target(address.host().unwrap_or_default())
        } else {
            self.target(&address.to_string())
        };
        match &self.pass {
            Pass::Room(room) => format!("tictactoe join {target} {}", room_flag(room, quoted)),
            Pass::Nothing | Pass::Code(_) => format!("tictactoe join {target}"),
        }
    }

    fn ssh_command(&self, address: &Address) -> String {
        let target = self.target(address.host().unwrap_or_default());
        let port = address.port();
        let Pass::Room(room) = &self.pass else { return format!("ssh -p {port} {target}") };
        // With a command, ssh asks for a terminal only if told to. The code is quoted twice: for the
        // server, and then for the friend's own shell.
        let flag = room_flag(room, |code| quoted(&quoted_for_server(code)));
        format!("ssh -tp {port} {target} join {flag}")
    }

    fn target(&self, place: &str) -> String {
        match &self.pass {
            Pass::Code(code) => quoted(&format!("{}@{place}", code.as_str())),
            Pass::Nothing | Pass::Room(_) => quoted(place),
        }
    }

    fn reach(&self, way: &Way) -> Option<String> {
        let ip = match way.address.host()? {
            host @ Self::UNKNOWN_HOST => {
                return Some(format!("replace {host} with the address that you used"));
            }
            "localhost" => Ipv4Addr::LOCALHOST.into(),
            host => host.parse::<IpAddr>().ok()?,
        };
        let from = if ip.is_loopback() {
            "this machine only"
        } else if way.is_relayed {
            return None;
        } else if is_private(ip) || self.is_for_own_network {
            "same network only"
        } else {
            "if the firewall allows it"
        };
        Some(match &way.interface {
            Some(interface) => format!("{interface}, {from}"),
            None => from.into(),
        })
    }
}

impl Way {
    const fn to(address: Address) -> Self {
        Self { address, interface: None, is_relayed: false }
    }
}

fn direct_ways(listening: SocketAddr, own: &[OwnAddress]) -> Vec<Way> {
    if !listening.ip().is_unspecified() {
        return vec![Way::to(listening.into())];
    }
    let mut usable = Vec::from_iter(own.iter().filter(|own| match own.ip {
        IpAddr::V4(ip) => !ip.is_loopback(),
        IpAddr::V6(ip) => listening.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local(),
    }));
    let best = usable.first().map(|own| own.ip);
    usable.sort_by_key(|own| (own.ip.is_ipv6(), Some(own.ip) != best, is_private(own.ip)));
    // A machine has many IPv6 addresses, all as good as each other.
    usable
        .dedup_by(|a, b| a.ip.is_ipv6() && b.ip.is_ipv6() && is_private(a.ip) == is_private(b.ip));

    let way = |ip| Way::to(SocketAddr::new(ip, listening.port()).into());
    if usable.is_empty() {
        return vec![way(Ipv4Addr::LOCALHOST.into())];
    }
    usable.iter().map(|own| Way { interface: Some(own.interface.clone()), ..way(own.ip) }).collect()
}

fn room_flag(room: &RoomCode, quote: impl Fn(&str) -> String) -> String {
    // As a word of its own, a code that starts with a dash would be read as a flag.
    let joint = if room.as_str().starts_with('-') { '=' } else { ' ' };
    format!("--room{joint}{}", quote(room.as_str()))
}
