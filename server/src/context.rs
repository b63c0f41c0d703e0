//! The parts of a running server that whoever pairs its players works with.

use std::sync::Arc;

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
    pub(crate) stop: CancellationToken,
}
