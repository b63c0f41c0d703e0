//! Someone at a real client in plain mode, who dawdles, sleeps and quits at random.

use std::{pin::pin, sync::Arc, time::Duration};

use fastrand::Rng;
use tictactoe_protocol::wire::Terms;
use tictactoe_ui::{Activity, FrontEnd, Services, Terminal};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex},
    sync::mpsc,
    task::JoinHandle,
    time::{Instant, sleep},
};

use crate::{
    network::{Link, millis},
    profile::Profile,
    transcript::{Run, Transcript},
};

/// How long most people stay once they have a match.
const PATIENCE: Duration = Duration::from_secs(400);
/// How long most people wait for one. Everyone else has come by then.
const WAIT: Duration = Duration::from_secs(20);
/// Longer than any turn or grace, so a match that shows nothing for so long is stuck.
const STANDSTILL: Duration = Duration::from_secs(150);

/// A running client.
pub(crate) struct Client {
    pub(crate) keyboard: DuplexStream,
    pub(crate) lines: Lines<BufReader<DuplexStream>>,
    pub(crate) errors: DuplexStream,
    pub(crate) task: JoinHandle<u8>,
}

impl Client {
    /// Only a client that `has_reader` puts questions that a script would not expect.
    pub(crate) fn start(
        plan: Activity,
        link: Link,
        profile: Arc<Profile>,
        has_reader: bool,
    ) -> Self {
        let [(keyboard, input), (screen, output), (complaints, errors)] =
            [(); 3].map(|()| duplex(1 << 16));
        let terminal = Terminal {
            input: Box::new(input),
            output: Box::new(output),
            errors: Box::new(errors),
            error_width: 0,
            signals: mpsc::channel(1).1,
            front_end: FrontEnd::Plain {
                input_is_terminal: true,
                output_is_terminal: has_reader,
                in_words: false,
            },
        };
        let services = Services { network: Arc::new(link), memory: profile };
        let task = tokio::spawn(tictactoe_ui::run(terminal, Some(plan), services));
        Self { keyboard, lines: BufReader::new(screen).lines(), errors: complaints, task }
    }
}

/// Plays one match at most. After `lifetime`, the client is killed.
pub(crate) async fn play(
    run: Run,
    plan: Activity,
    link: Link,
    profile: Arc<Profile>,
    terms: Terms,
    lifetime: Option<Duration>,
    mut rng: Rng,
) -> Transcript {
    let is_in_lobby = matches!(plan, Activity::Lobby(_));
    let Client { mut keyboard, mut lines, errors: mut complaints, task: client } =
        Client::start(plan, link.clone(), profile.clone(), false);
    let mut transcript = Transcript::new(run);
    let (patience, wait) = match rng.u8(..100) {
        0..20 => (millis(&mut rng, 30_000), PATIENCE),
        20 => (PATIENCE, PATIENCE),
        _ => (PATIENCE, WAIT),
    };
    let began = Instant::now();
    // The timers outlive the loop's turns, because setting them for each line is slow.
    let mut death = pin!(sleep(lifetime.unwrap_or(10 * PATIENCE)));
    let (mut quitting, mut thinking) = (pin!(sleep(patience.min(wait))), pin!(sleep(PATIENCE)));
    let (mut answer, mut is_over, mut shown_at) = (None, false, began);
    loop {
        let typed = tokio::select! {
            biased;
            line = lines.next_line() => {
                let Some(line) = line.unwrap() else { break };
                if is_over {
                    // Someone who came from the lobby is told there what went wrong.
                    if transcript.lines.last().unwrap().starts_with("Champion") && !line.starts_with("Lobby") {
                        transcript.error.clone_from(&line);
                    }
                } else if line == "Reconnecting." && !transcript.positions.is_empty() {
                    answer = None;
                } else if let Some(reply) = reply_to(&line, &transcript, &mut rng) {
                    answer = Some(reply);
                    thinking.as_mut().reset(Instant::now() + thinking_time(terms, &mut rng));
                }
                if line.starts_with("Round ") {
                    quitting.as_mut().reset(began + patience);
                }
                shown_at = Instant::now();
                let has_ended = line.starts_with("Champion");
                transcript.read(line);
                if !has_ended {
                    continue;
                }
                is_over = true;
                "q".into()
            }
            () = &mut death, if !is_over => {
                assert!(lifetime.is_some(), "a client hangs: {:#?}", transcript.lines);
                link.kill();
                client.abort();
                transcript.was_killed = true;
                transcript.record = profile.accounts();
                return transcript;
            }
            () = &mut quitting, if !transcript.left && !is_over => {
                let is_stuck = !transcript.positions.is_empty() && shown_at.elapsed() > STANDSTILL;
                assert!(!is_stuck, "a match stands still: {:#?}", transcript.lines);
                "q".into()
            }
            () = &mut thinking, if answer.is_some() && !transcript.left && !is_over => answer.take().unwrap(),
        };
        transcript.left |= !is_over && (typed == "q" || typed == "n");
        let _ = keyboard.write_all(format!("{typed}\n").as_bytes()).await;
    }
    let mut error = String::new();
    complaints.read_to_string(&mut error).await.unwrap();
    assert_eq!(client.await.unwrap(), u8::from(!error.is_empty()));
    if !is_in_lobby {
        transcript.error = error;
    }
    transcript.record = profile.accounts();
    transcript
}

fn reply_to(line: &str, transcript: &Transcript, rng: &mut Rng) -> Option<String> {
    if line == "Play again? (y/n)" {
        Some(if rng.u8(..4) == 0 { "n" } else { "y" }.into())
    } else if line.ends_with("choose a square (1-9):") {
        let free: Vec<_> = transcript.positions.last()?.1.successors().collect();
        Some(rng.choice(free)?.0.to_string())
    } else if line.starts_with("Type a number") || is_seat(line) {
        // The newest seat that has been shown, which others may be picking too.
        let shown = transcript.lines.iter().rev().take_while(|line| !line.starts_with("Lobby:"));
        let seat = [line].into_iter().chain(shown.map(String::as_str)).find(|line| is_seat(line));
        Some(seat.map_or("w", |seat| seat.trim().split('.').next().unwrap()).into())
    } else {
        None
    }
}

fn is_seat(line: &str) -> bool {
    line.contains(". play ") || line.contains(". return to ")
}

fn thinking_time(terms: Terms, rng: &mut Rng) -> Duration {
    match rng.u8(..40) {
        // Give or take the network, this lands on the deadline.
        0 | 1 => terms.turn().saturating_sub(millis(rng, 130)),
        2 => terms.turn() * 2,
        _ => millis(rng, 1_000),
    }
}
