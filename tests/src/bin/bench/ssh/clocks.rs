//! What SSH players cost while they think or play, and how a bystander fares beside them.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use futures_util::{StreamExt, TryStreamExt, stream};
use tictactoe_tests::ssh::Session;
use tokio::{
    task::JoinSet,
    time::{Instant, MissedTickBehavior, interval, sleep},
};
use tokio_util::sync::CancellationToken;

use super::{
    JOINING_AT_ONCE, SMALL, keep_playing, meet, milliseconds, rematch, report_latencies, win_round,
};
use crate::{
    process::cpu_time,
    report::{Report, progress},
    target::Target,
};

const CTRL_L: &str = "\x0c";
/// How often a key that is held down repeats.
const KEY_REPEAT: Duration = Duration::from_millis(33);
/// Not a fraction of a second, so that the moves fall on every phase of the clocks.
const BYSTANDERS_PACE: Duration = Duration::from_millis(97);

#[derive(Args, Clone, Copy)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 990, value_parser = value_parser!(u32).range(2..=990))]
    players: u32,
    #[arg(long, default_value_t = 250, value_parser = value_parser!(u16).range(80..=250))]
    columns: u16,
    #[arg(long, default_value_t = 80, value_parser = value_parser!(u16).range(24..=80))]
    rows: u16,
    /// How many of the players hold Ctrl-L down in the last step
    #[arg(long, default_value_t = 300)]
    redrawing: u32,
    /// Milliseconds between a match's moves. Without it, the players only think
    #[arg(long, conflicts_with = "redrawing", value_parser = value_parser!(u64).range(1..))]
    pace: Option<u64>,
    /// How long each step is measured
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u64).range(1..=600))]
    seconds: u64,
}

pub(crate) async fn run(options: Options) -> Result<Report> {
    let Options { players, columns, rows, redrawing, pace, seconds } = options;
    let (target, mut report) = (Target::with_flags(&["--turn-time", "3600"])?, Report::default());
    let (server, address) = (&target.process, target.process.address);
    let time = Duration::from_secs(seconds);
    let (mut crowd, hold_keys) = (JoinSet::new(), CancellationToken::new());

    let alone = time_bystanders(address, 0, time, "alone", &mut report).await?;

    progress(format_args!("joining {players} SSH players"));
    let before_kib = server.rss_kib()?;
    let meetings =
        (3..3 + players / 2).map(|room| meet(address, room, [None, None], (columns, rows)));
    let mut meetings = stream::iter(meetings).buffer_unordered(JOINING_AT_ONCE);
    while let Some(mut pair) = meetings.try_next().await? {
        if let Some(pace) = pace.map(Duration::from_millis) {
            crowd.spawn(async move { keep_playing(&mut pair, pace).await });
            continue;
        }
        for session in pair {
            let holds_key = crowd.len() < redrawing as usize;
            let cue = if holds_key { hold_keys.clone() } else { CancellationToken::new() };
            crowd.spawn(watch_clock(session, cue));
        }
    }

    let before = cpu_time(server.id())?;
    sleep(time).await;
    let busy = (cpu_time(server.id())? - before).div_duration_f64(time);
    report.add("cpu_us_per_player_per_s", busy * 1e6 / f64::from(players));
    report.add("kib_per_player", (server.rss_kib()? - before_kib) / f64::from(players));

    let beside = time_bystanders(address, 1, time, "beside_clocks", &mut report).await?;
    report.add("beside_clocks.p50_against_alone", beside / alone);
    if pace.is_none() {
        hold_keys.cancel();
        let beside = time_bystanders(address, 2, time, "beside_redraws", &mut report).await?;
        report.add("beside_redraws.p50_against_alone", beside / alone);
    }

    if let Some(ended) = crowd.try_join_next() {
        ended??;
    }
    Ok(report)
}

/// Takes all output without looking at it, which leaves the driver's core to the bystanders. From
/// `cue` on, it holds Ctrl-L down. It returns only if the session ends.
async fn watch_clock(mut session: Session, cue: CancellationToken) -> Result<()> {
    let mut repeat = interval(KEY_REPEAT);
    repeat.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        let key_due = async {
            cue.cancelled().await;
            repeat.tick().await
        };
        tokio::select! {
            message = session.channel.wait() => {
                if message.is_none() {
                    bail!("the server ended a player's session");
                }
            }
            _ = key_due => session.press(CTRL_L).await?,
        }
    }
}

/// Two more players log in, and play whole rounds for `time`. Returns the median time of a move.
async fn time_bystanders(
    server: SocketAddr,
    room: u32,
    time: Duration,
    step: &str,
    report: &mut Report,
) -> Result<f64> {
    progress(format_args!("timing moves: {step}"));
    let began = Instant::now();
    let mut pair = meet(server, room, [None, None], SMALL).await?;
    report.add(format!("{step}.login_ms"), milliseconds(began.elapsed()) / 2.0);

    let (mut pace, mut latencies, end) =
        (interval(BYSTANDERS_PACE), Vec::new(), Instant::now() + time);
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for round in (2..).take_while(|_| Instant::now() < end) {
        latencies.extend(win_round(&mut pair, Some(&mut pace)).await?);
        rematch(&mut pair, round).await?;
    }
    Ok(report_latencies(report, step, latencies))
}
