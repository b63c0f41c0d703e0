//! The page that is on the screen.

use crate::{
    error::Error,
    online::Invitation,
    screen::{
        keys::Binding,
        pages::{Form, LobbyPage, MatchPage, MenuPage, PageEvent, TablePage},
    },
    tournament::screen::{entrant::EntrantPage, projector::Projector},
};

pub(super) enum Page {
    /// Between two pages. The old page lets go of its connection before the next is opened.
    Blank,
    Menu(Box<MenuPage>),
    Form(Box<Form>),
    Play(Box<MatchPage>),
    Lobby(Box<LobbyPage>),
    Table(Box<TablePage>),
    Projector(Box<Projector>),
    Entrant(Box<EntrantPage>),
}

impl Page {
    /// Waits for the page to change by itself. Cancel safe.
    pub(super) async fn next_change(&mut self) -> Result<PageEvent, Error> {
        match self {
            Self::Play(play) => return Ok(play.next().await),
            Self::Entrant(entrant) => return entrant.next().await,
            Self::Projector(projector) => projector.next().await?,
            Self::Menu(menu) => menu.next().await?,
            Self::Lobby(lobby) => return lobby.next().await,
            Self::Table(table) => table.next().await?,
            Self::Blank | Self::Form(_) => std::future::pending().await,
        }
        Ok(PageEvent::Shown)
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
            Self::Projector(projector) => Some(&projector.organiser.invitation),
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
