//! Where others can reach this machine.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

/// Reserved for documentation, so only the default route leads there.
const FAR_AWAY: (Ipv4Addr, u16) = (Ipv4Addr::new(198, 51, 100, 1), 9);

/// The addresses of the interfaces that are up. That of the default route comes first, because the
/// others may belong to containers or virtual machines.
pub fn own_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let up = interfaces.iter().filter(|interface| interface.is_oper_up() || interface.is_p2p());
    let (mut addresses, best) = (Vec::from_iter(up.map(if_addrs::Interface::ip)), default_route());
    addresses.sort_by_key(|&ip| Some(ip) != best);
    addresses
}

/// Connecting a UDP socket picks a route, and sends nothing.
fn default_route() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(FAR_AWAY).ok()?;
    Some(socket.local_addr().ok()?.ip())
}
