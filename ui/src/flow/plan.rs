//! What the player is about to do, with nothing left to ask.

use tictactoe_protocol::{
    config::Config,
    rules::{BySeat, FirstMove},
    text::{Destination, Name, RoomCode},
    tls::Fingerprint,
    wire::{Opening, Token, Wish},
};

use crate::{
    error::Error,
    online::{Dialer, Entry, Leaderboard, LobbyLink, Table, fetch_scores},
    platform::Services,
    play::Mode,
    solver::Level,
};

#[derive(Clone, Debug)]
pub(crate) enum Plan {
    Match(MatchPlan),
    Organise { name: Name, options: Config },
    Enter(EntryPlan),
    Lobby(LobbyPlan),
    Scores(ScoresPlan),
    Record { json: bool },
}

#[derive(Clone, Debug)]
pub(crate) enum MatchPlan {
    Host {
        name: Name,
        options: Config,
    },
    Join {
        name: Name,
        server: Destination,
        room: Option<RoomCode>,
        wish: Wish,
    },
    Watch {
        server: Destination,
        room: Option<RoomCode>,
        id: Option<u64>,
    },
    /// One match of a tournament.
    Paired {
        server: Destination,
        table: Table,
    },
    Local {
        names: BySeat<Name>,
        first_move: FirstMove,
    },
    Computer {
        name: Name,
        level: Level,
        seed: Option<u64>,
        first_move: FirstMove,
    },
}

/// What a `join` becomes when its server turns out to run a tournament.
#[derive(Clone, Debug)]
pub(crate) struct EntryPlan {
    pub(super) name: Name,
    pub(super) server: Destination,
    pub(super) room: Option<RoomCode>,
}

#[derive(Clone, Debug)]
pub(crate) struct LobbyPlan {
    pub(crate) server: Destination,
    /// The name for the matches that are chosen there, if a flag gave one.
    pub(super) name: Option<Name>,
    pub(crate) json: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ScoresPlan {
    pub(crate) server: Destination,
    /// With no address given, the player's own hosted matches stand in if no server is running.
    pub(super) is_default_server: bool,
    pub(crate) top: u32,
    pub(crate) json: bool,
}

impl MatchPlan {
    pub(crate) const fn mode(&self) -> Mode {
        match self {
            Self::Host { .. } | Self::Join { .. } | Self::Paired { .. } => Mode::Online,
            Self::Watch { .. } => Mode::Watch,
            Self::Local { .. } => Mode::OneKeyboard,
            Self::Computer { .. } => Mode::Computer,
        }
    }

    pub(crate) const fn room(&self) -> Option<&RoomCode> {
        match self {
            Self::Host { options, .. } => options.room.as_ref(),
            Self::Join { room, .. } | Self::Watch { room, .. } => room.as_ref(),
            Self::Paired { .. } | Self::Local { .. } | Self::Computer { .. } => None,
        }
    }

    /// Plans the match after this one: against someone other than the `last_opponent`, or the next to watch.
    pub(crate) fn move_on(&mut self, last_opponent: Option<Fingerprint>) {
        match self {
            Self::Join { wish, room: None, .. } => {
                *wish = last_opponent.map_or(Wish::Anyone, Wish::Avoid);
            }
            Self::Join { wish, .. } => *wish = Wish::Anyone,
            Self::Watch { id, .. } => *id = None,
            Self::Host { .. }
            | Self::Paired { .. }
            | Self::Local { .. }
            | Self::Computer { .. } => {}
        }
    }
}

impl EntryPlan {
    pub(crate) fn enter(&self, services: &Services) -> Result<Entry, Error> {
        let Self { name, server, room } = self.clone();
        let token = Token::random().map_err(Error::System)?;
        let seek = Opening::Seek { name: name.clone(), room, token, wish: Wish::Anyone };
        Ok(Entry::start(Dialer::new(services.clone(), server), seek, name, token))
    }

    pub(crate) fn match_at(&self, table: Table) -> MatchPlan {
        MatchPlan::Paired { server: self.server.clone(), table }
    }
}

impl LobbyPlan {
    pub(crate) fn dialer(&self, services: &Services) -> Dialer {
        Dialer::new(services.clone(), self.server.clone())
    }

    /// The name under which the player would play, if they have one yet.
    pub(crate) fn own_name(&self, services: &Services) -> Option<Name> {
        self.name.clone().or_else(|| services.memory.settings().ok()?.name)
    }

    pub(crate) fn follow(&self, services: &Services) -> LobbyLink {
        let mut dialer = self.dialer(services);
        dialer.is_onlooker = !self.json;
        LobbyLink::start(dialer, self.server.room())
    }
}

impl ScoresPlan {
    pub(crate) async fn fetch(self, services: Services) -> Result<Leaderboard, Error> {
        let network = &services.network;
        let dialer = Dialer::new(services.clone(), self.server);
        let mut was_upgraded = false;
        let rows = match fetch_scores(dialer, self.top).await {
            Err(error @ Error::Connect(..)) if self.is_default_server => {
                was_upgraded = network.upgrade_hosted_scores()?;
                network.hosted_scores(self.top)?.ok_or(error)?
            }
            rows => rows?,
        };
        Ok(Leaderboard { own: network.player_id()?, rows, was_upgraded })
    }
}
