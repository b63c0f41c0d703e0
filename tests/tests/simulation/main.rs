//! The real server and real clients in plain mode, on a simulated network and clock.
//! They are watched from outside only: through the wire, the store, the log and the players' lines.
//!
//! Each seed picks the time limits, the faults, the restarts, who comes with which client and how
//! they behave, and always plays out the same way. `SEEDS=0..100000` runs more seeds, and
//! `SEEDS=17..18` repeats one.
#![cfg(test)]

mod checks;
mod coverage;
mod database;
mod disk;
mod history;
mod host;
mod keys;
mod machines;
mod network;
mod operator;
mod person;
mod player;
mod port;
mod profile;
mod report;
mod tap;
mod tournament;
mod transcript;
mod usage;

use std::{
    env,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    thread,
    time::Duration,
};

use fastrand::Rng;
use futures_util::future::join_all;
use tictactoe_protocol::{rules::FirstMove, text::RoomCode, wire::Terms};
use tictactoe_server::Config;
use tokio::runtime;

use coverage::Coverage;
use database::Database;
use network::Faults;
use operator::Operator;
use person::Person;
use port::Security;
use tap::Traffic;
use transcript::Transcript;
use usage::Usage;

/// One seed in this many has TLS. Its handshakes cost more than all the rest of a run.
const TLS_RARITY: u64 = 32;
const MAX_FAILURES: usize = 10;

const USUAL_SEEDS: u64 = 300;
/// A tournament is many matches.
const USUAL_TOURNAMENTS: u64 = 100;

