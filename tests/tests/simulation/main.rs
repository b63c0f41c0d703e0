//! The real server and real clients in plain mode, TLS included, on a simulated network and clock.
//! It is watched from outside only: through the wire, the store, the log and the players' lines.
//!
//! Each seed picks the time limits, the faults, the restarts, who comes with which client and how
//! they behave, and always plays out the same way. `SEEDS=0..100000` runs more seeds, and `SEEDS=17..18` repeats one.
#![cfg(test)]

mod checks;
mod coverage;
mod network;
mod operator;
mod person;
mod player;
mod tap;
mod transcript;
mod usage;

use std::{env, ops::Range, panic, sync::LazyLock, time::Duration};

use fastrand::Rng;
use futures_util::future::join_all;
use tictactoe_protocol::{
    rules::FirstMove,
    tls::{Acceptor, Connector, Identity},
    wire::Terms,
};
use tictactoe_server::Config;
use tokio::{runtime, time::sleep};

use coverage::Coverage;
use network::Faults;
use operator::Operator;
use person::Person;
use tap::Traffic;
use transcript::Transcript;

/// Made once, because making keys would be most of the work.
static SERVER_KEY: LazyLock<Acceptor> =
    LazyLock::new(|| Acceptor::new(&Identity::generate().unwrap()).unwrap());
static PLAYER_KEYS: LazyLock<[Connector; 5]> =
    LazyLock::new(|| [(); 5].map(|()| Connector::new(&Identity::generate().unwrap()).unwrap()));

fn seeds() -> Range<u64> {
    let seeds = env::var("SEEDS").unwrap_or("0..300".into());
    let (from, to) = seeds.split_once("..").expect("SEEDS=FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

fn run(seed: u64) -> Vec<Transcript> {
    // The clients take their pauses between retries from this thread's generator.
    fastrand::seed(seed);
    let runtime = runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let run = panic::AssertUnwindSafe(|| runtime.unwrap().block_on(simulate(seed)));
    panic::catch_unwind(run)
        .unwrap_or_else(|_| panic!("seed {seed} failed: SEEDS={seed}..{}", seed + 1))
}

async fn simulate(seed: u64) -> Vec<Transcript> {
    let mut rng = Rng::with_seed(seed);
    let faults = if rng.bool() { Faults::Mild } else { Faults::Harsh };
    let terms = Terms {
        turn_seconds: rng.choice([0, 5, 40]).unwrap(),
        grace_seconds: if faults == Faults::Mild { 90 } else { rng.choice([0, 4, 30]).unwrap() },
    };
    let mut config = Config::default();
    config.first_move = if rng.bool() { FirstMove::Fixed } else { FirstMove::Alternate };
    config.terms = terms;
    let (mut operator, traffic) = (Operator::start(config, SERVER_KEY.clone()), Traffic::default());
    let room: Option<_> = rng.bool().then(|| "otter".parse().unwrap());

    let count = rng.choice([2, 2, 3, 5]).unwrap();
    let people = PLAYER_KEYS.iter().take(count).enumerate().map(|(index, key)| {
        let person = Person::new(index, key.clone(), room.clone(), &mut rng);
        person.live(operator.port(), traffic.clone(), faults, terms, rng.fork())
    });
    let people = join_all(people);
    let (transcripts, ()) = tokio::join!(biased; people, operator.meddle(faults, rng.fork()));

    let transcripts: Vec<_> = transcripts.into_iter().flatten().collect();

    sleep(Duration::from_secs(u64::from(terms.grace_seconds) + 120)).await;
    let report = operator.finish().await;
    assert_eq!(runtime::Handle::current().metrics().num_alive_tasks(), 0, "tasks are left behind");
    checks::check(&transcripts, &traffic.take(), &report, faults);
    transcripts
}

#[test]
fn players_and_server_agree_whatever_the_network_does() {
    let mut coverage = Coverage::default();
    for seed in seeds() {
        run(seed).iter().for_each(|transcript| coverage.add(transcript));
    }
    println!("{coverage:#?}");
    if seeds().count() >= 300 {
        coverage.assert_complete();
    }
}

#[test]
fn a_seed_always_plays_out_the_same_way() {
    for seed in 0..10 {
        let lines = || Vec::from_iter(run(seed).into_iter().map(|transcript| transcript.lines));
        assert_eq!(lines(), lines(), "seed {seed}");
    }
}
