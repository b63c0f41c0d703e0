//! Lines in and lines out.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    thread,
};

use tokio::sync::mpsc;

use super::{lines::Lines, reply::Reply};
use crate::{
    failure::Failure,
    platform::{Interrupt, Interrupts},
};

pub(crate) struct Console {
    input: mpsc::Receiver<String>,
    output: Box<dyn Write>,
    interrupts: Interrupts,
    /// Whether a person is typing, as opposed to a script having its answers ready.
    pub(super) at_terminal: bool,
}

impl Console {
    pub(crate) fn standard(interrupts: Interrupts) -> Self {
        let (sender, input) = mpsc::channel(1);
        // Detached, because a read from stdin cannot be cancelled.
        thread::spawn(move || {
            Lines::new(io::stdin().lock()).try_for_each(|line| sender.blocking_send(line))
        });
        let at_terminal = io::stdin().is_terminal();
        Self { input, output: Box::new(io::stdout()), interrupts, at_terminal }
    }

    pub(super) fn say(&mut self, text: impl Display) -> Result<(), Failure> {
        self.output.write_all(format!("{text}\n").as_bytes()).map_err(Failure::of_output)
    }

    /// The next line, or `None` for a wish to quit in any form. A script's lines are taken only
    /// when `asked`, so that each one meets the question it was written for.
    pub(super) async fn listen(&mut self, asked: bool) -> Result<Option<String>, Failure> {
        tokio::select! {
            biased;
            Some(interrupt) = self.interrupts.recv() => match interrupt {
                Interrupt::Quit => Ok(None),
                Interrupt::Hangup => Err(Failure::OutputClosed),
            },
            line = self.input.recv(), if asked || (self.at_terminal && !self.input.is_closed()) => {
                Ok(line.filter(|line| Reply::from(line.as_str()) != Reply::Quit))
            }
            else => std::future::pending().await,
        }
    }

    /// Asks until `parse` accepts a line, giving its reason each time that it does not.
    pub(super) async fn ask<T>(
        &mut self,
        question: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        loop {
            self.say(question)?;
            let Some(line) = self.listen(true).await? else { return Ok(None) };
            match parse(&line) {
                Ok(answer) => return Ok(Some(answer)),
                Err(_) if line.is_empty() => {}
                Err(reason) => self.say(crate::failure::sentence(&reason))?,
            }
        }
    }
}
