//! Where a server is, as a person types it.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    str::FromStr,
};

/// A host name, IPv4 or IPv6 address, and a port. Either part may be left out.
///
/// ```
/// # use tictactoe_protocol::text::Address;
/// let address: Address = "Games.Example".parse()?;
/// assert_eq!((address.host(), address.port()), (Some("games.example"), 7339));
/// # Ok::<(), tictactoe_protocol::text::AddressError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: Option<String>,
    port: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("an address looks like games.example, 192.168.1.5:7339 or [::1]:7339")]
    Host,
    #[error("a port is a number from 0 to 65535")]
    Port,
}

/// One of this machine's addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnAddress {
    /// Without a port, which is the server's to add.
    pub ip: IpAddr,
    /// The name of its interface, such as `wlan0`.
    pub interface: String,
}

impl Address {
    pub const DEFAULT_PORT: u16 = 7339;
    /// The longest name that DNS can carry.
    const MAX_HOST_BYTES: usize = 253;

    /// The host, in one spelling and without brackets, unless it was left out.
    pub fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    /// The same address, with `localhost` for a host that was left out.
    #[must_use]
    pub fn or_this_machine(self) -> Self {
        Self { host: self.host.or_else(|| Some("localhost".into())), ..self }
    }

    pub const fn port(&self) -> u16 {
        self.port
    }

    #[must_use]
    pub fn with_port(&self, port: u16) -> Self {
        Self { host: self.host.clone(), port }
    }

    /// Parses `text`, with `default_port` for a port that is left out.
    pub fn parse(text: &str, default_port: u16) -> Result<Self, AddressError> {
        let text = text.trim();
        let (host, port) = if let Some(bracketed) = text.strip_prefix('[') {
            let (host, rest) = bracketed.split_once(']').ok_or(AddressError::Host)?;
            let port = rest.strip_prefix(':');
            if port.is_none() && !rest.is_empty() {
                return Err(AddressError::Host);
            }
            (Some(ipv6(host)?), port)
        } else if text.matches(':').count() > 1 {
            (Some(ipv6(text)?), None)
        } else if text.contains('/') {
            return Err(AddressError::Host);
        } else if is_number(text) {
            (None, Some(text))
        } else {
            match text.split_once(':') {
                Some(("", port)) => (None, Some(port)),
                Some((host, port)) => (Some(name_or_ipv4(host)?), Some(port)),
                None => (Some(name_or_ipv4(text)?), None),
            }
        };
        let port = match port {
            None => default_port,
            // `parse` alone would accept a plus sign.
            Some(port) if !is_number(port) => return Err(AddressError::Port),
            Some(port) => port.parse().map_err(|_| AddressError::Port)?,
        };
        Ok(Self { host, port })
    }
}

impl Default for Address {
    fn default() -> Self {
        Self { host: None, port: Self::DEFAULT_PORT }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self { host: Some(address.ip().to_string()), port: address.port() }
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        Self::parse(text, Self::DEFAULT_PORT)
    }
}

/// Whether `ip` belongs to a private network, which the internet cannot reach. Loopback does not.
pub const fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => {
            // 100.64.0.0/10 is for carriers' NAT, and mesh VPNs use it too.
            let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
            ip.is_private() || ip.is_link_local() || is_shared
        }
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_label(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
}

/// An IPv6 address, which may name its interface as in `fe80::1%eth0`.
fn ipv6(text: &str) -> Result<String, AddressError> {
    let (ip, zone) = text.split_once('%').map_or((text, None), |(ip, zone)| (ip, Some(zone)));
    let ip: Ipv6Addr = ip.parse().map_err(|_| AddressError::Host)?;
    match zone {
        None => Ok(ip.to_string()),
        Some(zone) if zone.split('.').all(is_label) => Ok(format!("{ip}%{zone}")),
        Some(_) => Err(AddressError::Host),
    }
}

fn name_or_ipv4(text: &str) -> Result<String, AddressError> {
    let labels = || text.strip_suffix('.').unwrap_or(text).split('.');
    // Resolvers read a mistyped `192.168.1` as another machine, 192.168.0.1.
    let valid = if labels().all(is_number) {
        text.parse::<IpAddr>().is_ok()
    } else {
        text.len() <= Address::MAX_HOST_BYTES && labels().all(is_label)
    };
    valid.then(|| text.to_ascii_lowercase()).ok_or(AddressError::Host)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host().unwrap_or_default() {
            host if host.contains(':') => write!(f, "[{host}]:{}", self.port),
            host => write!(f, "{host}:{}", self.port),
        }
    }
}
