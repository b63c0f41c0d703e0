//! Shorthand for the unit tests. Moves are written as digits.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use clap::Parser;
use futures_util::future::BoxFuture;
use tictactoe_protocol::{
    config::Config,
    files::FileError,
    rules::{Board, BySeat, FirstMove, Match, Seat, Square},
    text::{Address, Name, OwnAddress},
    tls::Fingerprint,
    wire::{LiveMatch, MatchInfo, OpenSeat, Standing, Status, Terms},
};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::Instant,
};

use crate::{
    Activity, Error, Host, KeyCheck, Matchup, Memory, NearbyGame, Network, Reach, RelayState,
    Secured, Services, Settings,
    command::CommonCommand,
    online::{Leaderboard, Listing, Row},
};

/// Flor's memory, and a network on which no server ever answers.
pub(crate) fn services() -> Services {
    let services = services_without_name();
    services.memory.remember(Settings { name: "Flor".parse().ok(), address: None }).unwrap();
    services
}

pub(crate) fn services_without_name() -> Services {
    let fake = Arc::new(Fake(Mutex::default()));
    Services { network: fake.clone(), memory: fake }
}

/// The activity of a command line, such as `join games.example`.
pub(crate) fn command(line: &str) -> Activity {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Cli {
        #[command(subcommand)]
        command: CommonCommand,
    }
    match line.split(' ').next() {
        Some("host") => {
            Activity::Play(Matchup::Host { name: None, config: Config::for_host(None).into() })
        }
        Some("tournament") => {
            Activity::Organise { name: None, config: Config::for_tournament().into() }
        }
        _ => Cli::parse_from(line.split(' ')).command.activity().unwrap(),
    }
}

pub(crate) const CODE: &str = "k7mq2xw9fd3hn8vbc5rt";

/// A host at 203.0.113.9. Its room code has been guessed at ten times.
pub(crate) fn host(options: Config, relay: Option<RelayState>) -> Host {
    Host {
        listening: ([0; 4], 7339).into(),
        address: Address::default(),
        code: options.via.as_ref().and(CODE.parse().ok()),
        reach: watch::channel(Reach { own_addresses: own_addresses(&["203.0.113.9"]), relay }).1,
        key: Fingerprint([0x11; 32]),
        ssh_key: None,
        wrong_codes: watch::channel(10).1,
        controls: Some(tictactoe_protocol::tournament::Controls {
            orders: mpsc::channel(1).0,
            overview: watch::channel(Default::default()).1,
        }),
        stop: oneshot::channel().0,
        task: tokio::spawn(async { Ok(()) }),
        config: Config { owner: Some(Fingerprint([0x22; 32])), ..options },
    }
}

/// These addresses, on `eth0`, `eth1` and so on.
pub(crate) fn own_addresses(ips: &[&str]) -> Vec<OwnAddress> {
    let own = |(number, ip): (usize, &&str)| OwnAddress {
        ip: ip.parse().unwrap(),
        interface: format!("eth{number}"),
    };
    ips.iter().enumerate().map(own).collect()
}

struct Fake(Mutex<Settings>);

impl Network for Fake {
    fn name_seed(&self) -> Result<u32, Error> {
        Ok(0)
    }

    fn host(&self, _: Name, options: Config) -> BoxFuture<'_, Result<Host, Error>> {
        let relay = options.via.as_ref().map(|relay| relay.address().with_port(41234));
        Box::pin(std::future::ready(Ok(host(options, relay.map(RelayState::Open)))))
    }

    fn nearby(&self) -> Option<watch::Receiver<Vec<NearbyGame>>> {
        Some(watch::channel(vec![]).1)
    }

    fn player_id(&self) -> Result<Fingerprint, Error> {
        Ok(Fingerprint([0x22; 32]))
    }

    fn connect(
        &self,
        _: &Address,
        _: Duration,
        _: KeyCheck,
    ) -> BoxFuture<'_, Result<Secured, Error>> {
        Box::pin(std::future::pending())
    }
}

impl Memory for Fake {
    fn settings(&self) -> Result<Settings, FileError> {
        Ok(self.0.lock().unwrap().clone())
    }

    fn remember(&self, new: Settings) -> Result<(), FileError> {
        let mut settings = self.0.lock().unwrap();
        settings.name = new.name.or(settings.name.take());
        Ok(())
    }

    fn login_name(&self) -> Option<Name> {
        "flor.smith".parse().ok()
    }
}

pub(crate) fn square(digit: char) -> Square {
    (digit as u8 - b'0').try_into().unwrap()
}

/// A match after these moves. A space is a rematch.
pub(crate) fn game(moves: &str) -> Match {
    let mut game = Match::new(FirstMove::Alternate);
    for step in moves.chars() {
        match step {
            ' ' => Seat::ALL.into_iter().for_each(|seat| game.rematch(seat).unwrap()),
            digit => game.play(game.to_move().unwrap(), square(digit)).unwrap(),
        }
    }
    game
}

pub(crate) fn board(moves: &str) -> Board {
    game(moves).board()
}

/// A match as player 1 is told of it.
pub(crate) fn info(names: [&str; 2]) -> MatchInfo {
    let names = BySeat(names.map(|name| name.parse().unwrap()));
    MatchInfo { id: 1, names, seat: Some(Seat::One), terms: TERMS, rivalry: None }
}

pub(crate) const TERMS: Terms = Terms { turn_seconds: 120, grace_seconds: 60 };

/// These players in this order. The second is the one who asks.
pub(crate) fn leaderboard(names: &[&str]) -> Leaderboard {
    let row = |(rank, name): (u64, &&str)| Standing {
        rank,
        id: Fingerprint([(0x11 * rank) as u8; 32]),
        name: name.parse().unwrap(),
        wins: 100 - rank,
        draws: rank,
        losses: 3 * (rank - 1),
    };
    Leaderboard { rows: (1..).zip(names).map(row).collect(), own: Fingerprint([0x22; 32]) }
}

/// A lobby with these rows: a name waits, and two names with a space between them play.
pub(crate) fn listing(rows: &[(u64, &str)]) -> Listing {
    let row = |&(id, names): &(u64, &str)| match names.split_once(' ') {
        Some(names) => {
            let names = BySeat(<[&str; 2]>::from(names).map(|name| name.parse().unwrap()));
            Row::Live(LiveMatch { id, names, score: game("14253 ").score() })
        }
        None => {
            let wins = id.is_multiple_of(2).then_some(id);
            Row::Open(
                OpenSeat { id, name: names.parse().unwrap(), wins, seconds: 12 },
                Instant::now(),
            )
        }
    };
    Listing {
        status: Status { players: 7, is_host: false, has_ssh: true },
        rows: rows.iter().map(row).collect(),
        top: leaderboard(&["Karla", "Flor", "Ana"]).rows,
    }
}