fn seeds(usual: u64) -> Range<u64> {
    let Ok(seeds) = env::var("SEEDS") else { return 0..usual };
    let (from, to) = seeds.split_once("..").expect("SEEDS=FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

fn run<T>(seed: u64, simulation: impl Future<Output = T>) -> thread::Result<T> {
    // The clients take their pauses between retries from this thread's generator.
    fastrand::seed(seed);
    let runtime = runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    panic::catch_unwind(AssertUnwindSafe(|| runtime.unwrap().block_on(simulation)))
}

async fn simulate(seed: u64, database: &Database, usage: &Usage) -> Vec<Transcript> {
    let mut rng = Rng::with_seed(seed);
    let faults = if rng.bool() { Faults::Mild } else { Faults::Harsh };
    let terms = Terms {
        turn_seconds: rng.choice([0, 5, 40]).unwrap(),
        grace_seconds: if faults == Faults::Mild { 90 } else { rng.choice([0, 4, 30]).unwrap() },
    };
    let first_move = if rng.bool() { FirstMove::Fixed } else { FirstMove::Alternate };
    let config = Config { first_move, terms, ..Config::default() };
    let security = if seed.is_multiple_of(TLS_RARITY) { Security::Tls } else { Security::Trust };
    let mut operator = Operator::start(config, security, database).await;
    let traffic = Traffic::default();
    let [otter, heron] = ["otter", "heron"].map(|code| code.parse::<RoomCode>().ok());
    let usual_room = if rng.bool() { otter } else { None };

    let count = rng.choice([2, 2, 3, 5]).unwrap();
    let people = (0..count).map(|index| {
        // Those beyond the first two may be looking for someone else.
        let strays = index >= 2 && rng.u8(..3) == 0;
        let room = if strays { rng.choice([&None, &heron]).unwrap() } else { &usual_room };
        let person = Person::new(index, room.clone(), &mut rng);
        tokio::spawn(person.live(operator.port(), traffic.clone(), faults, terms, rng.fork()))
    });
    let people = join_all(people);
    let (transcripts, ()) = tokio::join!(biased; people, operator.meddle(faults, rng.fork()));
    let transcripts: Vec<_> = transcripts.into_iter().flat_map(Result::unwrap).collect();

    let report = operator.finish(usage).await;
    checks::check(&transcripts, &traffic.take(), &traffic.stalls(), &report, faults);
    transcripts
}

#[test]
fn players_and_server_agree_whatever_the_network_does() {
    let (database, usage, mut coverage) = (Database::new(), Usage::default(), Coverage::default());
    let _listening = usage.listen();
    // A long run goes on past a failure, so that it finds the other rare ones too.
    let failures = seeds(USUAL_SEEDS).filter(|&seed| {
        run(seed, simulate(seed, &database, &usage))
            .map(|transcripts| coverage.add_run(&transcripts))
            .is_err()
    });
    let failed: Vec<_> = failures.take(MAX_FAILURES).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    println!("{coverage:#?}");
    if seeds(USUAL_SEEDS).count() as u64 >= USUAL_SEEDS {
        coverage.assert_complete();
    }
}

#[test]
fn a_tournaments_points_are_those_told_whatever_its_entrants_and_their_links_do() {
    const MUST_OCCUR: [&str; 8] = [
        "Tournament over.",
        "Ready?",
        "is back.",
        "Reconnecting.",
        " left.",
        "removed you",
        "Is that you?",
        "Stay, in case",
    ];
    let database = Database::new();
    let mut counts = [0; MUST_OCCUR.len()];
    let failures = seeds(USUAL_TOURNAMENTS).filter(|&seed| {
        let Ok(outcome) = run(seed, tournament::simulate(seed, &database)) else { return true };
        for (count, text) in counts.iter_mut().zip(MUST_OCCUR) {
            *count += outcome.lines().filter(|line| line.contains(text)).count();
        }
        false
    });
    let failed: Vec<_> = failures.take(MAX_FAILURES).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    let is_enough = seeds(USUAL_TOURNAMENTS).count() as u64 >= USUAL_TOURNAMENTS;
    assert!(!is_enough || !counts.contains(&0), "{MUST_OCCUR:?} came {counts:?} times");
}

/// With `--nocapture`, this prints what it has measured.
#[test]
fn at_a_human_pace_entrants_seldom_meet_twice_running_and_do_not_wait_long() {
    let database = Database::new();
    for entrants in [3, 4, 6, 10] {
        let mut pace = tournament::Pace::default();
        for seed in seeds(5) {
            run(seed, pace.measure(seed, entrants, Duration::ZERO, &database)).unwrap();
        }
        println!("{entrants} entrants: {pace}");
        assert!(pace.share_of_repeats() < 0.02, "{entrants} entrants: {pace}");
        assert!(
            entrants < 6 || pace.median_wait() < Duration::from_secs(15),
            "{entrants} entrants: {pace}"
        );
    }
}

#[test]
fn installed_entrants_play_at_a_round_trip_of_a_second_and_a_half() {
    let mut pace = tournament::Pace::default();
    run(0, pace.measure(0, 2, Duration::from_millis(750), &Database::new())).unwrap();
    assert!(pace.matches() >= 6, "{pace}");
}

#[test]
fn no_round_is_lost_with_a_link_at_a_host_and_visitors_play_only_the_host() {
    let database = Database::new();
    let mut voided = 0;
    for seed in seeds(USUAL_TOURNAMENTS) {
        voided +=
            run(seed, host::simulate(seed, &database)).unwrap_or_else(|_| panic!("seed {seed}"));
    }
    assert!(voided > 0 || env::var("SEEDS").is_ok(), "no link failed in an open round");
}

#[test]
fn a_key_on_two_machines_never_records_more_than_were_played() {
    let databases = [Database::new(), Database::new()];
    for seed in seeds(machines::USUAL_SEEDS) {
        assert!(run(seed, machines::simulate(seed, &databases)).is_ok(), "seed {seed}");
    }
}

#[test]
fn a_seed_always_plays_out_the_same_way() {
    let (database, usage) = (Database::new(), Usage::default());
    let _listening = usage.listen();
    for seed in 0..10 {
        let lines = || {
            Vec::from_iter(
                run(seed, simulate(seed, &database, &usage))
                    .unwrap()
                    .into_iter()
                    .map(|transcript| transcript.lines),
            )
        };
        assert_eq!(lines(), lines(), "seed {seed}");
        let lines = || {
            let outcome = run(seed, tournament::simulate(seed, &database)).unwrap();
            Vec::from_iter(outcome.lines().cloned())
        };
        assert_eq!(lines(), lines(), "the tournament of seed {seed}");
    }
}
