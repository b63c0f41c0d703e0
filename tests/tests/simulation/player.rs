//! Someone at a real client in plain mode, who dawdles, sleeps and quits at random.

use std::{sync::Arc, time::Duration};

use fastrand::Rng;
use tictactoe_protocol::{files::FileError, text::Name, wire::Terms};
use tictactoe_ui::{FrontEnd, Memory, Plan, Services, Settings, Terminal};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, duplex},
    sync::mpsc,
    time::{Instant, sleep_until},
};

use crate::{
    network::{Link, millis},
    transcript::Transcript,
};

pub(crate) fn name(player: usize) -> Name {
    format!("P{player}").parse().unwrap()
}

pub(crate) async fn play(
    player: usize,
    plan: Plan,
    link: Link,
    terms: Terms,
    mut rng: Rng,
) -> Transcript {
    let [(mut keyboard, input), (screen, output), (mut complaints, errors)] =
        [(); 3].map(|()| duplex(1 << 16));
    let terminal = Terminal {
        input: Box::new(input),
        output: Box::new(output),
        errors: Box::new(errors),
        signals: mpsc::channel(1).1,
        front_end: FrontEnd::Plain { input_is_terminal: true, output_is_terminal: false },
    };
    let services = Services { network: Arc::new(link), memory: Arc::new(NoMemory) };
    let client = tokio::spawn(tictactoe_ui::run(terminal, Some(plan), services));

    let (mut lines, mut transcript) = (BufReader::new(screen).lines(), Transcript::new(player));
    let patience =
        if rng.u8(..5) == 0 { millis(&mut rng, 30_000) } else { Duration::from_secs(400) };
    let quit_at = Instant::now() + patience;
    let (mut answer, mut answer_at) = (None, quit_at);
    loop {
        let typed = tokio::select! {
            biased;
            line = lines.next_line() => {
                let Some(line) = line.unwrap() else { break };
                if line == "Reconnecting." {
                    answer = None;
                } else if let Some(reply) = reply_to(&line, &transcript, &mut rng) {
                    (answer, answer_at) = (Some(reply), Instant::now() + thinking_time(terms, &mut rng));
                }
                transcript.read(line);
                continue;
            }
            () = sleep_until(quit_at), if !transcript.left => "q".into(),
            () = sleep_until(answer_at), if answer.is_some() && !transcript.left => answer.take().unwrap(),
        };
        transcript.left |= typed == "q" || typed == "n";
        let _ = keyboard.write_all(format!("{typed}\n").as_bytes()).await;
    }
    complaints.read_to_string(&mut transcript.error).await.unwrap();
    assert_eq!(client.await.unwrap(), u8::from(!transcript.error.is_empty()));
    transcript
}

fn reply_to(line: &str, transcript: &Transcript, rng: &mut Rng) -> Option<String> {
    if line == "Play again? (y/n)" {
        Some(if rng.u8(..4) == 0 { "n" } else { "y" }.into())
    } else if line.ends_with("choose a square (1-9):") {
        let free: Vec<_> = transcript.positions.last()?.1.successors().collect();
        Some(rng.choice(free)?.0.to_string())
    } else {
        None
    }
}

fn thinking_time(terms: Terms, rng: &mut Rng) -> Duration {
    match rng.u8(..40) {
        // Give or take the network, this lands on the deadline.
        0 | 1 => terms.turn().saturating_sub(millis(rng, 130)),
        2 => terms.turn() * 2,
        _ => millis(rng, 1_000),
    }
}

struct NoMemory;

impl Memory for NoMemory {
    fn settings(&self) -> Result<Settings, FileError> {
        Ok(Settings::default())
    }

    fn remember(&self, _: Settings) -> Result<(), FileError> {
        Ok(())
    }

    fn login_name(&self) -> Name {
        Name::default()
    }
}
