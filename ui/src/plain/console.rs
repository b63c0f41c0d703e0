//! Lines in and lines out.

use std::{fmt::Display, mem};

use super::reply::Reply;
use crate::{
    error::Error,
    platform::{Lines, Output, Signal},
};

pub(crate) struct Console<'a> {
    lines: Lines,
    output: &'a mut Output,
    /// Whether a person is typing, as opposed to a script having its answers ready.
    pub(super) input_is_terminal: bool,
    output_is_terminal: bool,
    input_has_ended: bool,
    /// Whether the other players' phrases are left out.
    pub(super) is_muted: bool,
    /// Whether boards, tables and fingerprints are left out, for a screen reader.
    pub(crate) in_words: bool,
    /// Whether the last wish to quit was a typed `q`, which can still be taken back.
    pub(super) quit_was_typed: bool,
    /// Whether the player has asked to quit, in any way.
    pub(super) has_quit: bool,
    /// An interrupt came while output was being written, and [`listen`](Self::listen) must report it.
    must_quit: bool,
}

impl<'a> Console<'a> {
    pub(crate) const fn new(
        lines: Lines,
        output: &'a mut Output,
        input_is_terminal: bool,
        output_is_terminal: bool,
    ) -> Self {
        Self {
            lines,
            output,
            input_is_terminal,
            output_is_terminal,
            input_has_ended: false,
            must_quit: false,
            is_muted: false,
            in_words: false,
            quit_was_typed: false,
            has_quit: false,
        }
    }

    pub(super) fn say(&mut self, text: impl Display) {
        self.output.write(&format!("{text}\n"));
    }

    /// The bell has a line to itself, so that every fixed line still stands alone.
    pub(super) fn ring(&mut self) {
        if self.output_is_terminal {
            self.say("\x07");
        }
    }

    /// Says something on standard error.
    pub(super) fn warn(&mut self, line: &str) {
        self.output.warn(line);
    }

    /// Waits until what was said has been written, or until an interrupt. Every loop that says
    /// things calls this, so a slow reader slows the game down and nothing piles up.
    pub(super) async fn flush(&mut self) -> Result<(), Error> {
        while !self.output.is_idle() && !self.output.was_interrupted() {
            self.must_quit |= self.output.next().await? == Some(Signal::Quit);
        }
        Ok(())
    }

    /// The next line, or `None` for a wish to quit in any form. Unless a line is `wanted`,
    /// it stays where it is and only an interrupt ends the wait.
    pub(super) async fn listen(&mut self, wanted: bool) -> Result<Option<String>, Error> {
        self.quit_was_typed = false;
        while !mem::take(&mut self.must_quit) {
            tokio::select! {
                biased;
                signal = self.output.next() => self.must_quit = signal? == Some(Signal::Quit),
                line = self.lines.next(), if wanted => {
                    self.input_has_ended = line.is_none();
                    let line = line.filter(|line| Reply::from(line.as_str()) != Reply::Quit);
                    self.has_quit |= line.is_none();
                    self.quit_was_typed = line.is_none() && !self.input_has_ended;
                    return Ok(line);
                }
            }
        }
        if self.input_is_terminal {
            // The terminal has echoed `^C`, and the next line must stand alone.
            self.say("");
        }
        self.has_quit = true;
        Ok(None)
    }

    /// Whether a question would be both seen and answered by a person.
    pub(super) const fn can_converse(&self) -> bool {
        self.input_is_terminal && self.output_is_terminal
    }

    /// Whether lines can come unasked. A script's do not: each waits for its question.
    pub(super) const fn is_live(&self) -> bool {
        self.input_is_terminal && !self.input_has_ended
    }

    /// Asks until `parse` accepts a line, giving its reason each time that it does not.
    pub(super) async fn ask<T>(
        &mut self,
        question: &str,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        loop {
            self.say(question);
            self.flush().await?;
            let Some(line) = self.listen(true).await? else { return Ok(None) };
            match parse(&line) {
                Ok(answer) => return Ok(Some(answer)),
                Err(_) if line.is_empty() => {}
                Err(reason) => self.say(reason),
            }
        }
    }
}
