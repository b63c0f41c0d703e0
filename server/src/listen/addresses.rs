//! Where others can reach this machine.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

use if_addrs::Interface;
use tictactoe_protocol::text::OwnAddress;

/// Reserved for documentation, so only the default route leads there.
const FAR_AWAY: (Ipv4Addr, u16) = (Ipv4Addr::new(198, 51, 100, 1), 9);
/// How the names of interfaces for VPNs, containers and virtual machines usually start.
const VIRTUAL: [&str; 13] = [
    "br-",
    "docker",
    "lxc",
    "podman",
    "tailscale",
    "tap",
    "tun",
    "utun",
    "vbox",
    "veth",
    "virbr",
    "vmnet",
    "wg",
];

/// The addresses of the interfaces that are up, the one that a friend is likeliest to reach first.
/// That is the default route's, unless a VPN has taken that route.
pub fn own_addresses() -> Vec<OwnAddress> {
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| interface.is_oper_up() || interface.is_p2p());
    let routed = default_route();
    interfaces.sort_by_key(|interface| (is_virtual(interface), Some(interface.ip()) != routed));
    interfaces.into_iter().map(|own| OwnAddress { ip: own.ip(), interface: own.name }).collect()
}

fn is_virtual(interface: &Interface) -> bool {
    let name = interface.name.to_lowercase();
    interface.is_p2p() || name.contains("vpn") || VIRTUAL.iter().any(|kind| name.starts_with(kind))
}

/// Connecting a UDP socket picks a route, and sends nothing.
fn default_route() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(FAR_AWAY).ok()?;
    Some(socket.local_addr().ok()?.ip())
}
