//! How far a game's page has come, and what it then waits for besides the game.

use std::future::pending;

use futures_util::future::OptionFuture;
use tictactoe_protocol::text::Name;
use tokio::time::{Instant, sleep_until};

use crate::{
    flow::Launcher,
    online::{LobbyEvent, LobbyLink},
    play::Game,
    screen::pages::PageEvent,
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
        friend: Option<FriendWatch>,
        /// When a watcher, or someone who came from the lobby, moves on by themselves.
        move_on_at: Option<Instant>,
    },
}

impl Scene {
    /// Waits for news that does not come from the real game. Cancel safe.
    pub(super) async fn next(&mut self) -> PageEvent {
        match self {
            Self::Practising(practice) => PageEvent::Game(practice.next().await),
            Self::Arrival(until) => {
                sleep_until(*until).await;
                *self = Self::Playing;
                PageEvent::Shown
            }
            Self::Over { friend, move_on_at } => {
                tokio::select! {
                    biased;
                    Some(change) = OptionFuture::from(friend.as_mut().map(FriendWatch::next)) => change,
                    Some(()) = OptionFuture::from(move_on_at.map(sleep_until)) => PageEvent::MoveOn,
                    else => pending().await,
                }
            }
            Self::Connecting | Self::Waiting | Self::Playing => pending().await,
        }
    }
}

/// Follows the lobby after a match at a host or in a room, where a friend may come for another.
pub(super) struct FriendWatch {
    pub(super) waiting: Option<Name>,
    link: Option<LobbyLink>,
    is_in_room: bool,
}

impl FriendWatch {
    pub(super) fn start(launcher: &Launcher) -> Self {
        Self {
            waiting: None,
            link: Some(launcher.follow_lobby()),
            is_in_room: launcher.matchup.room().is_some(),
        }
    }

    /// Waits for the lobby to change. Cancel safe.
    async fn next(&mut self) -> PageEvent {
        let Some(link) = &mut self.link else { return pending().await };
        let waiting = match link.next().await {
            Ok(LobbyEvent::Listing(listing)) if self.is_in_room || listing.status.is_host => {
                listing.first_waiting().map(|seat| seat.name.clone())
            }
            // Whoever waits in public on a dedicated server is not waiting for this player.
            Ok(LobbyEvent::Listing(_)) => {
                self.link = None;
                None
            }
            Ok(LobbyEvent::Lost) | Err(_) => None,
        };
        let has_come = waiting.is_some() && waiting != self.waiting;
        self.waiting = waiting;
        if has_come { PageEvent::Ring } else { PageEvent::Shown }
    }
}
