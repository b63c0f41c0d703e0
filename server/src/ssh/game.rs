use std::sync::Arc;

use tictactoe_protocol::tls::Fingerprint;
use tokio::sync::mpsc;

use crate::{
    config::Scope, connection::arrival::Arrival, connection::capacity::Capacity,
    connection::refusals::Refusals, store::Store,
};

/// All of the server that SSH players can reach.
pub(crate) struct Game {
    pub(crate) scope: Scope,
    /// The server's TLS key, which a friend with the installed client may want to compare.
    pub(crate) fingerprint: Fingerprint,
    pub(crate) lobby: mpsc::Sender<Box<Arrival>>,
    /// For the names that keys have used.
    pub(crate) store: Store,
    pub(crate) capacity: Capacity,
    pub(crate) refusals: Arc<Refusals>,
}
