//! Whether another match can follow the match that has ended. The final screen watches the server,
//! which may be a host who leaves, and the room, where the friend may be back.

use tictactoe_protocol::text::Name;

use crate::{
    error::Error,
    flow::Launcher,
    online::{LobbyEvent, LobbyLink},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NextMatch {
    Possible,
    FriendWaits(Name),
    ServerGone,
}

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
            is_in_room: launcher.plan.room().is_some(),
        }
    }

    /// Waits for news of the server, and returns whether a friend has just come. Cancelling the
    /// wait loses nothing.
    pub(super) async fn next(&mut self) -> bool {
        let Some(link) = &mut self.link else { return std::future::pending().await };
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
        has_come
    }
}
