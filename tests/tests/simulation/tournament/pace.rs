//! How often entrants meet twice running and how long they wait, in ten minutes at about 40 s a match.

use std::{fmt, time::Duration};

use fastrand::Rng;
use futures_util::future::join_all;
use tictactoe_protocol::{
    rules::Ending,
    tournament::{Order, Stage},
};
use tictactoe_server::Config;
use tokio::time::{Instant, sleep};

use super::{
    entrant::Entrant,
    told::{is_repeat, last_of, matches},
};
use crate::{database::Database, operator::Operator, port::Security, tap::Traffic};

/// A match of random moves has about fifteen.
const LONGEST_THOUGHT: Duration = Duration::from_millis(5_000);

#[derive(Default)]
pub(crate) struct Pace {
    lengths: Vec<Duration>,
    repeats: usize,
    /// From the start, or from the end of an entrant's match, until their next. These are sorted.
    waits: Vec<Duration>,
}

impl Pace {
    /// Adds a tournament of installed entrants, whose every message takes `delay` longer.
    pub(crate) async fn measure(
        &mut self,
        seed: u64,
        count: usize,
        delay: Duration,
        database: &Database,
    ) {
        let mut rng = Rng::with_seed(seed);
        let mut operator =
            Operator::start(Config::for_tournament(), Security::Trust, database).await;
        let (mut controls, traffic) = (operator.controls(), Traffic::default());
        let entrants = join_all((0..count).map(|player| {
            let usual = Entrant::new(player, operator.port(), traffic.clone());
            let entrant =
                Entrant { delay, longest_thought: LONGEST_THOUGHT, is_steady: true, ..usual };
            tokio::spawn(entrant.live(rng.fork()))
        }));
        controls.overview.wait_for(|overview| overview.entrants.len() == count).await.unwrap();
        let started = Instant::now();
        controls.orders.send(Order::Start).await.unwrap();
        controls.overview.wait_for(|overview| overview.stage == Stage::Over).await.unwrap();
        entrants.await.into_iter().for_each(|visits| assert_eq!(visits.unwrap()[0].error, ""));
        operator.stop().await;
        sleep(Duration::from_secs(10)).await;

        let matches = matches(&traffic.take(), ..);
        for (index, told) in matches.iter().enumerate() {
            assert_eq!(told.game.ending(), Some(Ending::Completed));
            let (earlier, names) = (&matches[..index], told.names.0.each_ref().map(String::as_str));
            self.lengths.push(told.ended - told.began);
            self.repeats += usize::from(is_repeat(earlier, names));
            self.waits.extend(names.map(|name| {
                told.began - last_of(earlier, name).map_or(started, |last| last.ended)
            }));
        }
        self.waits.sort();
    }

    pub(crate) const fn matches(&self) -> usize {
        self.lengths.len()
    }

    pub(crate) fn share_of_repeats(&self) -> f64 {
        self.repeats as f64 / self.matches() as f64
    }

    pub(crate) fn median_wait(&self) -> Duration {
        self.waits[self.waits.len() / 2]
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = |times: &[Duration]| times.iter().sum::<Duration>() / times.len() as u32;
        write!(
            f,
            "{} matches of {:.0?}, {} repeats; ",
            self.matches(),
            mean(&self.lengths),
            self.repeats
        )?;
        let longest = self.waits[self.waits.len() - 1];
        write!(
            f,
            "waits: median {:.1?}, mean {:.1?}, longest {longest:.1?}",
            self.median_wait(),
            mean(&self.waits)
        )
    }
}
