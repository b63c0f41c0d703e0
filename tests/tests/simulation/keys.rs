//! Everyone's keys. They are made once, because making them would be most of a run's work.

use std::sync::LazyLock;

use tictactoe_protocol::tls::{Acceptor, Connector, Fingerprint, Identity};

pub(crate) static SERVER: LazyLock<Acceptor> =
    LazyLock::new(|| Acceptor::new(&Identity::generate().unwrap()).unwrap());

/// Sorted, since the store orders players by key and a seed must not depend on which were made.
pub(crate) static PLAYERS: LazyLock<[Key; 10]> = LazyLock::new(|| {
    let mut identities = [(); 10].map(|()| Identity::generate().unwrap());
    identities.sort_by_key(Identity::fingerprint);
    identities.map(|own| Key { id: own.fingerprint(), tls: Connector::new(&own).unwrap() })
});

pub(crate) struct Key {
    pub(crate) id: Fingerprint,
    pub(crate) tls: Connector,
}

/// The number of the player with this id.
pub(crate) fn player(id: [u8; 32]) -> usize {
    PLAYERS.iter().position(|key| key.id.0 == id).unwrap()
}
