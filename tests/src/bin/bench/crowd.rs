//! Everyone joins at once beside a live match. Then the server restarts under them in mid-round.

use std::{net::SocketAddr, thread, time::Duration};

use anyhow::{Result, anyhow};
use tictactoe_protocol::rules::Score;
use tokio::{
    runtime,
    sync::{mpsc, oneshot},
    task::JoinSet,
    time::{Instant, sleep},
};

use tokio_util::sync::CancellationToken;

use crate::{
    pair::{self, Keys, Pair},
    process::cpu_time,
    report::{Report, progress},
    target::Target,
};

const LIVE_PACE: Duration = Duration::from_millis(10);

pub(crate) async fn run(matches: u32) -> Result<Report> {
    let (mut target, keys) = (Target::start()?, pair::keys(matches)?);
    let (address, idle_kib, mut report) =
        (target.process.address, target.process.rss_kib()?, Report::default());

    // On a thread of its own, so that this driver's own crowd does not delay it.
    let ((is_live, live), (stop, stopped)) = (oneshot::channel(), oneshot::channel());
    let live_match = thread::spawn(move || {
        runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(keep_live(address, matches, is_live, stopped))
    });
    live.await?;

    progress(format_args!("{} players are joining", 2 * matches));
    let (began, (reached, mut milestones)) = (Instant::now(), mpsc::channel(1024));
    let (mut pairs, play) = (JoinSet::new(), CancellationToken::new());
    for (index, keys) in (0..).zip(keys) {
        pairs.spawn(take_part(address, index, keys, reached.clone(), play.clone()));
    }
    let mut everyone = async |pairs: &mut JoinSet<Result<Pair>>| {
        for _ in 0..matches {
            tokio::select! {
                _ = milestones.recv() => {}
                Some(early) = pairs.join_next() => return Err(early?.err().unwrap_or(anyhow!("a match ended early"))),
            }
        }
        Ok(())
    };
    everyone(&mut pairs).await?;
    report.add("players", f64::from(2 * matches));
    let seating = began.elapsed();
    report.add("all_seated_s", seating.as_secs_f64());
    report.add("server_cpu_s_until_then", cpu_time(target.process.id())?.as_secs_f64());
    drop(stop);
    let (mut seen, slowest) =
        live_match.join().map_err(|_| anyhow!("the live match panicked"))??;
    report.add("slowest_live_move_ms", slowest.as_secs_f64() * 1e3);
    report.add("seating_against_slowest_move", seating.div_duration_f64(slowest));
    report.add("kib_per_player", (target.process.rss_kib()? - idle_kib) / f64::from(2 * matches));

    play.cancel();
    everyone(&mut pairs).await?;
    progress("restarting the server");
    let began = Instant::now();
    target.restart().await?;
    report.add("stop_and_start_s", began.elapsed().as_secs_f64());
    everyone(&mut pairs).await?;
    report.add("all_resumed_s", began.elapsed().as_secs_f64());
    drop(milestones);

    let pairs = pairs.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    report.add("matches_resumed_and_finished", pairs.len() as f64);
    seen = pairs.iter().map(|pair| pair.game.score()).fold(seen, Score::saturating_add);
    target.finish(seen).await.map(|_| report)
}

/// Reports when it is seated, when it is two moves in, and when it has resumed and finished the round.
async fn take_part(
    address: SocketAddr,
    index: u32,
    keys: Keys,
    reached: mpsc::Sender<()>,
    play: CancellationToken,
) -> Result<Pair> {
    let mut pair = Pair::join(address, index, keys).await?;
    reached.send(()).await?;
    pair.idle_until(play.cancelled()).await?;
    pair.step().await?;
    pair.step().await?;
    reached.send(()).await?;
    pair.idle().await;
    pair.resume(address).await?;
    pair.finish_round().await?;
    reached.send(()).await?;
    pair.idle_until(reached.closed()).await.map(|()| pair)
}

/// Returns its score and its slowest move.
async fn keep_live(
    address: SocketAddr,
    index: u32,
    is_live: oneshot::Sender<()>,
    mut stopped: oneshot::Receiver<()>,
) -> Result<(Score, Duration)> {
    let mut pair = Pair::join(address, index, pair::keys(1)?.remove(0)).await?;
    let _ = is_live.send(());
    let mut slowest = Duration::ZERO;
    while stopped.try_recv() == Err(oneshot::error::TryRecvError::Empty)
        || pair.game.result().is_none()
    {
        // The whole step, so that a stall during a rematch counts too.
        let began = Instant::now();
        pair.step().await?;
        slowest = slowest.max(began.elapsed());
        sleep(LIVE_PACE).await;
    }
    let score = pair.game.score();
    pair.leave().await.map(|()| (score, slowest))
}
