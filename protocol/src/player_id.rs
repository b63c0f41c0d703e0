//! Who a player is. On the wire and in the store, that has the shape of a [`Fingerprint`].

use std::fmt;

use crate::fingerprint::Fingerprint;

/// A guest's id ends in this, unlike any real key's fingerprint.
const GUEST: [u8; 16] = [0; 16];
/// What comes before that in the id of a host's guest.
const AT_HOST: [u8; 8] = [0xFF; 8];

/// What a player is known by. A guest is a player with no key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlayerId {
    Key(Fingerprint),
    /// A guest who has this id on one host whenever they give the same name.
    HostsGuest([u8; 8]),
    /// A guest of whom no score is kept. A tournament's entrants have such an id too.
    PassingGuest([u8; 16]),
}

impl PlayerId {
    /// The id of a guest in the match that they ask for with `token`. It gives nothing of the token away.
    pub fn for_match(token: &[u8; 16]) -> Self {
        Self::PassingGuest(first(Fingerprint::of(token).0))
    }

    /// A guest's id, from a hash of whatever tells them apart.
    pub fn passing_guest(hash: [u8; 32]) -> Self {
        Self::PassingGuest(first(hash))
    }

    /// The id of a host's guest, from a hash of their name.
    pub fn hosts_guest(hash: [u8; 32]) -> Self {
        Self::HostsGuest(first(hash))
    }

    pub const fn is_guest(self) -> bool {
        !matches!(self, Self::Key(_))
    }

    /// Whether the player will have this id in their next match too, so that a score can be kept.
    pub const fn is_lasting(self) -> bool {
        !matches!(self, Self::PassingGuest(_))
    }

    /// The id as it is sent and stored.
    pub fn to_bytes(self) -> [u8; 32] {
        match self {
            Self::Key(key) => key.0,
            Self::HostsGuest(id) => first([&id[..], &AT_HOST, &GUEST].concat()),
            Self::PassingGuest(id) => first([id, GUEST].concat()),
        }
    }
}

impl From<Fingerprint> for PlayerId {
    fn from(id: Fingerprint) -> Self {
        match id.0.strip_suffix(&GUEST) {
            None => Self::Key(id),
            Some(guest) if guest.ends_with(&AT_HOST) => Self::hosts_guest(id.0),
            Some(_) => Self::passing_guest(id.0),
        }
    }
}

impl From<PlayerId> for Fingerprint {
    fn from(id: PlayerId) -> Self {
        Self(id.to_bytes())
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Fingerprint::from(*self).fmt(f)
    }
}

fn first<const N: usize>(bytes: impl AsRef<[u8]>) -> [u8; N] {
    std::array::from_fn(|index| bytes.as_ref()[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_id_has_its_stored_form_and_is_read_back_from_it() {
        for (id, hex) in [
            (PlayerId::Key(Fingerprint([7; 32])), "07".repeat(32)),
            (
                PlayerId::hosts_guest([7; 32]),
                ["07", "ff", "00", "00"].map(|byte| byte.repeat(8)).concat(),
            ),
            (PlayerId::passing_guest([7; 32]), "07".repeat(16) + &"00".repeat(16)),
        ] {
            assert_eq!(id.to_string(), hex);
            assert_eq!(PlayerId::from(Fingerprint::from(id)), id);
        }
    }
}
