//! The parts of a running server that whoever pairs its players works with.

use std::sync::Arc;

use tictactoe_protocol::text::Name;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    Config,
    connection::{Capacity, Refusals},
    match_task::Stalls,
    store::Store,
};

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) capacity: Arc<Capacity>,
    pub(crate) refusals: Arc<Refusals>,
    pub(crate) stalls: Stalls,
    pub(crate) host_state: watch::Sender<HostState>,
    pub(crate) stop: CancellationToken,
}

/// What others may know of a host's match, before they join it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum HostState {
    /// The host, of this name, waits for a visitor.
    Waiting(Name),
    /// Both players are present.
    Full,
    /// Neither of those, or the server is no host.
    #[default]
    Other,
}
