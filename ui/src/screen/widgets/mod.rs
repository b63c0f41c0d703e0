//! What pages are drawn with, beyond ratatui's widgets. These have no state, and know no page.

pub(super) mod banner;
pub(super) mod bar;
pub(super) mod board;
pub(super) mod card;
pub(super) mod controls;
pub(super) mod large;
mod mark;
pub(super) mod scoreboard;

/// The page has no room in this window.
pub(super) struct TooSmall;
