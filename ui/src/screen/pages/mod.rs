//! The pages. Each holds its state, its keys and its drawing.

pub(super) mod form;
pub(super) mod lobby;
pub(super) mod menu;
pub(super) mod play;
pub(super) mod record;
pub(super) mod scores;
