//! What the player wants to do, with all its options.

use tictactoe_protocol::{
    rules::{BySeat, FirstMove, Seat},
    text::{Address, Name, RoomCode},
    tls::Fingerprint,
    wire::{Terms, Wish},
};

use crate::{
    online::Row,
    play::{Level, Mode},
};

/// What to do. A missing name is asked for, and a missing address means this machine.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the variants and fields are the commands and flags")]
pub enum Plan {
    Host {
        name: Option<Name>,
        options: HostOptions,
    },
    Join {
        name: Option<Name>,
        address: Option<Address>,
        room: Option<RoomCode>,
        wish: Wish,
        /// Whether the room's code is still to be asked for.
        asks_room: bool,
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
    Watch {
        address: Option<Address>,
        room: Option<RoomCode>,
        id: Option<u64>,
    },
    Scores {
        address: Option<Address>,
        top: u32,
        json: bool,
    },
    Lobby {
        name: Option<Name>,
        address: Option<Address>,
        json: bool,
    },
    Record {
        json: bool,
    },
    /// Turns the remembered screen reader mode on or off.
    ScreenReader,
}

/// How a host's server runs.
#[derive(Clone, Debug)]
pub struct HostOptions {
    /// The only room that it has. Without one, its match is public.
    pub room: Option<RoomCode>,
    /// Where it listens, if the player has said. The default is every interface.
    pub listen: Option<Address>,
    /// Who opens each round.
    pub first_move: FirstMove,
    /// The turn clock and the grace time.
    pub terms: Terms,
    /// Whether the friend may come with `ssh`.
    pub ssh: bool,
}

impl HostOptions {
    /// Whether the server turns away friends from beyond this machine's networks. With no room
    /// code to ask for, it would otherwise seat the first comer from anywhere.
    pub const fn is_for_own_network(&self) -> bool {
        self.room.is_none() && self.listen.is_none()
    }
}

impl Default for HostOptions {
    fn default() -> Self {
        // Friends need no clock.
        let terms = Terms { turn_seconds: 0, grace_seconds: 60 };
        Self { room: None, listen: None, first_move: FirstMove::Alternate, terms, ssh: true }
    }
}

/// An entry of the menu: a [`Plan`] without its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Host,
    Join,
    Local,
    Computer,
    Watch,
    Scores,
    Lobby,
    Record,
    ScreenReader,
}

impl Plan {
    /// The plan that the menu starts from.
    pub(crate) fn new(kind: Kind) -> Self {
        let (name, address, room, first_move) = (None, None, None, FirstMove::Fixed);
        match kind {
            Kind::Host => Self::Host { name, options: HostOptions::default() },
            Kind::Join => Self::Join { name, address, room, wish: Wish::Anyone, asks_room: false },
            Kind::Lobby => Self::Lobby { name, address, json: false },
            Kind::Local => Self::Local { names: BySeat::default(), first_move },
            Kind::Computer => {
                Self::Computer { name, level: Level::default(), seed: None, first_move }
            }
            Kind::Record => Self::Record { json: false },
            Kind::ScreenReader => Self::ScreenReader,
            Kind::Watch => Self::Watch { address, room, id: None },
            Kind::Scores => Self::Scores { address, top: 100, json: false },
        }
    }

    pub(crate) const fn kind(&self) -> Kind {
        match self {
            Self::Host { .. } => Kind::Host,
            Self::Join { .. } => Kind::Join,
            Self::Local { .. } => Kind::Local,
            Self::Computer { .. } => Kind::Computer,
            Self::Watch { .. } => Kind::Watch,
            Self::Scores { .. } => Kind::Scores,
            Self::Lobby { .. } => Kind::Lobby,
            Self::Record { .. } => Kind::Record,
            Self::ScreenReader => Kind::ScreenReader,
        }
    }

    /// What a player in this plan's lobby does by choosing `kind`: it keeps their name and their server.
    pub(crate) fn for_lobby_choice(&self, kind: Kind) -> Self {
        let mut plan = Self::new(kind);
        if let Some(name) = plan.own_name_mut() {
            *name = self.own_name().cloned();
        }
        if let Some(address) = plan.address_mut() {
            *address = self.server();
        }
        if let Self::Join { asks_room, .. } = &mut plan {
            *asks_room = true;
        }
        plan
    }

