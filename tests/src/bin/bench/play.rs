//! Steady play. Each match sends its next move once both players have seen the last, or, paced,
//! at fixed times.

use std::{
    cell::{Cell, RefCell},
    env,
    net::SocketAddr,
    process::{self, Command},
    rc::Rc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use futures_util::{StreamExt, TryStreamExt, stream};
use hdrhistogram::Histogram;
use tictactoe_protocol::rules::Score;
use tokio::{
    task::{JoinSet, LocalSet},
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    floor::BarePair,
    pair::{self, Keys, PATIENCE, Pair},
    process::{Process, cpu_time},
    report::{Report, progress},
    target::Target,
    viewers::Viewers,
};

const JOINING_AT_ONCE: usize = 50;

#[derive(Args, Clone, Copy)]
pub(crate) struct Load {
    #[arg(long, default_value_t = 50, value_parser = value_parser!(u32).range(1..=100_000))]
    pub(crate) matches: u32,
    /// How long to measure
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u64).range(1..=600))]
    pub(crate) seconds: u64,
    /// How long to play before that
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u64).range(0..=600))]
    pub(crate) warmup: u64,
    /// Milliseconds from one move of a match to its next [default: as fast as possible]
    #[arg(long, value_parser = value_parser!(u64).range(1..=60_000))]
    pub(crate) pace: Option<u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    /// With each match in a room.
    Ours,
    /// With public matches, and this many people looking at the lobby.
    Lobby(u32),
    Floor,
}

pub(crate) trait Step: 'static {
    /// Plays one move, and returns how long the opponent took to see it.
    async fn step(&mut self) -> Result<Duration>;

    /// Waits for the time of the next move.
    async fn rest(&mut self, until: Instant) -> Result<()> {
        sleep_until(until).await;
        Ok(())
    }
}

impl Step for Pair {
    async fn rest(&mut self, until: Instant) -> Result<()> {
        self.idle_until(sleep_until(until)).await
    }
    async fn step(&mut self) -> Result<Duration> {
        Self::step(self).await
    }
}

impl Step for BarePair {
    async fn step(&mut self) -> Result<Duration> {
        Self::step(self).await
    }
}

pub(crate) async fn run(subject: Subject, load: Load) -> Result<Report> {
    progress(format_args!("joining {} matches", load.matches));
    match subject {
        Subject::Ours | Subject::Lobby(_) => {
            let (target, keys) = (Target::start()?, pair::keys(load.matches)?);
            let (idle_kib, address) = (target.process.rss_kib()?, target.process.address);
            let (is_public, viewers) = match subject {
                Subject::Lobby(viewers) => (true, viewers),
                _ => (false, 0),
            };
            let mut viewers = Viewers::connect(address, viewers).await?;
            let pairs = join_all(address, keys, is_public).await?;
            let (began, lists) = (Instant::now(), viewers.lists()?);
            let (mut report, pairs) = measure(&target.process, idle_kib, pairs, load).await?;
            report.add("lists_per_s", (viewers.lists()? - lists) / began.elapsed().as_secs_f64());
            let seen = pairs
                .iter()
                .map(|pair| pair.game.score())
                .fold(Score::default(), Score::saturating_add);
            target.finish(seen).await.map(|_| report)
        }
        Subject::Floor => {
            let log = tempfile::NamedTempFile::new()?;
            let relay = Process::start(Command::new(env::current_exe()?).arg("relay"), log.path())?;
            let idle_kib = relay.rss_kib()?;
            let pairs = stream::iter(0..load.matches)
                .then(|_| BarePair::join(relay.address))
                .try_collect()
                .await?;
            Ok(measure(&relay, idle_kib, pairs, load).await?.0)
        }
    }
}

