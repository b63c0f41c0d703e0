//! The code in a line that invites a friend through a relay, and the place that such a line names.

use std::{fmt, io, net::SocketAddr, str::FromStr};

use ring::digest::{SHA256, digest};

use super::{Address, AddressError, RoomCode};
use crate::fingerprint::Fingerprint;

/// Douglas Crockford's base32, which leaves out the letters that are mistaken for others.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// The characters in each half of a code.
const HALF: usize = 10;

/// A room code that also says which key its host has. The first half is random, and the second is
/// the start of the SHA-256 of the first half and the host's fingerprint.
///
/// ```
/// # use tictactoe_protocol::{text::InviteCode, tls::Fingerprint};
/// let code = InviteCode::random(Fingerprint([1; 32]))?;
/// assert!(code.fits(Fingerprint([1; 32])) && !code.fits(Fingerprint([2; 32])));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InviteCode(RoomCode);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the code before the @ is 20 letters and digits; copy the host's whole line")]
pub struct InviteCodeError;

impl InviteCode {
    /// A new code for the host whose key is `host`.
    pub fn random(host: Fingerprint) -> io::Result<Self> {
        let secret = base32(getrandom::u64().map_err(io::Error::other)?);
        format!("{secret}{}", check(&secret, host)).parse().map_err(io::Error::other)
    }

    /// Whether this code was made for `key`.
    pub fn fits(&self, key: Fingerprint) -> bool {
        let (secret, expected) = self.as_str().split_at(HALF);
        check(secret, key) == expected
    }

    /// The code as the wire carries it.
    pub const fn room(&self) -> &RoomCode {
        &self.0
    }

    /// The code in lower case.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

fn check(secret: &str, key: Fingerprint) -> String {
    let hash = digest(&SHA256, &[secret.as_bytes(), &key.0].concat());
    base32(hash.as_ref().first_chunk().copied().map_or(0, u64::from_be_bytes))
}

/// Half a code, from the highest 50 of these bits.
fn base32(bits: u64) -> String {
    (1..=HALF).map(|place| char::from(ALPHABET[(bits >> (64 - 5 * place)) as usize % 32])).collect()
}

/// A code that was read out may come in upper case, or with letters for the digits 0 and 1.
impl FromStr for InviteCode {
    type Err = InviteCodeError;

    fn from_str(text: &str) -> Result<Self, InviteCodeError> {
        let code = text.trim().to_ascii_lowercase().replace('o', "0").replace(['i', 'l'], "1");
        if code.len() != 2 * HALF || !code.bytes().all(|byte| ALPHABET.contains(&byte)) {
            return Err(InviteCodeError);
        }
        code.parse().map(Self).map_err(|_| InviteCodeError)
    }
}

/// A server as a player names it: `ADDRESS`, or `CODE@ADDRESS`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    pub address: Address,
    /// The code, which names the room and decides which key to trust.
    pub code: Option<InviteCode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DestinationError {
    #[error(transparent)]
    Code(#[from] InviteCodeError),
    #[error(transparent)]
    Address(#[from] AddressError),
}

impl Destination {
    /// The room that the code names.
    pub fn room(&self) -> Option<RoomCode> {
        self.code.as_ref().map(|code| code.room().clone())
    }
}

impl From<Address> for Destination {
    fn from(address: Address) -> Self {
        Self { address, code: None }
    }
}

impl From<SocketAddr> for Destination {
    fn from(address: SocketAddr) -> Self {
        Address::from(address).into()
    }
}

impl FromStr for Destination {
    type Err = DestinationError;

    fn from_str(text: &str) -> Result<Self, DestinationError> {
        Ok(match text.split_once('@') {
            Some((code, address)) => Self { code: Some(code.parse()?), address: address.parse()? },
            None => text.parse::<Address>()?.into(),
        })
    }
}

/// The code is a secret, and is left out.
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: Fingerprint = Fingerprint([7; 32]);
    /// Worked out with Python's hashlib. A code from one release must fit in the next.
    const CODE: &str = "k7mq0xw1fdsgyz82t1f4";

    #[test]
    fn a_code_fits_its_key_only_and_no_longer_once_any_character_is_wrong() {
        let fits = |code: &str, key| code.parse::<InviteCode>().unwrap().fits(key);
        assert!(fits(CODE, KEY) && !fits(CODE, Fingerprint([8; 32])));
        for at in 0..CODE.len() {
            let mut mistyped = String::from(CODE);
            mistyped.replace_range(at..=at, if &CODE[at..=at] == "a" { "b" } else { "a" });
            assert!(!fits(&mistyped, KEY), "{mistyped}");
        }
    }

    #[test]
    fn each_code_is_new() {
        assert_ne!(InviteCode::random(KEY).unwrap(), InviteCode::random(KEY).unwrap());
    }

    #[test]
    fn a_code_may_be_typed_as_it_sounds() {
        let typed = CODE.replace('0', "O").replace('1', "l").to_uppercase();
        assert_eq!(typed.parse::<InviteCode>().unwrap().as_str(), CODE);
    }

    #[test]
    fn a_destination_names_what_is_wrong_with_it_and_never_shows_its_code() {
        let parse = |text: &str| text.parse::<Destination>();
        let whole = parse(&format!(" {CODE}@Relay.example:80 ")).unwrap();
        assert_eq!(whole.to_string(), "relay.example:80");
        assert!(!format!("{whole:?}").contains(CODE));
        for code in ["", "karla", &CODE[1..], &"é".repeat(10)] {
            assert_eq!(parse(&format!("{code}@relay.example")), Err(InviteCodeError.into()));
        }
        assert_eq!(parse(&format!("{CODE}@")), Err(AddressError::Host.into()));
    }
}
