//! Where a connection comes from, as far as its address can tell.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr},
};

use if_addrs::IfAddr;
use tictactoe_protocol::text::is_private;
use tokio::task::spawn_blocking;

/// An address that stands for one machine or one home. An IPv6 machine changes its address often,
/// and may have any in its network, so from afar only the first 64 bits count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin(IpAddr);

impl Origin {
    /// The origin of `ip`, without regard to this machine's own networks.
    pub(crate) fn of(ip: IpAddr) -> Self {
        match ip {
            IpAddr::V6(far) if !is_local(ip) => {
                Self(Ipv6Addr::from_bits(far.to_bits() & (u128::MAX << 64)).into())
            }
            _ => Self(ip),
        }
    }

    /// Like [`of`](Self::of), but on this machine's own networks each address is an origin.
    pub(crate) async fn look_up(ip: IpAddr) -> Self {
        if ip.is_ipv6() && Self(ip).is_nearby().await { Self(ip) } else { Self::of(ip) }
    }

    /// Whether the origin is this machine, or on a private network, or on one of this machine's own.
    pub(crate) async fn is_nearby(self) -> bool {
        // Listing the interfaces blocks, which the matches' thread must not.
        is_local(self.0) || spawn_blocking(move || is_on_link(self.0)).await.unwrap_or(false)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn is_local(ip: IpAddr) -> bool {
    ip.is_loopback() || is_private(ip)
}

/// Whether `ip` is in one of this machine's own networks, and so needs no router. This blocks.
pub fn is_on_link(ip: IpAddr) -> bool {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.iter().any(|interface| is_in_network(ip, &interface.addr))
}

fn is_in_network(ip: IpAddr, own: &IfAddr) -> bool {
    // Not by the netmask: on Windows `if_addrs` has to guess that, and leaves it empty if it cannot.
    let (same_bits, prefix) = match (ip, own) {
        (IpAddr::V4(ip), IfAddr::V4(own)) => {
            ((ip.to_bits() ^ own.ip.to_bits()).leading_zeros(), own.prefixlen)
        }
        (IpAddr::V6(ip), IfAddr::V6(own)) => {
            ((ip.to_bits() ^ own.ip.to_bits()).leading_zeros(), own.prefixlen)
        }
        _ => return false,
    };
    // Some tunnels have an empty prefix, which would take in the whole internet.
    prefix > 0 && same_bits >= prefix.into()
}

#[cfg(test)]
mod tests {
    use if_addrs::{Ifv4Addr, Ifv6Addr};

    use super::*;

    fn origin(ip: &str) -> Origin {
        Origin::of(ip.parse().unwrap())
    }

    #[tokio::test]
    async fn private_and_shared_addresses_are_nearby_and_public_ones_are_not() {
        for ip in ["127.0.0.2", "10.1.2.3", "172.31.0.1", "100.127.0.1", "::1", "fd00::2"] {
            assert!(origin(ip).is_nearby().await, "{ip}");
        }
        for ip in ["203.0.113.9", "100.128.0.1", "172.32.0.1", "2001:db8::1"] {
            assert!(!origin(ip).is_nearby().await, "{ip}");
        }
    }

    #[test]
    fn an_own_network_is_as_wide_as_its_prefix_though_its_netmask_is_empty() {
        let has = |own: &str, prefixlen, ip: &str| {
            let own = match own.parse().unwrap() {
                IpAddr::V4(ip) => {
                    IfAddr::V4(Ifv4Addr { ip, netmask: 0.into(), prefixlen, broadcast: None })
                }
                IpAddr::V6(ip) => {
                    IfAddr::V6(Ifv6Addr { ip, netmask: 0.into(), prefixlen, broadcast: None })
                }
            };
            is_in_network(ip.parse().unwrap(), &own)
        };
        assert!(has("203.0.113.1", 25, "203.0.113.127"));
        assert!(!has("203.0.113.1", 25, "203.0.113.128"));
        assert!(has("2001:db8::1", 64, "2001:db8::ffff:0:0:2"));
        assert!(!has("2001:db8::1", 64, "2001:db8:0:1::1"));
        assert!(!has("203.0.113.1", 0, "203.0.113.2"));
    }

    #[test]
    fn an_ipv6_network_elsewhere_is_one_origin_and_a_nearby_one_has_many() {
        assert_eq!(origin("2001:db8:0:1::5"), origin("2001:db8:0:1:ffff::6"));
        assert_ne!(origin("2001:db8:0:1::5"), origin("2001:db8:0:2::5"));
        assert_ne!(origin("fd00::5"), origin("fd00::6"));
    }
}
