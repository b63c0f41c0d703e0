//! What the player wants to do, while parts of it may still be blank.

use tictactoe_protocol::{
    config::Config,
    rules::{BySeat, FirstMove},
    text::{Destination, Name, RoomCode},
    wire::{Announcement, MAX_STANDINGS, Wish},
};

use super::plan::{EntryPlan, LobbyPlan, MatchPlan, Plan, ScoresPlan};
use crate::{online::Row, platform::NearbyGame, play::Mode, solver::Level};

/// The things that a player can do. Each has a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Host,
    Tournament,
    Join,
    Local,
    Computer,
    Watch,
    Scores,
    Lobby,
    Record,
}

/// A half-filled form. Flags fill in some of it, the ui asks for what the activity still needs, and
/// the rest is ignored.
#[derive(Clone, Debug)]
pub struct Draft {
    /// What to do.
    pub activity: Activity,
    /// The player's own name.
    pub name: Option<Name>,
    /// The names at one keyboard.
    pub players: BySeat<Option<Name>>,
    /// The server. The default is this machine.
    pub address: Option<Destination>,
    /// The room on that server.
    pub room: Option<RoomCode>,
    /// Whether a missing room code must be asked for.
    pub needs_room: bool,
    /// What is known of the server before connecting.
    pub venue: Venue,
    /// Whom to play.
    pub wish: Wish,
    /// Whether to play someone else if the seat that is wished for has gone.
    pub takes_anyone: bool,
    /// Whether a join looks at the lobby first, and stays there unless a host has a seat.
    pub may_stay_in_lobby: bool,
    /// The match to watch. The default is the newest.
    pub match_id: Option<u64>,
    /// How a host's server runs.
    pub host: Config,
    /// How well the computer plays.
    pub level: Level,
    /// Makes the computer's choices repeatable.
    pub seed: Option<u64>,
    /// Who opens an offline round.
    pub first_move: FirstMove,
    /// How many rows of the leaderboard to show.
    pub top: u32,
    /// Whether to print JSON.
    pub json: bool,
}

/// Where a player is about to give their name, as far as that changes what the name is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Venue {
    /// Everyone will see the name.
    Tournament,
    /// The name keeps the player's seat and score.
    HostAsGuest {
        /// The host, if they wait for a visitor.
        waiting: Option<Name>,
    },
    /// The name is only shown.
    Other,
}

/// What a player can choose in a lobby.
#[derive(Clone, Debug)]
pub(crate) enum LobbyChoice {
    Row(Row),
    Seek(Wish),
    Open(Activity),
    Rename,
}

impl Activity {
    /// Whether the activity takes place on a server that is given by its address.
    pub(super) const fn takes_address(self) -> bool {
        matches!(self, Self::Join | Self::Watch | Self::Scores | Self::Lobby)
    }

    /// A lobby needs no name until the player chooses to play.
    pub(super) const fn needs_name(self) -> bool {
        matches!(self, Self::Host | Self::Join | Self::Computer)
    }

    /// The kind of match, if the activity is one that needs no server.
    pub(crate) const fn offline_mode(self) -> Option<Mode> {
        match self {
            Self::Local => Some(Mode::OneKeyboard),
            Self::Computer => Some(Mode::Computer),
            _ => None,
        }
    }
}

impl Draft {
    /// A draft with every default of the menu.
    pub fn new(activity: Activity) -> Self {
        Self {
            activity,
            name: None,
            players: BySeat::default(),
            address: None,
            room: None,
            needs_room: false,
            wish: Wish::Anyone,
            takes_anyone: false,
            venue: Venue::Other,
            may_stay_in_lobby: false,
            match_id: None,
            host: match activity {
                Activity::Tournament => Config::for_tournament(),
                _ => Config::for_host(None),
            },
            level: Level::default(),
            seed: None,
            first_move: FirstMove::Fixed,
            top: 100,
            json: false,
        }
    }

    /// Whether the activity prints and ends, and so never takes the full screen when it is a command.
    pub const fn only_prints(&self) -> bool {
        matches!(self.activity, Activity::Scores | Activity::Record) || self.json
    }

