//! Many matches of one round each, among a fixed set of players, with SSH players and viewers of
//! the lobby in between. Nothing should pile up.

use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, future::ready, stream};
use tictactoe_protocol::rules::Score;
use tokio::time::{Instant, sleep, sleep_until};

use crate::{
    pair::{self, Pair, Player},
    report::{Report, progress},
    ssh,
    target::Target,
    viewers,
};

const AT_ONCE: usize = 100;
const PAIRS: u32 = 1000;
/// One match in this many is played over SSH, and another comes with a viewer of the lobby.
const VISIT_EVERY: u32 = 20;
const SAMPLES: u32 = 10;
/// The server closes a connection a moment after its player does, and always sooner than this.
const CLOSING_TIME: Duration = Duration::from_secs(5);

/// The matches start at even times over the `duration`.
pub(crate) async fn run(matches: u32, duration: Duration) -> Result<Report> {
    let (target, keys) = (Target::start()?, pair::keys(PAIRS.min(matches))?);
    let (mut report, mut seen) = (Report::default(), Score::default());
    // The server opens and closes sockets of its own as it starts, so they are counted once it answers.
    let address = target.process.address;
    let first = Player::connect(address, keys[0][0].clone()).await?;
    report.add("open_files_at_start", target.process.open_files()? - 1.0);
    let idle_sockets = target.process.open_sockets()? - 1.0;
    drop(first);

    let began = Instant::now();
    let one_match = async |index: u32| {
        sleep_until(began + duration * index / matches).await;
        let keys = keys[(index % PAIRS) as usize].clone();
        match index % VISIT_EVERY {
            0 => return Box::pin(ssh::one_round(address, index / VISIT_EVERY)).await,
            1 => viewers::look_once(address, keys[0].clone()).await?,
            _ => {}
        }
        let mut pair = Pair::join(address, index, keys).await?;
        pair.finish_round().await?;
        let score = pair.game.score();
        pair.leave().await.map(|()| score)
    };
    for sample in 0..SAMPLES {
        let batch = matches * sample / SAMPLES..matches * (sample + 1) / SAMPLES;
        let played = stream::iter(batch.clone()).map(&one_match).buffer_unordered(AT_ONCE);
        seen = played.try_fold(seen, |sum, score| ready(Ok(sum.saturating_add(score)))).await?;
        progress(format_args!("{} of {matches} matches", batch.end));
        report.add(format!("rss_kib_after_{}", batch.end), target.process.rss_kib()?);
        report.add(format!("open_files_after_{}", batch.end), target.process.open_files()?);
        report.add(format!("store_kib_after_{}", batch.end), target.store_kib()?);
    }

    let deadline = Instant::now() + CLOSING_TIME;
    while target.process.open_sockets()? > idle_sockets && Instant::now() < deadline {
        sleep(Duration::from_millis(10)).await;
    }
    report.add("sockets_left_open", target.process.open_sockets()? - idle_sockets);
    report.add("matches_left_in_store", target.finish(seen).await?);
    report.add("rounds_stored", seen.rounds() as f64);
    Ok(report)
}
