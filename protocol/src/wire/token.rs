use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// Claims a seat, together with the key of the player who took it.
///
/// The client picks it, so the server recognises a Join that is repeated after its answer was
/// lost, and never pairs a player with their own dead connection.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Token(pub [u8; 16]);

impl Token {
    /// A token from the system's random source.
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        Ok(Self(bytes))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
