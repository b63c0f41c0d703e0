//! Lines in and lines out.

use std::{
    cell::LazyCell,
    fmt::Display,
    io::{self, IsTerminal, Write},
    thread,
};

use tokio::sync::mpsc;

use super::{lines::Lines, reply::Reply};
use crate::{
    error::Error,
    platform::{Interrupt, Interrupts},
};

pub(crate) struct Console {
    /// Started on first use, so that `scores` leaves a script's input alone.
    input: LazyCell<mpsc::Receiver<String>>,
    output: Box<dyn Write>,
    interrupts: Interrupts,
    told_end: bool,
    to_terminal: bool,
    /// Whether a person is typing, as opposed to a script having its answers ready.
    pub(super) at_terminal: bool,
}

impl Console {
    pub(crate) fn standard(interrupts: Interrupts) -> Self {
        let input = LazyCell::new(read_stdin as fn() -> _);
        let (at_terminal, to_terminal) = (io::stdin().is_terminal(), io::stdout().is_terminal());
        Self {
            input,
            output: Box::new(io::stdout()),
            interrupts,
            told_end: false,
            to_terminal,
            at_terminal,
        }
    }

    pub(super) fn say(&mut self, text: impl Display) -> Result<(), Error> {
        // A terminal refuses output only once it has closed.
        let explain = |error| {
            if self.to_terminal { Error::OutputClosed } else { Error::of_output(error) }
        };
        self.output.write_all(format!("{text}\n").as_bytes()).map_err(explain)
    }

    /// The next line, or `None` for a wish to quit in any form. Unless a line is `wanted`,
    /// it stays where it is and only an interrupt ends the wait.
    pub(super) async fn listen(&mut self, wanted: bool) -> Result<Option<String>, Error> {
        tokio::select! {
            biased;
            Some(interrupt) = self.interrupts.recv() => match interrupt {
                // The terminal has echoed `^C`, and the next line must stand alone.
                Interrupt::Quit if self.at_terminal => self.say("").map(|()| None),
                Interrupt::Quit => Ok(None),
                Interrupt::Hangup => Err(Error::OutputClosed),
            },
            line = async { self.input.recv().await }, if wanted => {
                self.told_end = line.is_none();
                Ok(line.filter(|line| Reply::from(line.as_str()) != Reply::Quit))
            }
            else => std::future::pending().await,
        }
    }

    /// Whether a question would be both seen and answered by a person.
    pub(super) const fn can_converse(&self) -> bool {
        self.at_terminal && self.to_terminal
    }

    /// Whether lines can come unasked. A script's do not: each waits for its question.
    pub(super) fn is_live(&self) -> bool {
        self.at_terminal && !self.told_end
    }

    /// Asks until `parse` accepts a line, giving its reason each time that it does not.
    pub(super) async fn ask<T>(
        &mut self,
        question: &str,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        loop {
            self.say(question)?;
            let Some(line) = self.listen(true).await? else { return Ok(None) };
            match parse(&line) {
                Ok(answer) => return Ok(Some(answer)),
                Err(_) if line.is_empty() => {}
                Err(reason) => self.say(reason)?,
            }
        }
    }
}

fn read_stdin() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    // Detached, because a read from stdin cannot be cancelled.
    thread::spawn(move || {
        Lines::new(io::stdin().lock()).try_for_each(|line| sender.blocking_send(line))
    });
    lines
}
