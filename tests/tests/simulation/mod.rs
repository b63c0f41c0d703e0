//! The real server and two real clients, TLS included, on a simulated network and clock.
//!
//! Each seed picks the time limits, the faults, the restarts and how the players behave, and always plays out
//! the same way. `SEEDS=0..100000` runs more seeds, and `SEEDS=17..18` repeats one.

mod checks;
mod network;
mod operator;
mod player;

use std::{env, ops::Range, panic, time::Duration};

use fastrand::Rng;
use tictactoe_protocol::{
    rules::FirstMove,
    tls::{Acceptor, Connector, Fingerprint, Identity},
    wire::{ClientMessage, Terms, Token},
};
use tictactoe_server::Config;
use tokio::{runtime, time::sleep};

use crate::{
    game::Game,
    net::{Dialer, Link, Trust},
    state::{Mode, Session},
};
use network::{Faults, Network};
use operator::Operator;
use player::Record;

/// Made once, because making keys would be most of the work.
struct Keys {
    server: (Acceptor, Fingerprint),
    players: [Connector; 2],
}

impl Keys {
    fn new() -> Self {
        let [server, players @ ..] = [(); 3].map(|()| Identity::generate().unwrap());
        let players = players.map(|player| Connector::new(&player).unwrap());
        Self { server: (Acceptor::new(&server).unwrap(), server.fingerprint()), players }
    }
}

fn seeds() -> Range<u64> {
    let seeds = env::var("SEEDS").unwrap_or("0..300".into());
    let (from, to) = seeds.split_once("..").expect("SEEDS=FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

fn run(seed: u64, keys: &Keys) -> [Record; 2] {
    let runtime = runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let run = panic::AssertUnwindSafe(|| runtime.unwrap().block_on(simulate(seed, keys)));
    panic::catch_unwind(run)
        .unwrap_or_else(|_| panic!("seed {seed} failed: SEEDS={seed}..{}", seed + 1))
}

async fn simulate(seed: u64, keys: &Keys) -> [Record; 2] {
    let mut rng = Rng::with_seed(seed);
    let severity = if rng.bool() { Faults::Mild } else { Faults::Harsh };
    let mut config = Config::default();
    config.first_move = if rng.bool() { FirstMove::Fixed } else { FirstMove::Alternate };
    config.terms = Terms {
        turn_seconds: rng.choice([0, 5, 40]).unwrap(),
        grace_seconds: if severity == Faults::Mild { 90 } else { rng.choice([0, 4, 30]).unwrap() },
    };
    let terms = config.terms;
    let mut operator = Operator::start(config, keys.server.0.clone());
    let room = rng.bool().then(|| "otter".parse().unwrap());

    let [one, two] = [0, 1].map(|index| {
        let network = Network::new(operator.door(), rng.fork());
        let faults = tokio::spawn(network.clone().misbehave(severity, rng.fork()));
        let tls = keys.players[usize::from(index)].clone();
        let dialer =
            Dialer { address: Default::default(), network, tls, trust: Trust::Only(keys.server.1) };
        let join = ClientMessage::Join {
            name: Default::default(),
            room: room.clone(),
            token: Token([index; 16]),
        };
        let link = Link::new(dialer, join, rng.fork());
        let game = Game::start(Session::new(Mode::Online), |line| link.run(line));
        (player::play(game, terms, rng.fork()), faults)
    });
    let (first, second, ()) =
        tokio::join!(biased; one.0, two.0, operator.meddle(severity, rng.fork()));
    let (records, faults) = ([first, second], [one.1.await.unwrap(), two.1.await.unwrap()]);

    sleep(Duration::from_secs(u64::from(terms.grace_seconds) + 120)).await;
    let report = operator.finish().await;
    assert_eq!(runtime::Handle::current().metrics().num_alive_tasks(), 0, "tasks are left behind");
    checks::check(&records, faults, &report, severity);
    records
}

#[test]
fn players_and_server_agree_whatever_the_network_does() {
    let (keys, mut coverage) = (Keys::new(), checks::Coverage::default());
    for seed in seeds() {
        run(seed, &keys).iter().for_each(|record| coverage.add(record));
    }
    println!("{coverage:#?}");
    if seeds().count() >= 300 {
        coverage.assert_complete();
    }
}

#[test]
fn a_seed_always_plays_out_the_same_way() {
    let keys = Keys::new();
    for seed in 0..10 {
        let notices = || run(seed, &keys).map(|record| record.notices);
        assert_eq!(notices(), notices(), "seed {seed}");
    }
}