/// Those who are in keep their connections alive until the last has joined.
pub(crate) async fn join_all(
    address: SocketAddr,
    keys: Vec<Keys>,
    is_public: bool,
) -> Result<Vec<Pair>> {
    let (mut pairs, all_in) = (JoinSet::new(), CancellationToken::new());
    let joins = (0..).zip(keys).map(async |(index, keys)| {
        if is_public {
            Pair::join_in_public(address, index, keys).await
        } else {
            Pair::join(address, index, keys).await
        }
    });
    let mut joins = stream::iter(joins).buffer_unordered(JOINING_AT_ONCE);
    while let Some(mut pair) = joins.try_next().await? {
        let all_in = all_in.clone();
        pairs.spawn(async move { pair.idle_until(all_in.cancelled()).await.map(|()| pair) });
    }
    all_in.cancel();
    pairs.join_all().await.into_iter().collect()
}

/// What the matches share with the measurement.
struct Meter {
    latencies: RefCell<Histogram<u64>>,
    is_timing: Cell<bool>,
    is_over: Cell<bool>,
}

pub(crate) async fn measure<P: Step>(
    server: &Process,
    idle_kib: f64,
    pairs: Vec<P>,
    load: Load,
) -> Result<(Report, Vec<P>)> {
    let connected_kib = server.rss_kib()?;
    let latencies = RefCell::new(Histogram::new(3)?);
    let meter = Rc::new(Meter { latencies, is_timing: false.into(), is_over: false.into() });
    let (local, mut matches) = (LocalSet::new(), JoinSet::new());
    for pair in pairs {
        matches.spawn_local_on(keep_playing(pair, load.pace, Rc::clone(&meter)), &local);
    }
    let window = async {
        progress(format_args!("playing for {} + {} s", load.warmup, load.seconds));
        sleep(Duration::from_secs(load.warmup)).await;
        let before = (Instant::now(), cpu_time(server.id())?, cpu_time(process::id())?);
        meter.is_timing.set(true);
        sleep(Duration::from_secs(load.seconds)).await;
        meter.is_over.set(true);
        let spent = [
            before.0.elapsed(),
            cpu_time(server.id())? - before.1,
            cpu_time(process::id())? - before.2,
        ];
        let loaded_kib = server.rss_kib()?;
        let pairs: Result<Vec<P>> = timeout(PATIENCE, matches.join_all())
            .await
            .context("a match is stuck")?
            .into_iter()
            .collect();
        anyhow::Ok((spent.map(|time| time.as_secs_f64()), loaded_kib, pairs?))
    };
    let ([seconds, server_cpu, driver_cpu], loaded_kib, pairs) = local.run_until(window).await?;

    let (latencies, players) = (meter.latencies.borrow(), f64::from(2 * load.matches));
    let (moves, mut report) = (latencies.len() as f64, Report::default());
    report.add("moves_per_s", (moves / seconds).round());
    report.add("server_cpu_us_per_move", server_cpu * 1e6 / moves);
    report.add("p50_ms", latencies.value_at_quantile(0.5) as f64 / 1e3);
    report.add("p99_ms", latencies.value_at_quantile(0.99) as f64 / 1e3);
    report.add("kib_per_player", (loaded_kib - idle_kib) / players);
    report.add("kib_per_player_connected", (connected_kib - idle_kib) / players);
    report.add("server_busy", server_cpu / seconds);
    report.add("driver_busy", driver_cpu / seconds);
    Ok((report, pairs))
}

async fn keep_playing<P: Step>(mut pair: P, pace: Option<u64>, meter: Rc<Meter>) -> Result<P> {
    let pace = pace.map(Duration::from_millis);
    let mut due = Instant::now() + pace.unwrap_or_default().mul_f64(fastrand::f64());
    let mut timed_moves = 0;
    while !meter.is_over.get() {
        // A move that a slow one before it kept from being sent has been waiting since it was due.
        let mut held_up = Duration::ZERO;
        if let Some(pace) = pace {
            held_up = due.elapsed();
            pair.rest(due).await?;
            due += pace;
        }
        let latency = held_up + pair.step().await?;
        if meter.is_timing.get() && !meter.is_over.get() {
            meter.latencies.borrow_mut().record(latency.as_micros().try_into()?)?;
            timed_moves += 1;
        }
    }
    ensure!(timed_moves > 0, "a match made no move while timed; try more --seconds");
    Ok(pair)
}
