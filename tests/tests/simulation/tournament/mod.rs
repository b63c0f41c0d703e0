//! A tournament, whose entrants drop out, return, wander off and are removed, and which ends by its
//! clock, by its organiser or by a stop.

mod checks;
mod entrant;

use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use tictactoe_protocol::wire::{Pairing, Stage, Terms};
use tictactoe_server::Config;
use tictactoe_ui::{Desk, Order, Overview};
use tokio::{
    runtime::Handle,
    time::{Instant, sleep, timeout},
};

use crate::{
    database::Database,
    network::{Faults, millis},
    operator::Operator,
    port::Security,
    tap::Traffic,
};
use entrant::Visit;

const LENGTH: Duration = Duration::from_secs(60);
const TERMS: Terms = Terms { turn_seconds: 20, grace_seconds: 15 };
/// Longer than the slowest match.
const LAST_MATCH_TIME: Duration = Duration::from_secs(600);
/// By then every client has given up on a server that has gone.
const GIVING_UP_TIME: Duration = Duration::from_secs(200);

/// All that was seen of one tournament.
pub(crate) struct Outcome {
    visits: Vec<Visit>,
    /// Each overview that the organiser was shown.
    overviews: Vec<(Instant, Overview)>,
    removed: Option<String>,
}

impl Outcome {
    /// All that the entrants were shown, errors included.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &String> {
        self.visits.iter().flat_map(|visit| visit.lines.iter().chain([&visit.error]))
    }
}

pub(crate) async fn simulate(seed: u64, database: &Database) -> Outcome {
    let mut rng = Rng::with_seed(seed);
    let faults = rng.choice([None, Some(Faults::Mild), Some(Faults::Harsh)]).unwrap();
    let config = Config { terms: TERMS, tournament: Some(LENGTH), ..Config::default() };
    let mut operator = Operator::start(config, Security::Trust, database).await;
    let desk = operator.desk.borrow().clone().unwrap();
    let traffic = Traffic::default();
    let entrants = (0..rng.usize(2..=5)).map(|player| {
        tokio::spawn(entrant::live(player, operator.port(), traffic.clone(), faults, rng.fork()))
    });
    let entrants = join_all(entrants);
    let projector = tokio::spawn(record(desk.clone()));

    let removed = organise(desk, &mut rng).await;
    operator.stop().await;
    let visits = timeout(GIVING_UP_TIME, entrants).await.expect("an entrant's client hangs");
    let visits = visits.into_iter().flat_map(Result::unwrap).collect();
    let outcome = Outcome { visits, overviews: projector.await.unwrap(), removed };
    sleep(GIVING_UP_TIME).await;
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "tasks are left behind");
    assert!(database.records().is_empty(), "a tournament has reached the leaderboard");
    checks::check(&outcome, &traffic.take(), faults.is_none());
    outcome
}

async fn record(mut desk: Desk) -> Vec<(Instant, Overview)> {
    let mut overviews = Vec::new();
    while desk.overview.changed().await.is_ok() {
        overviews.push((Instant::now(), desk.overview.borrow_and_update().clone()));
    }
    overviews
}

/// Returns when it is time to stop the server, with the name of whoever was removed.
async fn organise(mut desk: Desk, rng: &mut Rng) -> Option<String> {
    for _ in 0..10 {
        sleep(millis(rng, 3_000)).await;
        desk.orders.send(Order::Start).await.unwrap();
    }
    let mut removed = None;
    let listed = rng.choice(desk.overview.borrow().entrants.clone());
    if let Some(pest) = listed.filter(|_| rng.u8(..4) == 0) {
        desk.orders.send(Order::Remove(pest.id)).await.unwrap();
        removed = Some(pest.placing.name.to_string());
    }
    sleep(millis(rng, 30_000)).await;
    let has_started = desk.overview.borrow().stage != Stage::Gathering;
    match rng.u8(..5) {
        0 => return removed,
        1 => desk.orders.send(Order::End).await.unwrap(),
        _ if !has_started => return removed,
        // The end comes between a pairing and its match, which chance alone would seldom hit.
        2 => {
            let _ = timeout(LENGTH, desk.overview.wait_for(has_unbegun_match)).await;
            desk.orders.send(Order::End).await.unwrap();
        }
        _ => {}
    }
    let over = desk.overview.wait_for(|overview| overview.stage == Stage::Over);
    assert!(timeout(LAST_MATCH_TIME, over).await.is_ok(), "the tournament does not end");
    sleep(millis(rng, 20_000)).await;
    removed
}

fn has_unbegun_match(overview: &Overview) -> bool {
    let paired = overview.entrants.iter().filter(|row| matches!(row.pairing, Pairing::Paired(_)));
    paired.count() >= 2 * (overview.boards.len() + 1)
}
