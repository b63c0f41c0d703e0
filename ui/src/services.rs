use std::sync::Arc;

use crate::{memory::Memory, network::Network};

/// What a shell hands the ui, besides its terminal.
#[derive(Clone)]
pub struct Services {
    /// The way to servers.
    pub network: Arc<dyn Network>,
    /// What is remembered between runs.
    pub memory: Arc<dyn Memory>,
}
