//! Someone who enters with a real client in plain mode, and may run it a second time.

use std::{pin::pin, sync::Arc, time::Duration};

use fastrand::Rng;
use tictactoe_server::Config;
use tictactoe_ui::Join;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{Instant, sleep},
};

use crate::{
    network::{Faults, Link, millis},
    player::Client,
    port::Port,
    tap::Traffic,
    transcript::Run,
};

pub(super) struct Entrant {
    pub(super) player: usize,
    pub(super) port: Port,
    pub(super) traffic: Traffic,
    pub(super) faults: Option<Faults>,
    pub(super) delay: Duration,
    pub(super) longest_thought: Duration,
    /// A steady entrant is an installed script that comes at once, and never quits or wanders off.
    pub(super) is_steady: bool,
}

/// One run of an entrant's client.
#[derive(Default)]
pub(super) struct Visit {
    pub(super) name: String,
    pub(super) lines: Vec<String>,
    pub(super) error: String,
    /// Whether the client was killed, or the entrant has quit.
    pub(super) was_cut_short: bool,
}

impl Entrant {
    pub(super) const fn new(player: usize, port: Port, traffic: Traffic) -> Self {
        let (delay, longest_thought) = (Duration::ZERO, Duration::from_secs(1));
        Self { player, port, traffic, faults: None, delay, longest_thought, is_steady: false }
    }

    pub(super) async fn live(self, mut rng: Rng) -> Vec<Visit> {
        let mut run = Run { player: self.player, is_second: false, is_ssh: false };
        if !self.is_steady {
            sleep(millis(&mut rng, 20_000) * rng.u32(..2)).await;
            run.is_ssh = rng.bool();
        }
        let mut visits = vec![self.visit(run, &mut rng).await];
        if visits[0].was_cut_short || visits[0].error.contains("removed you") {
            sleep(millis(&mut rng, 20_000)).await;
            visits.push(self.visit(Run { is_second: true, ..run }, &mut rng).await);
        }
        visits
    }

    async fn visit(&self, run: Run, rng: &mut Rng) -> Visit {
        let mut link = Link::new(run, self.port.clone(), self.traffic.clone(), rng.fork());
        link.delay = self.delay;
        if let Some(faults) = self.faults {
            tokio::spawn(link.clone().misbehave(faults, rng.fork()));
        }
        let is_doomed = self.faults.is_some() && !run.is_second && rng.u8(..3) == 0;
        let mut death = pin!(sleep(if is_doomed { millis(rng, 40_000) } else { Duration::MAX }));

        let mut visit = Visit { name: format!("P{}", self.player), ..Visit::default() };
        let join = Join { name: visit.name.parse().ok(), ..Join::default() };
        let is_person = !self.is_steady && rng.u8(..4) > 0;
        let mut client = Client::start(join.into(), link.clone(), Arc::default(), is_person);
        let mut thinking = pin!(sleep(Duration::ZERO));
        let mut free_squares = String::new();
        let mut answer = None;
        loop {
            tokio::select! {
                biased;
                line = client.lines.next_line() => {
                    let Some(line) = line.unwrap().map(|line| line.replace('\x07', "")) else { break };
                    if line.starts_with("Round ") {
                        free_squares = "123456789".into();
                    } else if let Some((_, square)) = line.split_once(" plays ") {
                        free_squares.retain(|free| !square.contains(free));
                    }
                    if let Some((reply, time)) = self.reply(&line, &free_squares, rng) {
                        answer = Some(reply);
                        thinking.as_mut().reset(Instant::now() + time);
                    }
                    visit.lines.push(line);
                }
                () = &mut death => {
                    link.kill();
                    client.task.abort();
                    return Visit { was_cut_short: true, ..visit };
                }
                () = &mut thinking, if answer.is_some() => {
                    let answer = answer.take().unwrap();
                    visit.was_cut_short |= answer == "q";
                    let _ = client.keyboard.write_all(format!("{answer}\n").as_bytes()).await;
                }
            }
        }
        client.errors.read_to_string(&mut visit.error).await.unwrap();
        assert_eq!(client.task.await.unwrap(), u8::from(!visit.error.is_empty()));
        visit
    }

    /// What the entrant types if `line` is a question, and after how long.
    fn reply(&self, line: &str, free_squares: &str, rng: &mut Rng) -> Option<(String, Duration)> {
        let reply = match line {
            _ if line.ends_with("choose a square (1-9):") => {
                rng.choice(free_squares.as_bytes()).map(|&square| char::from(square).into())
            }
            _ if line.ends_with("(y/n)") => Some("y".into()),
            "Ready? Press Enter." => None,
            _ => return None,
        };
        let time = millis(rng, self.longest_thought.as_millis() as u64);
        Some(match rng.u8(..75) {
            0 if !self.is_steady => ("q".into(), time),
            1..4 if !self.is_steady => {
                (reply.unwrap_or_default(), Config::for_tournament().terms.turn() * 2)
            }
            _ => (reply.unwrap_or_default(), time),
        })
    }
}
