use std::{fmt::Display, str::FromStr};

use clap::ValueEnum;
use tictactoe_protocol::rules::Seat;

use super::Plan;
use crate::{
    failure::sentence,
    profile::{Settings, login_name},
    solver::Level,
};

/// One question before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Name,
    Player(Seat),
    Address,
    Level,
}

impl Field {
    pub(crate) const fn label(self) -> &'static str {
        match self {
            Self::Name => "Your name",
            Self::Player(Seat::One) => "Name of player 1",
            Self::Player(Seat::Two) => "Name of player 2",
            Self::Address => "Address",
            Self::Level => "Level",
        }
    }

    /// What an empty answer means, where one is allowed.
    pub(crate) const fn when_empty(self) -> Option<&'static str> {
        match self {
            Self::Address => Some("this machine"),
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
            Self::Player(_) => String::new(),
        }
    }

    /// Puts an answer into the plan, or returns the sentence that refuses it.
    pub(crate) fn apply(self, answer: &str, plan: &mut Plan) -> Result<(), String> {
        match self {
            Self::Name => plan.names[Seat::One] = Some(parse(answer)?),
            Self::Player(seat) => plan.names[seat] = Some(parse(answer)?),
            Self::Address => {
                // People paste the whole command that the host was shown.
                let address = answer.trim().trim_start_matches("tictactoe join ").trim_matches('"');
                plan.address = (!address.is_empty()).then(|| parse(address)).transpose()?;
            }
            Self::Level => {
                let refuse = |_| format!("Choose one of {}.", self.options().join(", "));
                plan.level = Level::from_str(answer, true).map_err(refuse)?;
            }
        }
        Ok(())
    }
}

fn parse<T: FromStr<Err: Display>>(answer: &str) -> Result<T, String> {
    if answer.contains(char::REPLACEMENT_CHARACTER) {
        return Err("That is not UTF-8 text.".into());
    }
    answer.parse().map_err(|error: T::Err| sentence(&error.to_string()))
}
