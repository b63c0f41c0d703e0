use tictactoe_protocol::{
    rules::{BySeat, FirstMove},
    text::{Address, Name, RoomCode},
};
use tictactoe_server::Config;

use crate::{solver::Level, state::Mode};

/// Everything that the flags can say. Each kind reads its own part.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) kind: Kind,
    /// The people at this keyboard.
    pub(crate) names: BySeat<Option<Name>>,
    pub(crate) address: Option<Address>,
    pub(crate) room: Option<RoomCode>,
    pub(crate) host: Config,
    /// For offline play. Online, the server decides.
    pub(crate) first_move: FirstMove,
    pub(crate) level: Level,
    pub(crate) seed: Option<u64>,
    /// How many rows of the leaderboard to show, and whether as JSON.
    pub(crate) top: u32,
    pub(crate) json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Host,
    Join,
    Local,
    Computer,
    Watch,
    Scores,
}

impl Plan {
    pub(crate) fn new(kind: Kind) -> Self {
        let mut host = Config::default();
        // Friends need no clock.
        host.terms.turn_seconds = 0;
        Self {
            kind,
            names: BySeat::default(),
            address: None,
            room: None,
            host,
            first_move: FirstMove::Fixed,
            level: Level::default(),
            seed: None,
            top: 100,
            json: false,
        }
    }

    pub(crate) fn server(&self) -> Address {
        self.address.clone().unwrap_or_default().or_this_machine()
    }
}

impl Kind {
    /// In the order of the menu.
    pub(crate) const ALL: [Self; 6] =
        [Self::Host, Self::Join, Self::Local, Self::Computer, Self::Watch, Self::Scores];

    pub(crate) const fn mode(self) -> Mode {
        match self {
            Self::Host | Self::Join => Mode::Online,
            Self::Local => Mode::OneKeyboard,
            Self::Computer => Mode::Computer,
            Self::Watch | Self::Scores => Mode::Watch,
        }
    }

    pub(crate) const fn title(self) -> &'static str {
        match self {
            Self::Host => "Host a match",
            Self::Join => "Join a match",
            Self::Local => "One keyboard",
            Self::Computer => "Play the computer",
            Self::Watch => "Watch a match",
            Self::Scores => "Leaderboard",
        }
    }

    pub(crate) const fn summary(self) -> &'static str {
        match self {
            Self::Host => "invite a friend to this machine",
            Self::Join => "on a friend's machine or a server",
            Self::Local => "two people take turns here",
            Self::Computer => "easy, medium or perfect",
            Self::Watch => "follow two others as they play",
            Self::Scores => "a server's all-time scores",
        }
    }
}
