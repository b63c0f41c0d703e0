//! The things that a player can do, each with its own data. A name is `None` until it has been
//! recalled or asked for.

use tictactoe_protocol::{
    config::Config,
    rules::{BySeat, FirstMove},
    text::{Destination, Name, RoomCode},
    tls::Fingerprint,
    wire::{Announcement, Wish},
};

use super::lobby::LobbyVisit;
use crate::{
    online::Dialer,
    platform::{NearbyGame, Services},
    play::Mode,
    solver::Level,
};

#[derive(Clone, Debug)]
pub enum Activity {
    Play(Matchup),
    /// Run a tournament, which is announced nearby under `name`.
    Organise {
        name: Option<Name>,
        config: Box<Config>,
    },
    Lobby(LobbyVisit),
    Scores(ScoresQuery),
    Record {
        json: bool,
    },
}

/// Who plays a match, and where.
#[derive(Clone, Debug)]
pub enum Matchup {
    Host {
        name: Option<Name>,
        config: Box<Config>,
    },
    Join(Join),
    /// The match with this `id`, or else the newest.
    Watch {
        server: Target,
        id: Option<u64>,
    },
    Local {
        names: BySeat<Option<Name>>,
        first_move: FirstMove,
    },
    Computer {
        name: Option<Name>,
        level: Level,
        seed: Option<u64>,
        first_move: FirstMove,
    },
}

/// A match on someone else's server.
#[derive(Clone, Debug, Default)]
pub struct Join {
    pub name: Option<Name>,
    pub server: Target,
    pub pick: Pick,
}

/// How a join finds its opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Wish(Wish),
    /// This open seat, or any other if it has gone.
    SeatOrAnyone(u64),
    /// The player chooses in the lobby, unless the server is a host with a seat for them.
    InLobby,
}

/// A server, and a room on it, as the player has named them.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// The server's address. The default is this machine.
    pub address: Option<Destination>,
    pub room: Option<RoomCode>,
    /// Whether a missing room code must be asked for.
    pub needs_room: bool,
}

/// The first `top` rows of a server's leaderboard.
#[derive(Clone, Debug)]
pub struct ScoresQuery {
    pub(crate) server: Target,
    pub(crate) top: u32,
    pub(crate) json: bool,
}

impl Activity {
    /// Whether the activity prints and ends, and so never takes the full screen when it is a command.
    pub const fn only_prints(&self) -> bool {
        matches!(
            self,
            Self::Scores(_) | Self::Record { .. } | Self::Lobby(LobbyVisit { json: true, .. })
        )
    }

    pub fn is_offline(&self) -> bool {
        self.offline_mode().is_some()
    }

    pub(crate) fn offline_mode(&self) -> Option<Mode> {
        let Self::Play(matchup) = self else { return None };
        Some(matchup.mode()).filter(|mode| mode.is_offline())
    }

    /// The server on which the activity takes place, unless that is the player's own.
    pub const fn server_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Play(Matchup::Join(Join { server, .. }) | Matchup::Watch { server, .. })
            | Self::Lobby(LobbyVisit { server, .. })
            | Self::Scores(ScoresQuery { server, .. }) => Some(server),
            _ => None,
        }
    }

    /// The player's own name, if the activity has a use for it.
    pub(super) const fn name_mut(&mut self) -> Option<&mut Option<Name>> {
        match self {
            Self::Play(
                Matchup::Host { name, .. }
                | Matchup::Join(Join { name, .. })
                | Matchup::Computer { name, .. },
            )
            | Self::Lobby(LobbyVisit { name, .. }) => Some(name),
            _ => None,
        }
    }

    pub(super) fn set_name(&mut self, new: Option<Name>) {
        if let Some(name) = self.name_mut() {
            *name = new;
        }
    }

    /// The lobby that the activity begins in, if any.
    pub(super) fn lobby(&self) -> Option<LobbyVisit> {
        match self {
            Self::Lobby(lobby) => Some(lobby.clone()),
            Self::Play(Matchup::Join(Join { name, server, pick: Pick::InLobby }))
                if server.room().is_none() =>
            {
                Some(LobbyVisit { name: name.clone(), server: server.clone(), json: false })
            }
            _ => None,
        }
    }

    /// The way to a nearby game. If the game stands in for a `refused` join, that join's name is
    /// kept. Its room code is a secret, and goes only to a game that asks for a code.
    pub(super) fn for_nearby(game: &NearbyGame, refused: Option<&Join>) -> Self {
        let Announcement { is_host, is_full, needs_room, .. } = game.announcement;
        let name = refused.and_then(|join| join.name.clone());
        let server = Target {
            address: Some(game.address.clone().into()),
            room: refused.filter(|_| needs_room).and_then(|join| join.server.room.clone()),
            needs_room,
        };
        if is_host && is_full {
            Self::Play(Matchup::Watch { server, id: None })
        } else if is_host || (refused.is_some() && !is_full) {
            Join { name, server, pick: Pick::default() }.into()
        } else {
            Self::Lobby(LobbyVisit { name, server, json: false })
        }
    }
}

impl From<Join> for Activity {
    fn from(join: Join) -> Self {
        Self::Play(Matchup::Join(join))
    }
}

impl Matchup {
    pub(super) fn local() -> Self {
        Self::Local { names: BySeat::default(), first_move: FirstMove::Fixed }
    }

    pub(super) fn computer(name: Option<Name>) -> Self {
        Self::Computer { name, level: Level::default(), seed: None, first_move: FirstMove::Fixed }
    }

    pub(crate) const fn mode(&self) -> Mode {
        match self {
            Self::Host { .. } | Self::Join(_) => Mode::Online,
            Self::Watch { .. } => Mode::Watch,
            Self::Local { .. } => Mode::OneKeyboard,
            Self::Computer { .. } => Mode::Computer,
        }
    }

    /// The server that the match is on, unless it is the player's own.
    pub(crate) const fn server(&self) -> Option<&Target> {
        match self {
            Self::Join(Join { server, .. }) | Self::Watch { server, .. } => Some(server),
            _ => None,
        }
    }

    pub(crate) fn room(&self) -> Option<RoomCode> {
        match self {
            Self::Host { config, .. } => config.room.clone(),
            _ => self.server()?.room(),
        }
    }

    /// Changes to the match after this one: against someone other than the `last_opponent`, or the
    /// next to watch.
    pub(crate) fn move_on(&mut self, last_opponent: Option<Fingerprint>) {
        match self {
            Self::Join(Join { server, pick, .. }) => {
                let avoided = last_opponent.filter(|_| server.room().is_none());
                *pick = Pick::Wish(avoided.map_or(Wish::Anyone, Wish::Avoid));
            }
            Self::Watch { id, .. } => *id = None,
            _ => {}
        }
    }
}

impl Pick {
    pub(super) const fn wish(self) -> Wish {
        match self {
            Self::Wish(wish) => wish,
            Self::SeatOrAnyone(id) => Wish::Seat(id),
            Self::InLobby => Wish::Anyone,
        }
    }
}

impl Default for Pick {
    fn default() -> Self {
        Self::Wish(Wish::Anyone)
    }
}

impl Target {
    pub(crate) fn destination(&self) -> Destination {
        let Destination { address, code } = self.address.clone().unwrap_or_default();
        Destination { address: address.or_this_machine(), code }
    }

    /// The room: the code in front of the address, or else the one that was given apart.
    pub(crate) fn room(&self) -> Option<RoomCode> {
        self.destination().room().or_else(|| self.room.clone())
    }

    pub(crate) fn dialer(&self, services: &Services) -> Dialer {
        Dialer::new(services.clone(), self.destination())
    }
}
