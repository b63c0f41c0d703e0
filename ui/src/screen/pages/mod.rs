//! The pages. Each holds its state, its keys and its drawing.

mod form;
mod lobby;
mod menu;
mod play;
pub(super) mod table;

use super::keys::Binding;
pub(super) use crate::tournament::screen::{Entrant, Projector};
use crate::{error::Error, online::Invitation, play::Notice};
pub(super) use form::Form;
pub(super) use lobby::LobbyPage;
pub(super) use menu::MenuPage;
pub(crate) use play::MatchPage;
pub(super) use table::TablePage;

pub(super) enum Page {
    /// Between two pages. The old page lets go of its connection before the next is opened.
    Blank,
    Menu(Box<MenuPage>),
    Form(Box<Form>),
    Play(Box<MatchPage>),
    Lobby(Box<LobbyPage>),
    Table(Box<TablePage>),
    Projector(Box<Projector>),
    Entrant(Box<Entrant>),
}

/// What has happened to a page without any key being pressed.
pub(crate) enum Change {
    /// The page shows something new.
    Shown,
    /// The page shows something new that is worth the bell.
    Ring,
    Game(Vec<Notice>),
    /// A lobby has sent a list.
    Listed,
    /// The final score has been up for long enough.
    MoveOn,
}

impl Page {
    /// Waits for the page to change by itself. Cancel safe.
    pub(super) async fn next_change(&mut self) -> Result<Change, Error> {
        match self {
            Self::Play(play) => return Ok(play.next().await),
            Self::Entrant(entrant) => return entrant.next().await,
            Self::Projector(projector) => projector.next().await?,
            Self::Menu(menu) => menu.next().await?,
            Self::Lobby(lobby) => return lobby.next().await,
            Self::Table(table) => table.next().await?,
            Self::Blank | Self::Form(_) => std::future::pending().await,
        }
        Ok(Change::Shown)
    }

    /// The match that is on the screen.
    pub(super) fn play(&self) -> Option<&MatchPage> {
        match self {
            Self::Play(play) => Some(play),
            Self::Entrant(entrant) => entrant.play(),
            _ => None,
        }
    }

    pub(super) fn play_mut(&mut self) -> Option<&mut MatchPage> {
        match self {
            Self::Play(play) => Some(play),
            Self::Entrant(entrant) => entrant.play_mut(),
            _ => None,
        }
    }

    /// What others type to come to the page's match or tournament.
    pub(super) fn invitation(&self) -> Option<&Invitation> {
        match self {
            Self::Play(play) => play.invitation.as_ref(),
            Self::Projector(projector) => Some(&projector.invitation),
            _ => None,
        }
    }

    pub(super) fn bindings(&self) -> Vec<Binding> {
        match self {
            Self::Blank => vec![],
            Self::Menu(menu) => menu.bindings(),
            Self::Form(form) => form.bindings(),
            Self::Play(play) => play.bindings(),
            Self::Lobby(lobby) => lobby.bindings(),
            Self::Table(_) => vec![Binding::scroll()],
            Self::Projector(projector) => projector.bindings(),
            Self::Entrant(entrant) => entrant.bindings(),
        }
    }
}

/// An error as a page tells it. No page can hold a key's line whole, so that it could be copied.
pub(super) fn problem(error: Error) -> String {
    match error {
        Error::ChangedKey(changed) => format!(
            "the server at {} has a different key than before. To trust it, try again and answer yes",
            changed.address
        ),
        error => error.to_string(),
    }
}
