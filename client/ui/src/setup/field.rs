use std::{fmt::Display, str::FromStr};

use clap::ValueEnum;
use tictactoe_protocol::{
    rules::Seat,
    text::{Address, RoomCode},
};

use super::Plan;
use crate::{error::sentence, invitation, memory::Settings, solver::Level};

/// One question before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Name,
    Player(Seat),
    Address,
    Room,
    /// The same, where going on without one would be a surprise.
    RequiredRoom,
    Level,
}

impl Field {
    pub(crate) const fn label(self) -> &'static str {
        match self {
            Self::Name => "Your name",
            Self::Player(Seat::One) => "Name of player 1",
            Self::Player(Seat::Two) => "Name of player 2",
            Self::Address => "Address",
            Self::Room | Self::RequiredRoom => "Room code",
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
            Self::Name => settings.name.iter().map(ToString::to_string).collect(),
            Self::Address => settings.address.iter().map(ToString::to_string).collect(),
            Self::Level => Level::default().name().into(),
            Self::Player(_) | Self::Room | Self::RequiredRoom => String::new(),
        }
    }

    /// Puts an answer into the plan, or returns the sentence that refuses it.
    pub(crate) fn apply(self, answer: &str, plan: &mut Plan) -> Result<(), String> {
        match (self, plan) {
            (Self::Name, plan) => {
                if let Some(name) = plan.own_name_mut() {
                    *name = Some(parse(answer)?);
                }
            }
            (Self::Player(seat), Plan::Local { names, .. }) => names[seat] = Some(parse(answer)?),
            (
                Self::Address,
                Plan::Join { address, room, .. } | Plan::Watch { address, room, .. },
            ) => {
                (*address, *room) = address_and_room(answer)?;
            }
            (Self::Address, Plan::Scores { address, .. } | Plan::Lobby { address, .. }) => {
                *address = address_and_room(answer)?.0
            }
            (Self::Room, Plan::Host { options, .. }) => options.room = optional(answer)?,
            // An empty answer keeps a room that came with the address.
            (Self::Room, Plan::Join { room, .. } | Plan::Watch { room, .. }) => {
                *room = optional(answer)?.or(room.take());
            }
            (Self::RequiredRoom, Plan::Join { room, .. } | Plan::Watch { room, .. }) => {
                *room = Some(parse(answer)?)
            }
            (Self::Level, Plan::Computer { level, .. }) => {
                let refuse = |_| format!("Choose one of {}.", self.options().join(", "));
                *level = Level::from_str(answer, true).map_err(refuse)?;
            }
            // Cannot happen: a plan is asked only for its own fields.
            _ => {}
        }
        Ok(())
    }
}

/// People paste the whole command that the host was shown, which may name a room too.
fn address_and_room(answer: &str) -> Result<(Option<Address>, Option<RoomCode>), String> {
    let (address, room) = invitation::read_pasted(answer);
    Ok((optional(&address)?, optional(&room)?))
}

fn optional<T: FromStr<Err: Display>>(answer: &str) -> Result<Option<T>, String> {
    if answer.trim().is_empty() { Ok(None) } else { parse(answer).map(Some) }
}

fn parse<T: FromStr<Err: Display>>(answer: &str) -> Result<T, String> {
    if answer.contains(char::REPLACEMENT_CHARACTER) {
        return Err("That is not UTF-8 text.".into());
    }
    answer.parse().map_err(|error: T::Err| sentence(&error.to_string()))
}
