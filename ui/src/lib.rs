//! All that a tictactoe player sees and types. The ui touches nothing of its process, so any
//! number can [`run()`] at once: a program hands each a [`Terminal`], a [`Network`] and a [`Memory`].
//!
//! This API is internal to tictactoe, and may change in any release.
//!
//! Each folder uses only those above it in this list:
//!
//! - `text` cuts text to a width, and lays out tables.
//! - `solver` knows perfect play: the computer's moves, and hints.
//! - `record` counts a player's rounds against each opponent.
//! - `platform` is what a program hands in, and the way from bytes to keys and back.
//! - `play` is a match as a player knows it, the same against every opponent.
//! - `online` reaches servers: their matches, lobbies and scores.
//! - `flow` holds the commands and questions, and decides what follows what.
//! - `plain` and `screen` are the two front ends: how each step looks.
//! - `tournament` has an entrant's and an organiser's steps, in both front ends.
//! - `app` leads a player from step to step, in one front end or the other.

mod app {
    pub(crate) mod plain;
    pub(crate) mod screen;
}
mod error;
mod flow;
mod online;
mod plain;
mod platform;
mod play;
mod record;
mod screen;
mod solver;
#[cfg(test)]
mod testing;
mod text;
mod tournament;

pub use error::{ChangedKey, ConnectError, Error};
pub use flow::{Activity, Join, LobbyVisit, Matchup, Pick, ScoresQuery, Target, command};
pub use online::{Invitation, JoinCommands};
pub use platform::{
    Choices, Event, FrontEnd, Host, KeyCheck, Look, LookFlags, Memory, NearbyGame, Network, Parser,
    Reach, RelayState, Secured, Services, Settings, Signal, System, Terminal, Theme, Venue, Window,
};
pub use record::{Account, CountedMatch, MatchReport, Opponent, RecordEntry, Tally};
pub use screen::LEAVE;
pub use solver::Level;

use plain::Console;
use platform::{Events, LineReader, Output};

/// Carries out a command, or without a command opens the menu. Returns the exit status: 0, or 1 after
/// an error, which has then been written to the terminal.
pub async fn run(terminal: Terminal, command: Option<Activity>, services: Services) -> u8 {
    let Terminal { input, output, errors, error_width, signals, front_end } = terminal;
    let is_terminal = !matches!(front_end, FrontEnd::Plain { output_is_terminal: false, .. });
    let mut output = Output::new(output, errors, signals, is_terminal);
    let outcome = match front_end {
        FrontEnd::Screen { window, theme } => {
            app::screen::run(Events::new(input), &mut output, window, theme, command, services)
                .await
        }
        FrontEnd::Plain { input_is_terminal, in_words, .. } => {
            let console =
                Console::new(LineReader::new(input), &mut output, input_is_terminal, in_words);
            app::plain::run(console, command, services).await
        }
    };
    let written = output.finish().await;
    match outcome.and(written) {
        Ok(()) | Err(Error::OutputClosed | Error::TerminalClosed) => 0,
        Err(error) => {
            let text = format!("error: {error}");
            output.warn(&if error_width > 0 {
                text::wrapped_error(&text, error_width)
            } else {
                text
            });
            let _ = output.finish().await;
            1
        }
    }
}
