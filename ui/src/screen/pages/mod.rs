//! The pages. Each holds its state, its keys and its drawing.

mod form;
mod lobby;
mod menu;
mod play;
pub(crate) mod table;

use crate::{error::Error, online::Handover, play::Notice};
pub(crate) use form::Form;
pub(crate) use lobby::LobbyPage;
pub(crate) use menu::MenuPage;
pub(crate) use play::MatchPage;
pub(crate) use table::TablePage;

/// What has happened to a page without any key being pressed.
pub(crate) enum PageEvent {
    /// The page shows something new.
    Shown,
    /// The page shows something new that is worth the bell.
    Ring,
    Game(Vec<Notice>),
    /// A lobby has sent a list.
    Listed,
    /// The final score has been up for long enough.
    MoveOn,
    Handover(Box<Handover>),
}

/// An error as a page tells it. No page can hold a key's line whole, so that it could be copied.
pub(crate) fn problem(error: Error) -> String {
    match error {
        Error::ChangedKey(changed) => format!(
            "the server at {} has a different key than before. To trust it, try again and answer yes",
            changed.address
        ),
        error => error.to_string(),
    }
}