    /// A choice in a lobby keeps the player's name and the lobby's server.
    pub(super) fn chosen_in(lobby: &LobbyPlan, choice: LobbyChoice) -> Self {
        let join = Self {
            name: lobby.name.clone(),
            address: Some(lobby.server.clone()),
            ..Self::new(Activity::Join)
        };
        match choice {
            LobbyChoice::Seek(wish) => Self { wish, ..join },
            LobbyChoice::Row(Row::Own(seat)) => {
                Self { name: Some(seat.name), wish: Wish::Seat(seat.id), ..join }
            }
            LobbyChoice::Row(Row::Open(seat, _)) => {
                Self { wish: Wish::Seat(seat.id), takes_anyone: true, ..join }
            }
            LobbyChoice::Row(Row::Live(live)) => {
                Self { activity: Activity::Watch, match_id: Some(live.id), ..join }
            }
            LobbyChoice::Open(Activity::Join) => Self { needs_room: true, ..join },
            LobbyChoice::Open(Activity::Scores) => {
                Self { activity: Activity::Scores, top: MAX_STANDINGS, ..join }
            }
            LobbyChoice::Rename => Self { activity: Activity::Lobby, ..join },
            LobbyChoice::Open(activity) => Self { activity, ..join },
        }
    }

    /// The way to a nearby game. If the game stands in for a `refused` join, that join's name is
    /// kept. Its room code is a secret, and goes only to a game that asks for a code.
    pub(super) fn for_nearby(game: &NearbyGame, refused: Option<&Self>) -> Self {
        let Announcement { is_host, is_full, needs_room, .. } = game.announcement;
        let activity = if is_host && is_full {
            Activity::Watch
        } else if is_host || (refused.is_some() && !is_full) {
            Activity::Join
        } else {
            Activity::Lobby
        };
        Self {
            name: refused.and_then(|join| join.name.clone()),
            address: Some(game.address.clone().into()),
            room: refused.filter(|_| needs_room).and_then(|join| join.room.clone()),
            needs_room,
            ..Self::new(activity)
        }
    }

    /// Takes the default for whatever is still blank.
    pub(super) fn plan(self) -> Plan {
        let name = self.name.clone().unwrap_or_default();
        let server = self.server();
        let room = self.room();
        match self.activity {
            Activity::Host => Plan::Match(MatchPlan::Host { name, options: self.host }),
            Activity::Join if self.may_stay_in_lobby && room.is_none() => {
                Plan::Lobby(self.lobby_plan())
            }
            Activity::Tournament => {
                let name = self.name.or_else(|| "Tournament".parse().ok()).unwrap_or_default();
                Plan::Organise { name, options: self.host }
            }
            Activity::Join => Plan::Match(MatchPlan::Join { name, server, room, wish: self.wish }),
            Activity::Watch => Plan::Match(MatchPlan::Watch { server, room, id: self.match_id }),
            Activity::Local => Plan::Match(MatchPlan::Local {
                names: BySeat(self.players.0.map(Option::unwrap_or_default)),
                first_move: self.first_move,
            }),
            Activity::Computer => Plan::Match(MatchPlan::Computer {
                name,
                level: self.level,
                seed: self.seed,
                first_move: self.first_move,
            }),
            Activity::Scores => Plan::Scores(ScoresPlan {
                server,
                is_default_server: self.address.is_none(),
                top: self.top,
                json: self.json,
            }),
            Activity::Lobby => Plan::Lobby(self.lobby_plan()),
            Activity::Record => Plan::Record { json: self.json },
        }
    }

    pub(super) fn entry_plan(&self) -> EntryPlan {
        let name = self.name.clone().unwrap_or_default();
        EntryPlan { name, server: self.server(), room: self.room() }
    }

    pub(super) fn lobby_plan(&self) -> LobbyPlan {
        LobbyPlan { server: self.server(), name: self.name.clone(), json: self.json }
    }

    /// The code in front of an address is the room, whatever else was given.
    fn room(&self) -> Option<RoomCode> {
        self.server().room().or_else(|| self.room.clone())
    }

    fn server(&self) -> Destination {
        let Destination { address, code } = self.address.clone().unwrap_or_default();
        Destination { address: address.or_this_machine(), code }
    }
}
