use std::{fmt::Display, str::FromStr};

use clap::ValueEnum;
use tictactoe_protocol::rules::Seat;

use super::{Kind, Plan};
use crate::{
    error::sentence,
    profile::{Settings, login_name},
    solver::Level,
};

/// One question before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Name,
    Player(Seat),
    Address,
    Room,
    Level,
}

impl Field {
    pub(crate) const fn label(self) -> &'static str {
        match self {
            Self::Name => "Your name",
            Self::Player(Seat::One) => "Name of player 1",
            Self::Player(Seat::Two) => "Name of player 2",
            Self::Address => "Address",
            Self::Room => "Room code",
            Self::Level => "Level",
        }
    }

    /// What an empty answer means, where one is allowed.
    pub(crate) const fn when_empty(self) -> Option<&'static str> {
        match self {
            Self::Address => Some("this machine"),
            Self::Room => Some("none"),
            _ => None,
        }
    }

    /// The possible answers, if they can be listed.
    pub(crate) fn options(self) -> Vec<&'static str> {
        match self {
            Self::Level => Level::value_variants().iter().map(|level| level.name()).collect(),
            _ => vec![],
        }
    }

    pub(super) fn offer(self, settings: &Settings) -> String {
        match self {
            Self::Name => settings.name.clone().unwrap_or_else(login_name).to_string(),
            Self::Address => settings.address.iter().map(ToString::to_string).collect(),
            Self::Level => Level::default().name().into(),
            Self::Player(_) | Self::Room => String::new(),
        }
    }

    /// Puts an answer into the plan, or returns the sentence that refuses it.
    pub(crate) fn apply(self, answer: &str, plan: &mut Plan) -> Result<(), String> {
        match self {
            Self::Name => plan.names[Seat::One] = Some(parse(answer)?),
            Self::Player(seat) => plan.names[seat] = Some(parse(answer)?),
            Self::Address => {
                // People paste the whole command that the host was shown.
                let command = answer.trim().trim_start_matches("tictactoe join ");
                let (address, room) = command.split_once(" --room").unwrap_or((command, ""));
                plan.address = optional(unquoted(address))?;
                plan.room = optional(unquoted(room.trim_start_matches('=')))?;
            }
            Self::Room => {
                let pasted = plan.room.take().filter(|_| plan.kind != Kind::Host);
                plan.room = optional(answer)?.or(pasted);
            }
            Self::Level => {
                let refuse = |_| format!("Choose one of {}.", self.options().join(", "));
                plan.level = Level::from_str(answer, true).map_err(refuse)?;
            }
        }
        Ok(())
    }
}

fn unquoted(word: &str) -> &str {
    let word = word.trim();
    ['"', '\'']
        .iter()
        .find_map(|&quote| word.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(word)
}

fn optional<T: FromStr<Err: Display>>(answer: &str) -> Result<Option<T>, String> {
    (!answer.trim().is_empty()).then(|| parse(answer)).transpose()
}

fn parse<T: FromStr<Err: Display>>(answer: &str) -> Result<T, String> {
    if answer.contains(char::REPLACEMENT_CHARACTER) {
        return Err("That is not UTF-8 text.".into());
    }
    answer.parse().map_err(|error: T::Err| sentence(&error.to_string()))
}
