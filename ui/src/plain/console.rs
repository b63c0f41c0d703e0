//! Lines in and lines out.

use std::{fmt::Display, mem};

use tokio::time::Instant;

use super::{figures, reply::Reply};
use crate::{
    error::Error,
    flow::Audience,
    platform::{LineReader, Output, REACTION_TIME, Signal, encoding_warning},
    play::{Notice, Players},
};

pub(crate) struct Console<'a> {
    lines: LineReader,
    input: Source,
    output: &'a mut Output,
    /// Whether boards, tables and fingerprints are left out, for a screen reader.
    pub(crate) in_words: bool,
    /// Whether an interrupt came while output was being written, which the next wait must report.
    has_pending_interrupt: bool,
    /// When a match last ended with its question unanswered.
    lapsed_at: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Each line waits for its question.
    Script,
    /// A line may come at any time.
    Keyboard,
    Ended,
}

/// What ends a wait for the player.
pub(crate) enum Response {
    Line(String),
    /// A typed `q`, which the player can still take back.
    Quit,
    /// An interrupt, or the end of the input.
    Stop,
}

impl<'a> Console<'a> {
    pub(crate) const fn new(
        lines: LineReader,
        output: &'a mut Output,
        input_is_terminal: bool,
        in_words: bool,
    ) -> Self {
        let input = if input_is_terminal { Source::Keyboard } else { Source::Script };
        Self { lines, input, output, in_words, has_pending_interrupt: false, lapsed_at: None }
    }

    pub(crate) const fn audience(&self) -> Audience {
        match self.input {
            Source::Keyboard if self.output.is_terminal() => Audience::Person,
            Source::Keyboard => Audience::Typist,
            Source::Script | Source::Ended => Audience::Script,
        }
    }

    /// Whether a line may come although nothing has been asked.
    pub(crate) fn is_live(&self) -> bool {
        self.input == Source::Keyboard
    }

    pub(crate) fn has_input_ended(&self) -> bool {
        self.input == Source::Ended
    }

    pub(crate) fn say(&mut self, text: impl Display) {
        self.output.write(&format!("{text}\n"));
    }

    pub(crate) fn say_all(&mut self, lines: impl IntoIterator<Item: Display>) {
        for line in lines {
            self.say(line);
        }
    }

    /// Says a notice's sentence, if it has one.
    pub(crate) fn tell(&mut self, notice: Notice, players: Option<&Players>) {
        match notice.line(players) {
            Some(line) if self.in_words => self.say_all(figures::for_the_ear(notice, line)),
            line => self.say_all(line),
        }
    }

    /// Rings the bell on a line of its own, so that every fixed line still stands alone.
    pub(crate) fn ring(&mut self) {
        if self.output.is_terminal() {
            self.say("\x07");
        }
    }

    /// Writes a warning to standard error.
    pub(crate) fn warn(&mut self, text: impl Display) {
        self.output.warn(&format!("warning: {text}"));
    }

    /// Writes a note to standard error.
    pub(crate) fn note(&mut self, text: impl Display) {
        self.output.warn(&format!("note: {text}"));
    }

    /// Waits until what was said has been written, or until an interrupt. Every loop that says
    /// things calls this, so a slow reader slows the game down and nothing piles up.
    pub(crate) async fn flush(&mut self) -> Result<(), Error> {
        while !self.output.is_idle() && !self.output.was_interrupted() {
            self.has_pending_interrupt |= self.output.next().await? == Some(Signal::Quit);
        }
        Ok(())
    }

    /// Waits for the player. Unless a line `is_wanted`, the input is left unread and only an
    /// interrupt ends the wait. Cancel safe.
    pub(crate) async fn listen(&mut self, is_wanted: bool) -> Result<Response, Error> {
        while !mem::take(&mut self.has_pending_interrupt) {
            tokio::select! {
                biased;
                signal = self.output.next() => {
                    self.has_pending_interrupt = signal? == Some(Signal::Quit);
                }
                line = self.lines.next(), if is_wanted => return Ok(self.hear(line)),
            }
        }
        if self.input == Source::Keyboard {
            // The terminal has echoed `^C`, and the next line must stand alone.
            self.say("");
        }
        Ok(Response::Stop)
    }

    fn hear(&mut self, line: Option<String>) -> Response {
        let Some(line) = line else {
            if self.input == Source::Keyboard {
                self.say("");
            }
            self.input = Source::Ended;
            return Response::Stop;
        };
        self.say_all(encoding_warning(&line));
        let is_late =
            self.is_live() && self.lapsed_at.take().is_some_and(|at| at.elapsed() < REACTION_TIME);
        match Reply::from(line.as_str()) {
            Reply::Quit => Response::Quit,
            Reply::Square(_) | Reply::Yes | Reply::No if is_late => {
                self.say("That came too late for the last match, so it does not count.");
                // An empty line has the new question asked again.
                Response::Line(String::new())
            }
            _ => Response::Line(line),
        }
    }

    /// Notes that a match has ended with its question unanswered. An answer that a person is typing
    /// just now must not answer whatever is asked next.
    pub(crate) fn note_lapse(&mut self) {
        self.lapsed_at = Some(Instant::now());
    }

    /// Asks, and returns the answer. `None` means that the player quits instead.
    pub(crate) async fn ask(&mut self, question: &str) -> Result<Option<String>, Error> {
        self.say(question);
        self.flush().await?;
        match self.listen(true).await? {
            Response::Line(line) => Ok(Some(line)),
            Response::Quit | Response::Stop => Ok(None),
        }
    }

    pub(crate) async fn unless_interrupted<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<Option<T>, Error> {
        tokio::select! {
            done = work => Ok(Some(done)),
            interrupt = self.listen(false) => interrupt.map(|_| None),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::{io::sink, sync::mpsc, time::sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_square_typed_just_as_its_match_ends_answers_nothing_else() {
        for (is_typed, pause, answer) in [
            (true, REACTION_TIME / 2, ""),
            (true, REACTION_TIME, "5"),
            (false, REACTION_TIME / 2, "5"),
        ] {
            let mut output =
                Output::new(Box::new(sink()), Box::new(sink()), mpsc::channel(1).1, true);
            let lines = LineReader::new(Box::new(&b"5\n"[..]));
            let mut console = Console::new(lines, &mut output, is_typed, false);
            console.note_lapse();
            sleep(pause).await;
            assert_eq!(console.ask("Which?").await.unwrap().unwrap(), answer);
        }
    }
}
