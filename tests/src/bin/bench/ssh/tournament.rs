//! A move's latency in a full tournament over SSH, against one with two entrants.

use std::{cell::RefCell, collections::HashMap, net::SocketAddr, process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use futures_util::{
    StreamExt, TryStreamExt,
    future::{OptionFuture, try_join_all},
    stream,
};
use tempfile::TempDir;
use tictactoe_tests::{
    programs,
    ssh::{Session, Size, Ssh},
};
use tokio::time::{Instant, sleep_until, timeout};

use super::{JOINING_AT_ONCE, milliseconds, report_latencies};
use crate::{
    process::{Process, cpu_time},
    report::{Report, progress},
};

const WINDOW: Size = (120, 30);
/// Every round is this draw, so the last move says which comes next.
const SQUARES: &str = "123546879";

/// An entrant's name and square, as their opponent's screen will have them: `P7 plays 5`.
type Move = String;

#[derive(Default)]
struct Stopwatch {
    unseen: HashMap<Move, Instant>,
    latencies: Vec<f64>,
}

pub(crate) async fn run(entrants: u32, seconds: u64) -> Result<Report> {
    let (time, mut report) = (Duration::from_secs(seconds), Report::default());
    let two = hold(2, time, "two", &mut report).await?;
    let all = hold(entrants, time, "all", &mut report).await?;
    report.add("p50_against_two", all / two);
    Ok(report)
}

/// Returns the median time of a move.
async fn hold(entrants: u32, time: Duration, step: &str, report: &mut Report) -> Result<f64> {
    progress(format_args!("a tournament of {entrants}"));
    let dir = TempDir::new()?;
    let mut command = programs::command(programs::fresh("tictactoe")?);
    command.args(["tournament", "--listen", "127.0.0.1:0", "--name", "Teacher", "--data-dir"]);
    command.arg(dir.path()).stdin(Stdio::piped());
    let mut organiser = Process::start(&mut command, &dir.path().join("log"))?;

    let entries = stream::iter(0..entrants).map(|index| enter(organiser.address, index));
    let sessions: Vec<_> = entries.buffered(JOINING_AT_ONCE).try_collect().await?;
    organiser.type_line("start")?;
    let (before, stopwatch) = (cpu_time(organiser.id())?, RefCell::default());
    let playing = sessions.into_iter().map(|(name, session)| play(name, session, &stopwatch));
    if let Ok(ended) = timeout(time, try_join_all(playing)).await {
        ended?;
    }

    let Stopwatch { latencies, .. } = stopwatch.take();
    ensure!(!latencies.is_empty(), "no move was seen; try more --seconds");
    let busy = (cpu_time(organiser.id())? - before).div_duration_f64(time);
    report.add(format!("{step}.server_busy"), busy);
    report.add(format!("{step}.moves"), latencies.len() as f64);
    Ok(report_latencies(report, step, latencies))
}

async fn enter(server: SocketAddr, index: u32) -> Result<(String, Session)> {
    let name = format!("P{index}");
    let session = Ssh::connect(&server.to_string()).await?.log_in("pupil", None).await?;
    let mut session = session.run_in_window(&format!("join --name {name}"), WINDOW).await?;
    session.wait_for("Waiting for the organiser").await?;
    Ok((name, session))
}

/// Moves within a second of each turn. It returns only if the session ends.
async fn play(name: String, mut session: Session, stopwatch: &RefCell<Stopwatch>) -> Result<()> {
    let (mut due, mut square) = (None, '1');
    loop {
        tokio::select! {
            message = session.next() => {
                message.context("the server ended an entrant's session")?;
                let (now, screen) = (Instant::now(), session.screen().contents());
                if !screen.contains("Your turn") {
                    due = None;
                    continue;
                }
                let last = last_move(&screen);
                let Stopwatch { unseen, latencies } = &mut *stopwatch.borrow_mut();
                let sent = last.and_then(|last| unseen.remove(last));
                latencies.extend(sent.map(|sent| milliseconds(now - sent)));
                square = answer_to(last)?;
                due.get_or_insert(now + Duration::from_millis(fastrand::u64(100..1000)));
            }
            Some(()) = OptionFuture::from(due.map(sleep_until)) => {
                // If the screen is too new to take the key, the next tick of its clock brings another try.
                due = None;
                stopwatch.borrow_mut().unseen.insert(format!("{name} plays {square}"), Instant::now());
                session.press(&square.to_string()).await?;
            }
        }
    }
}

fn last_move(screen: &str) -> Option<&str> {
    let verb = screen.find(" plays ")?;
    screen.get(screen[..verb].rfind('P')?..=verb + " plays ".len())
}

fn answer_to(last: Option<&str>) -> Result<char> {
    let played = last.and_then(|last| SQUARES.find(last.chars().last()?));
    SQUARES.chars().nth(played.map_or(0, |index| index + 1)).context("the board is full")
}
