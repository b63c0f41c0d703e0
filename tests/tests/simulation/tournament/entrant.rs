//! Someone who enters with a real client in plain mode, and runs it again if it is killed.

use std::{pin::pin, sync::Arc, time::Duration};

use fastrand::Rng;
use tictactoe_ui::Join;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{Instant, sleep},
};

use super::TERMS;
use crate::{
    network::{Faults, Link, millis},
    player::Client,
    port::Port,
    tap::Traffic,
    transcript::Run,
};

/// One run of an entrant's client.
pub(super) struct Visit {
    pub(super) name: String,
    pub(super) lines: Vec<String>,
    pub(super) error: String,
    pub(super) was_killed: bool,
}

pub(super) async fn live(
    player: usize,
    port: Port,
    traffic: Traffic,
    faults: Option<Faults>,
    mut rng: Rng,
) -> Vec<Visit> {
    sleep(millis(&mut rng, 20_000) * rng.u32(..2)).await;
    let mut run = Run { player, is_second: false, is_ssh: rng.bool() };
    let mut visits = Vec::new();
    loop {
        let link = Link::new(run, port.clone(), traffic.clone(), rng.fork());
        if let Some(faults) = faults {
            tokio::spawn(link.clone().misbehave(faults, rng.fork()));
        }
        let is_doomed = faults.is_some() && !run.is_second && rng.u8(..3) == 0;
        let lifetime = if is_doomed { millis(&mut rng, 40_000) } else { Duration::MAX };
        let visit = visit(format!("P{player}"), link, lifetime, &mut rng).await;
        let was_killed = visit.was_killed;
        visits.push(visit);
        if !was_killed {
            return visits;
        }
        sleep(millis(&mut rng, 20_000)).await;
        run.is_second = true;
    }
}

async fn visit(name: String, link: Link, lifetime: Duration, rng: &mut Rng) -> Visit {
    let join = Join { name: name.parse().ok(), ..Join::default() };
    let mut client = Client::start(join.into(), link.clone(), Arc::default());
    let mut visit = Visit { name, lines: Vec::new(), error: String::new(), was_killed: false };
    let mut death = pin!(sleep(lifetime));
    let mut thinking = pin!(sleep(Duration::ZERO));
    let mut free_squares = String::new();
    let mut answer = None;
    loop {
        tokio::select! {
            biased;
            line = client.lines.next_line() => {
                let Some(line) = line.unwrap() else { break };
                if line.starts_with("Round ") {
                    free_squares = "123456789".into();
                } else if let Some((_, square)) = line.split_once(" plays ") {
                    free_squares.retain(|free| !square.contains(free));
                }
                if line.ends_with("choose a square (1-9):") || line == "Ready? Press Enter." {
                    let square = rng.choice(free_squares.bytes()).filter(|_| line.ends_with(':'));
                    answer = Some(Vec::from_iter(square.into_iter().chain([b'\n'])));
                    let has_wandered_off = rng.u8(..25) == 0;
                    let time = if has_wandered_off { TERMS.turn() * 2 } else { millis(rng, 1_000) };
                    thinking.as_mut().reset(Instant::now() + time);
                }
                visit.lines.push(line);
            }
            () = &mut death => {
                link.kill();
                client.task.abort();
                return Visit { was_killed: true, ..visit };
            }
            () = &mut thinking, if answer.is_some() => {
                let _ = client.keyboard.write_all(&answer.take().unwrap()).await;
            }
        }
    }
    client.errors.read_to_string(&mut visit.error).await.unwrap();
    assert_eq!(client.task.await.unwrap(), u8::from(!visit.error.is_empty()));
    visit
}
