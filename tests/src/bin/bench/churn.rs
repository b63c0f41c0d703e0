//! Many matches of one round each, among a fixed set of players. Nothing should pile up.

use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, future::ready, stream};
use tictactoe_protocol::rules::Score;

use tokio::time::{Instant, sleep};

use crate::{
    pair::{self, Pair},
    report::{Report, progress},
    target::Target,
};

const AT_ONCE: usize = 100;
const PAIRS: u32 = 1000;
const SAMPLES: u32 = 10;
/// The server closes a connection a moment after its player does, and always sooner than this.
const CLOSING_TIME: Duration = Duration::from_secs(5);

pub(crate) async fn run(matches: u32) -> Result<Report> {
    let (target, keys) = (Target::start()?, pair::keys(PAIRS.min(matches))?);
    let (mut report, mut seen) = (Report::default(), Score::default());
    report.add("open_files_at_start", target.process.open_files()?);
    let idle_sockets = target.process.open_sockets()?;
    let one_match = async |index: u32| {
        let mut pair =
            Pair::join(target.process.address, index, keys[(index % PAIRS) as usize].clone())
                .await?;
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
    }
    let deadline = Instant::now() + CLOSING_TIME;
    while target.process.open_sockets()? > idle_sockets && Instant::now() < deadline {
        sleep(Duration::from_millis(10)).await;
    }
    report.add("sockets_left_open", target.process.open_sockets()? - idle_sockets);
    report.add("matches_left_in_store", target.finish(seen).await?);
    report.add("rounds_played", seen.rounds() as f64);
    Ok(report)
}
