//! How far a game's page has come, and what it then waits for besides the game.

use std::future::pending;

use futures_util::future::OptionFuture;
use tictactoe_protocol::text::Name;
use tokio::time::{Instant, sleep_until};

use crate::{
    error::Error,
    flow::Launcher,
    online::{LobbyEvent, LobbyLink},
    play::Game,
    screen::pages::Change,
};

pub(super) enum Scene {
    Connecting,
    /// The server has given the player an open seat, and no opponent has come yet.
    Waiting,
    /// The player still waits, and plays this game against the computer meanwhile.
    Practising(Box<Game>),
    /// The match has begun, but until then the page only says who has come.
    Arrival(Instant),
    Playing,
    Over {
        /// A player in an online match keeps an eye on the server.
        server_watch: Option<ServerWatch>,
        /// A watcher, or someone who came from the lobby, moves on by themselves.
        move_on_at: Option<Instant>,
    },
}

impl Scene {
    /// Waits for news that does not come from the real game. Cancel safe.
    pub(super) async fn next(&mut self) -> Change {
        match self {
            Self::Practising(practice) => Change::Game(practice.next().await),
            Self::Arrival(until) => {
                sleep_until(*until).await;
                *self = Self::Playing;
                Change::Shown
            }
            Self::Over { server_watch, move_on_at } => {
                // Without a server, there is nowhere to move on to.
                if let Some(ServerWatch { next_match: NextMatch::ServerGone, .. }) = server_watch {
                    *move_on_at = None;
                }
                tokio::select! {
                    biased;
                    Some(change) = OptionFuture::from(server_watch.as_mut().map(ServerWatch::next)) => change,
                    Some(()) = OptionFuture::from(move_on_at.map(sleep_until)) => Change::MoveOn,
                    else => pending().await,
                }
            }
            Self::Connecting | Self::Waiting | Self::Playing => pending().await,
        }
    }
}

/// Whether another match can follow the match that has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NextMatch {
    Possible,
    FriendWaits(Name),
    ServerGone,
}

/// Watches the server, which may be a host who leaves, and the room, where the friend may be back.
pub(super) struct ServerWatch {
    pub(super) next_match: NextMatch,
    /// Dropped once the server has nothing more to tell.
    link: Option<LobbyLink>,
    is_in_room: bool,
}

impl ServerWatch {
    pub(super) fn start(launcher: &Launcher) -> Self {
        Self {
            next_match: NextMatch::Possible,
            link: Some(launcher.follow_lobby()),
            is_in_room: launcher.matchup.room().is_some(),
        }
    }

    /// Waits for news of the server. Cancel safe.
    async fn next(&mut self) -> Change {
        let Some(link) = &mut self.link else { return pending().await };
        let next_match = match link.next().await {
            Ok(LobbyEvent::Listing(listing)) if self.is_in_room || listing.status.is_host => {
                match listing.first_waiting() {
                    Some(seat) => NextMatch::FriendWaits(seat.name.clone()),
                    None => NextMatch::Possible,
                }
            }
            Ok(LobbyEvent::Lost) | Err(Error::Connect(..)) => NextMatch::ServerGone,
            // Whoever waits in public on a dedicated server is not waiting for this player.
            Ok(LobbyEvent::Listing(_)) | Err(_) => {
                self.link = None;
                NextMatch::Possible
            }
        };
        let has_come =
            next_match != self.next_match && matches!(next_match, NextMatch::FriendWaits(_));
        self.next_match = next_match;
        if has_come { Change::Ring } else { Change::Shown }
    }
}
