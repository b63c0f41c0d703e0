//! Tournaments whose entrants drop out, return, quit, wander off, and are removed and restored. One may
//! crash and be resumed. It ends by its clock, by its organiser or by a stop, and another may follow.

mod checks;
mod entrant;
mod pace;
mod told;

use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use tictactoe_protocol::tournament::{Controls, Order, Overview, Pairing, Stage};
use tictactoe_server::Config;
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
use entrant::{Entrant, Visit};
pub(crate) use pace::Pace;

const LENGTH: Duration = Duration::from_secs(60);
/// Longer than the slowest match.
const LAST_MATCH_TIME: Duration = Duration::from_secs(600);
/// By then every client has given up on a server that has gone.
const GIVING_UP_TIME: Duration = Duration::from_secs(200);

/// The overviews that the organiser was shown, from one gathering until the next.
type Sitting = Vec<(Instant, Overview)>;

/// All that was seen of one seed.
pub(crate) struct Outcome {
    visits: Vec<Visit>,
    sittings: Vec<Sitting>,
    removal: Option<Removal>,
    /// Whether no link has failed and nothing was killed, so that everyone must have been told all.
    is_calm: bool,
}

struct Removal {
    name: String,
    is_undone: bool,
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
    let config = Config { tournament: Some(LENGTH), ..Config::for_tournament() };
    let mut operator = Operator::start(config, Security::Trust, database).await;
    let traffic = Traffic::default();
    let entrants = (0..rng.usize(2..=5)).map(|player| {
        let entrant = Entrant { faults, ..Entrant::new(player, operator.port(), traffic.clone()) };
        tokio::spawn(entrant.live(rng.fork()))
    });
    let entrants = join_all(entrants);

    let mut projectors = vec![tokio::spawn(record(operator.controls()))];
    let crashes = rng.u8(..4) == 0;
    if crashes {
        start(&operator.controls(), &mut rng).await;
        sleep(millis(&mut rng, 30_000)).await;
        operator.crash_and_resume(millis(&mut rng, 20_000)).await;
        projectors.push(tokio::spawn(record(operator.controls())));
    }
    let mut controls = operator.controls();
    start(&controls, &mut rng).await;
    let removal = remove_someone(&controls, &mut rng).await;
    if end(&mut controls, &mut rng).await && rng.bool() {
        controls.orders.send(Order::Again).await.unwrap();
        start(&controls, &mut rng).await;
        end(&mut controls, &mut rng).await;
    }
    operator.stop().await;

    let visits = timeout(GIVING_UP_TIME, entrants).await.expect("an entrant's client hangs");
    let visits = visits.into_iter().flat_map(Result::unwrap).collect();
    let sittings = join_all(projectors).await.into_iter().flat_map(Result::unwrap).collect();
    let outcome = Outcome { visits, sittings, removal, is_calm: faults.is_none() && !crashes };
    sleep(GIVING_UP_TIME).await;
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "tasks are left behind");
    assert!(database.records().is_empty(), "a tournament has reached the leaderboard");
    checks::check(&outcome, &traffic.take());
    outcome
}

async fn record(mut controls: Controls) -> Vec<Sitting> {
    let mut sittings = vec![Sitting::new()];
    let mut was_over = false;
    controls.overview.mark_changed();
    while controls.overview.changed().await.is_ok() {
        let overview = controls.overview.borrow_and_update().clone();
        if was_over && overview.stage != Stage::Over {
            sittings.push(Sitting::new());
        }
        was_over = overview.stage == Stage::Over;
        sittings.last_mut().unwrap().push((Instant::now(), overview));
    }
    sittings
}

/// This fails, unnoticed, if there are never two entrants at once.
async fn start(controls: &Controls, rng: &mut Rng) {
    for _ in 0..10 {
        sleep(millis(rng, 3_000)).await;
        controls.orders.send(Order::Start).await.unwrap();
    }
}

async fn remove_someone(controls: &Controls, rng: &mut Rng) -> Option<Removal> {
    let listed = rng.choice(controls.overview.borrow().entrants.clone());
    let pest = listed.filter(|_| rng.u8(..3) == 0)?;
    controls.orders.send(Order::Remove(pest.id)).await.unwrap();
    let is_undone = rng.bool();
    if is_undone {
        sleep(millis(rng, 10_000)).await;
        controls.orders.send(Order::Restore(pest.id)).await.unwrap();
    }
    Some(Removal { name: pest.placing.name.to_string(), is_undone })
}

/// Returns whether the tournament is over. If it is not, the server is to be stopped.
async fn end(controls: &mut Controls, rng: &mut Rng) -> bool {
    sleep(millis(rng, 30_000)).await;
    let has_started = controls.overview.borrow().stage != Stage::Gathering;
    match rng.u8(..6) {
        0 => return false,
        1 => controls.orders.send(Order::End).await.unwrap(),
        2 => controls.orders.send(Order::CallOff).await.unwrap(),
        _ if !has_started => return false,
        // The end comes between a pairing and its match, which chance alone would seldom hit.
        3 => {
            let _ = timeout(LENGTH, controls.overview.wait_for(has_unbegun_match)).await;
            controls.orders.send(Order::End).await.unwrap();
        }
        _ => {}
    }
    let over = controls.overview.wait_for(|overview| overview.stage == Stage::Over);
    assert!(timeout(LAST_MATCH_TIME, over).await.is_ok(), "the tournament does not end");
    sleep(Duration::from_secs(1) + millis(rng, 20_000)).await;
    true
}

fn has_unbegun_match(overview: &Overview) -> bool {
    let paired = overview.entrants.iter().filter(|row| matches!(row.pairing, Pairing::Paired(_)));
    paired.count() >= 2 * (overview.boards.len() + 1)
}
