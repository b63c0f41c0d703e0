//! Whether another match can follow the one that has ended: the final screen keeps an eye on the
//! server, which may be a host who leaves, and on the room, where the friend may be back.

use tictactoe_protocol::text::Name;

use crate::{
    error::Error,
    flow::Launcher,
    online::{LobbyEvent, LobbyLink},
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Outlook {
    #[default]
    Possible,
    FriendWaits(Name),
    ServerGone,
}

pub(crate) struct Sequel {
    pub(crate) outlook: Outlook,
    link: Option<LobbyLink>,
    is_in_room: bool,
}

impl Sequel {
    pub(crate) fn start(launcher: &Launcher) -> Self {
        let is_in_room = launcher.plan.room().is_some();
        Self { outlook: Outlook::Possible, link: Some(launcher.follow_lobby()), is_in_room }
    }

    /// Waits for news of the server, and returns whether a friend has just come. Cancelling the
    /// wait loses nothing.
    pub(crate) async fn next(&mut self) -> bool {
        let Some(link) = &mut self.link else { return std::future::pending().await };
        let outlook = match link.next().await {
            Ok(LobbyEvent::Listing(listing)) if self.is_in_room || listing.status.is_host => {
                listing
                    .first_waiting()
                    .map_or(Outlook::Possible, |seat| Outlook::FriendWaits(seat.name.clone()))
            }
            Ok(LobbyEvent::Lost) | Err(Error::Connect(..)) => Outlook::ServerGone,
            // A dedicated server's public seats are always there, and an old server cannot tell.
            Ok(LobbyEvent::Listing(_)) | Err(_) => {
                self.link = None;
                Outlook::Possible
            }
        };
        let has_come = outlook != self.outlook && matches!(outlook, Outlook::FriendWaits(_));
        self.outlook = outlook;
        has_come
    }
}
