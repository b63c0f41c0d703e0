//! A visit to a server's lobby: its keys, and what each choice there leads to.

use tictactoe_protocol::{
    text::Name,
    wire::{MAX_STANDINGS, Wish},
};

use super::activity::{Activity, Join, Matchup, Pick, ScoresQuery, Target};
use crate::{
    online::{LobbyLink, Row},
    platform::Services,
};

#[derive(Clone, Debug, Default)]
pub struct LobbyVisit {
    pub server: Target,
    /// The name for the matches that are chosen there, if it is not the remembered one.
    pub name: Option<Name>,
    pub json: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum LobbyChoice {
    Row(Row),
    Key(LobbyKey),
}

/// What a lobby offers besides its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LobbyKey {
    Play,
    Wait,
    Room,
    Computer,
    Scores,
    Rename,
    Local,
}

impl LobbyKey {
    /// Each key with its letter, its word, and what it does.
    pub(crate) const ALL: [(Self, char, &str, &str); 7] = [
        (Self::Play, 'p', "play", "play anyone"),
        (Self::Wait, 'w', "wait", "wait until you are picked"),
        (Self::Room, 'r', "room", "meet a friend in a room"),
        (Self::Computer, 'c', "computer", "play the computer"),
        (Self::Scores, 's', "scores", "the whole leaderboard"),
        (Self::Rename, 'n', "name", "change your name"),
        (Self::Local, 'o', "one keyboard", "two at one keyboard"),
    ];
}

impl LobbyVisit {
    pub(crate) fn follow(&self, services: &Services) -> LobbyLink {
        let mut dialer = self.server.dialer(services);
        dialer.is_onlooker = !self.json;
        LobbyLink::start(dialer, self.server.room())
    }

    /// The name under which the player would play, if they have one yet.
    pub(crate) fn own_name(&self, services: &Services) -> Option<Name> {
        self.name.clone().or_else(|| services.memory.settings().ok()?.name)
    }

    /// What `choice` leads to, under the player's name and on the lobby's server.
    pub(super) fn activity(&self, choice: LobbyChoice) -> Activity {
        let Self { name, server, .. } = self.clone();
        let join = |pick| Join { name: name.clone(), server: server.clone(), pick };
        match choice {
            LobbyChoice::Row(Row::Own(seat)) => {
                Join { name: Some(seat.name), ..join(Pick::Wish(Wish::Seat(seat.id))) }.into()
            }
            LobbyChoice::Row(Row::Open(seat, _)) => join(Pick::SeatOrAnyone(seat.id)).into(),
            LobbyChoice::Row(Row::Live(live)) => {
                Activity::Play(Matchup::Watch { server, id: Some(live.id) })
            }
            LobbyChoice::Key(LobbyKey::Play) => join(Pick::Wish(Wish::Anyone)).into(),
            LobbyChoice::Key(LobbyKey::Wait) => join(Pick::Wish(Wish::Wait)).into(),
            LobbyChoice::Key(LobbyKey::Room) => {
                let server = Target { needs_room: true, ..server };
                Join { name, server, pick: Pick::default() }.into()
            }
            LobbyChoice::Key(LobbyKey::Computer) => Activity::Play(Matchup::computer(name)),
            LobbyChoice::Key(LobbyKey::Local) => Activity::Play(Matchup::local()),
            LobbyChoice::Key(LobbyKey::Scores) => {
                Activity::Scores(ScoresQuery { server, top: MAX_STANDINGS, json: false })
            }
            LobbyChoice::Key(LobbyKey::Rename) => Activity::Lobby(self.clone()),
        }
    }
}
