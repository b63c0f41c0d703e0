//! What SSH players cost the server, and the installed clients beside them.

pub(crate) mod clocks;
pub(crate) mod first_screen;
pub(crate) mod tournament;

use std::{net::SocketAddr, time::Duration};

use anyhow::{Result, ensure};
use futures_util::{
    StreamExt, TryStreamExt,
    future::{join_all, try_join_all},
    stream,
};
use russh::keys::{PrivateKey, ssh_key::private::Ed25519Keypair};
use tictactoe_protocol::rules::{BySeat, Score};
use tictactoe_tests::ssh::{Session, Size, Ssh};
use tokio::time::{Instant, Interval, interval_at, timeout};

use crate::{
    compare::median,
    pair,
    play::{self, Load},
    process::cpu_time,
    report::{Report, progress},
    target::Target,
};

const SECOND: Duration = Duration::from_secs(1);
const IDLE_TIME: Duration = Duration::from_secs(3);
const JOINING_AT_ONCE: usize = 10;
const SMALL: Size = (80, 24);

pub(crate) async fn run(load: Load, players: u32) -> Result<Report> {
    let (target, mut report) = (Target::start()?, Report::default());
    let (server, address) = (&target.process, target.process.address);

    progress(format_args!("joining {players} SSH players"));
    let before_kib = server.rss_kib()?;
    let rooms = || stream::iter(0..players / 2);
    let joins = rooms().map(|room| join(address, room, "Flor", None, SMALL, "Waiting"));
    let mut waiting: Vec<_> = joins.buffered(JOINING_AT_ONCE).try_collect().await?;
    // Until then, their screens follow the number of players.
    bytes_within(2 * SECOND, &mut waiting).await;
    let cpu = cpu_time(server.id())?;
    report.add("bytes_drawn_while_idle", bytes_within(IDLE_TIME, &mut waiting).await as f64);
    report
        .add("server_busy_while_idle", (cpu_time(server.id())? - cpu).div_duration_f64(IDLE_TIME));

    let joins = rooms().map(|room| join(address, room, "Karla", None, SMALL, "Round 1"));
    let seconds: Vec<_> = joins.buffered(JOINING_AT_ONCE).try_collect().await?;
    let mut pairs: Vec<_> = waiting.into_iter().zip(seconds).map(<[Session; 2]>::from).collect();
    let installed = play::join_all(address, pair::keys(load.matches)?, false).await?;
    let (beside, installed) = tokio::select! {
        measured = play::measure(server, before_kib, installed, load) => measured?,
        Err(error) = try_join_all(pairs.iter_mut().map(|pair| keep_playing(pair, SECOND))) => return Err(error),
    };
    report.add("kib_per_ssh_player", (server.rss_kib()? - before_kib) / f64::from(players));
    drop(pairs);
    let (alone, _) = play::measure(server, before_kib, installed, load).await?;
    let (alone, beside) = (alone.get("p50_ms")?, beside.get("p50_ms")?);
    report.add("installed_p50_us_alone", alone * 1e3);
    report.add("installed_p50_us_beside_ssh", beside * 1e3);
    report.add("installed_p50_ratio", beside / alone);
    Ok(report)
}

/// Two players come, play a round and go. In every other room they are guests. Returns what the
/// store must keep of it.
pub(crate) async fn one_round(server: SocketAddr, room: u32) -> Result<Score> {
    let has_keys = room.is_multiple_of(2);
    let key = |seed| has_keys.then(|| PrivateKey::from(Ed25519Keypair::from_seed(&[seed; 32])));
    let mut pair = meet(server, room, [key(1), key(2)], SMALL).await?;
    win_round(&mut pair, None).await?;
    for player in &mut pair {
        player.press("\x03").await?;
        ensure!(player.wait_for_exit().await? == 0);
    }
    Ok(Score { wins: BySeat([has_keys.into(), 0]), draws: 0 })
}

/// Flor and Karla, at the start of their match.
async fn meet(
    server: SocketAddr,
    room: u32,
    [flors, karlas]: [Option<PrivateKey>; 2],
    window: Size,
) -> Result<[Session; 2]> {
    let mut flor = join(server, room, "Flor", flors, window, "Waiting").await?;
    let karla = join(server, room, "Karla", karlas, window, "Round 1").await?;
    flor.wait_for("Your turn").await?;
    Ok([flor, karla])
}

async fn join(
    server: SocketAddr,
    room: u32,
    name: &str,
    key: Option<PrivateKey>,
    window: Size,
    seen: &str,
) -> Result<Session> {
    let session = Ssh::connect(&server.to_string()).await?.log_in(name, key.as_ref()).await?;
    let mut session =
        session.run_in_window(&format!("join --name {name} --room ssh{room}"), window).await?;
    session.wait_for(seen).await.map(|()| session)
}

async fn bytes_within(time: Duration, sessions: &mut [Session]) -> usize {
    let reading = sessions.iter_mut().map(async |session| {
        session.out.clear();
        let _ = timeout(time, async { while session.next().await.is_some() {} }).await;
        session.out.len()
    });
    join_all(reading).await.into_iter().sum()
}

/// Flor wins every round, with a move at each `pace`.
async fn keep_playing(pair: &mut [Session; 2], pace: Duration) -> Result<()> {
    let mut due = interval_at(Instant::now() + pace.mul_f64(fastrand::f64()), pace);
    for round in 2.. {
        win_round(pair, Some(&mut due)).await?;
        rematch(pair, round).await?;
    }
    Ok(())
}

async fn rematch(pair: &mut [Session; 2], round: u32) -> Result<()> {
    for player in &mut *pair {
        player.press("y").await?;
    }
    for player in &mut *pair {
        player.wait_for(&format!("Round {round}")).await?;
        player.out.clear();
    }
    Ok(())
}

/// Returns how long the opponent took to see each move, in milliseconds.
async fn win_round(pair: &mut [Session; 2], mut pace: Option<&mut Interval>) -> Result<Vec<f64>> {
    let mut latencies = Vec::new();
    for (turn, square) in ["1", "4", "2", "5", "3"].into_iter().enumerate() {
        if let Some(pace) = &mut pace {
            pace.tick().await;
        }
        let news = if square == "3" { "Flor wins".into() } else { format!("plays {square}") };
        let (mover, sent) = (turn % 2, Instant::now());
        pair[mover].press(square).await?;
        pair[1 - mover].wait_for(&news).await?;
        latencies.push(milliseconds(sent.elapsed()));
        pair[mover].wait_for(&news).await?;
    }
    Ok(latencies)
}

/// Adds the slowest and the median, and returns the median.
fn report_latencies(report: &mut Report, step: &str, latencies: Vec<f64>) -> f64 {
    report.add(format!("{step}.slowest_ms"), latencies.iter().copied().fold(0.0, f64::max));
    let p50 = median(latencies);
    report.add(format!("{step}.p50_ms"), p50);
    p50
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
