//! Where a relay is, as a person types it.

use std::{fmt, str::FromStr};

use super::Address;

/// `HOST[:PORT]` of a relay that speaks bore's protocol.
///
/// ```
/// # use tictactoe_protocol::text::RelayAddress;
/// let relay: RelayAddress = "relay.example".parse()?;
/// assert_eq!(relay.address().port(), 7835);
/// # Ok::<(), tictactoe_protocol::text::RelayAddressError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelayAddress(Address);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a relay is a machine that runs `bore server`, such as bore.pub or 203.0.113.9:7835")]
pub struct RelayAddressError;

impl RelayAddress {
    const DEFAULT_PORT: u16 = 7835;

    /// Where hosts talk to the relay.
    pub const fn address(&self) -> &Address {
        &self.0
    }

    /// The relay's name, without a port.
    pub fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }
}

impl FromStr for RelayAddress {
    type Err = RelayAddressError;

    fn from_str(text: &str) -> Result<Self, RelayAddressError> {
        let address = Address::parse(text, Self::DEFAULT_PORT).ok();
        address.filter(|address| address.host().is_some()).map(Self).ok_or(RelayAddressError)
    }
}

impl fmt::Display for RelayAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.port() == Self::DEFAULT_PORT { f.write_str(self.host()) } else { self.0.fmt(f) }
    }
}