    /// The same, for choosing a row of the list.
    pub(crate) fn for_lobby_row(&self, row: &Row) -> Self {
        let (address, room, wish) = (self.server(), None, Wish::Seat(row.id()));
        match row {
            Row::Own(seat) => {
                Self::Join { name: Some(seat.name.clone()), address, room, wish, asks_room: false }
            }
            Row::Open(..) => {
                Self::Join { name: self.own_name().cloned(), address, room, wish, asks_room: false }
            }
            Row::Live(_) => Self::Watch { address, room, id: Some(row.id()) },
        }
    }

    /// The same, for choosing to wait or to play anyone.
    pub(crate) fn for_lobby_wish(&self, wish: Wish) -> Self {
        Self::Join {
            name: self.own_name().cloned(),
            address: self.server(),
            room: None,
            wish,
            asks_room: false,
        }
    }

    /// Changes it to what follows a match: another opponent than the `last`, or the next match to watch.
    pub(crate) fn move_on(&mut self, last: Option<Fingerprint>) {
        match self {
            Self::Join { wish, room: None, .. } => *wish = last.map_or(Wish::Anyone, Wish::Avoid),
            Self::Join { wish, .. } => *wish = Wish::Anyone,
            Self::Watch { id, .. } => *id = None,
            _ => {}
        }
    }

    /// The server to connect to, unless the plan is to host or to play offline.
    pub(crate) fn server(&self) -> Option<Address> {
        match self {
            Self::Join { address, .. }
            | Self::Watch { address, .. }
            | Self::Scores { address, .. }
            | Self::Lobby { address, .. } => {
                Some(address.clone().unwrap_or_default().or_this_machine())
            }
            _ => None,
        }
    }

    /// The address of the server to connect to, if the plan has one.
    pub const fn address_mut(&mut self) -> Option<&mut Option<Address>> {
        match self {
            Self::Join { address, .. }
            | Self::Watch { address, .. }
            | Self::Scores { address, .. }
            | Self::Lobby { address, .. } => Some(address),
            _ => None,
        }
    }

    pub(crate) const fn own_name(&self) -> Option<&Name> {
        match self {
            Self::Host { name, .. }
            | Self::Join { name, .. }
            | Self::Computer { name, .. }
            | Self::Lobby { name, .. } => name.as_ref(),
            _ => None,
        }
    }

    pub(crate) const fn room(&self) -> Option<&RoomCode> {
        match self {
            Self::Host { options: HostOptions { room, .. }, .. }
            | Self::Join { room, .. }
            | Self::Watch { room, .. } => room.as_ref(),
            _ => None,
        }
    }

    /// The player's name, if the plan needs one. The lobby does not, until they choose to play.
    pub(super) const fn own_name_mut(&mut self) -> Option<&mut Option<Name>> {
        match self {
            Self::Host { name, .. } | Self::Join { name, .. } | Self::Computer { name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The seats at one keyboard that have no name yet.
    pub(super) fn unnamed_seats(&self) -> Vec<Seat> {
        let Self::Local { names, .. } = self else { return vec![] };
        Seat::ALL.into_iter().filter(|&seat| names[seat].is_none()).collect()
    }
}

impl Kind {
    /// In the order of the menu.
    pub(crate) const ALL: [Self; 9] = [
        Self::Host,
        Self::Join,
        Self::Local,
        Self::Computer,
        Self::Watch,
        Self::Scores,
        Self::Lobby,
        Self::Record,
        Self::ScreenReader,
    ];

    pub(crate) const fn mode(self) -> Mode {
        match self {
            Self::Host | Self::Join => Mode::Online,
            Self::Local => Mode::OneKeyboard,
            Self::Computer => Mode::Computer,
            Self::Watch | Self::Scores | Self::Lobby | Self::Record | Self::ScreenReader => {
                Mode::Watch
            }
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
            Self::Lobby => "Lobby",
            Self::Record => "Your record",
            Self::ScreenReader => "Screen reader",
        }
    }

    pub(crate) const fn summary(self) -> &'static str {
        match self {
            Self::Host => "invite a friend to this machine",
            Self::Join => "on a friend's machine or a server",
            Self::Local => "two people take turns here",
            Self::Computer => "easy, medium, hard or perfect",
            Self::Record => "your score against each opponent",
            Self::ScreenReader => "turn words-only mode on or off",
            Self::Watch => "follow two others as they play",
            Self::Scores => "a server's all-time scores",
            Self::Lobby => "who waits and plays on a server",
        }
    }
}
