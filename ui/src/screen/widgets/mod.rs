//! What pages are drawn with. A widget has no state, and knows no page.

pub(super) mod art;
pub(super) mod banner;
pub(super) mod bar;
pub(super) mod board;
pub(super) mod border;
pub(super) mod button;
pub(super) mod canvas;
pub(super) mod card;
mod drawable;
pub(super) mod invitation;
pub(super) mod poster;
pub(super) mod scoreboard;
pub(super) mod wordmark;

/// The page has no room in this window.
pub(super) struct TooSmall;
