//! The pages. Each holds its state, its keys and its drawing.

pub(super) mod form;
pub(super) mod lobby;
pub(super) mod menu;
pub(super) mod play;
pub(super) mod table;

use tokio::time::Instant;

use super::keys::Binding;
use crate::{error::Error, play::Notice};
use form::Form;
use lobby::Lobby;
use menu::Menu;
use play::Play;
use table::TablePage;

pub(super) enum Page {
    /// Between two pages. The old page lets go of its connection before the next is opened.
    Blank,
    Menu(Box<Menu>),
    Form(Box<Form>),
    Play(Box<Play>),
    Lobby(Box<Lobby>),
    Table(Box<TablePage>),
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
    /// Waits for the page to change by itself. Cancelling the wait loses nothing.
    pub(super) async fn next_change(&mut self) -> Result<Change, Error> {
        match self {
            Self::Play(play) => return Ok(play.next().await),
            Self::Menu(menu) => menu.next().await?,
            Self::Lobby(lobby) => return lobby.next().await,
            Self::Table(table) => table.next().await?,
            Self::Blank | Self::Form(_) => std::future::pending().await,
        }
        Ok(Change::Shown)
    }

    /// When a countdown on the page next changes. Without a countdown, only events cause a redraw.
    pub(super) fn next_second(&self, now: Instant) -> Option<Instant> {
        match self {
            Self::Play(play) if !play.session().is_finished() => {
                play.session().clocks().next_second(now)
            }
            Self::Lobby(lobby) => lobby.next_second(now),
            _ => None,
        }
    }

    /// Drops the page's match without leaving it.
    pub(super) fn abandon(&self) {
        if let Self::Play(play) = self {
            play.game.abandon();
        }
    }

    /// The online match that is on the page. Input that was meant for one never acts on another.
    pub(super) fn match_id(&self) -> Option<u64> {
        match self {
            Self::Play(play) => play.match_id(),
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
            Self::Table(table) => table.bindings(),
        }
    }

    /// A page with something to copy, an invitation or an id, leaves the mouse free for selecting text.
    pub(super) fn takes_clicks(&self) -> bool {
        match self {
            Self::Play(play) => play.session().game().is_some(),
            Self::Table(table) => !table.has_ids(),
            _ => true,
        }
    }
}
