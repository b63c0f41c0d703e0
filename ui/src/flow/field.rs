use std::{fmt::Display, str::FromStr};

use clap::ValueEnum;
use tictactoe_protocol::{
    rules::{FirstMove, Seat},
    text::{Address, RoomCode},
};

use super::Plan;
use crate::{
    error::sentence,
    online::read_pasted,
    platform::{Choices, Settings},
    play::Level,
};

const OPENERS: [(&str, FirstMove); 2] =
    [("player 1", FirstMove::Fixed), ("take turns", FirstMove::Alternate)];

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
    FirstMove,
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
            Self::FirstMove => "Who opens",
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
            Self::FirstMove => OPENERS.map(|(label, _)| label).into(),
            _ => vec![],
        }
    }

    pub(super) fn offer(self, settings: &Settings, choices: &Choices) -> String {
        match self {
            Self::Name => settings.name.iter().map(ToString::to_string).collect(),
            Self::Address => settings.address.iter().map(ToString::to_string).collect(),
            Self::Level => choices.level.unwrap_or_default().name().into(),
            Self::FirstMove => {
                OPENERS[usize::from(choices.first_move == Some(FirstMove::Alternate))].0.into()
            }
            Self::Player(seat) => choices.players[seat].iter().map(ToString::to_string).collect(),
            Self::Room | Self::RequiredRoom => String::new(),
        }
    }

    /// Puts an answer into the plan, or returns the sentence that refuses it.
    pub(crate) fn apply(self, answer: &str, plan: &mut Plan) -> Result<(), String> {
        let refusal = || format!("Choose one of {}.", self.options().join(", "));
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
                *level = Level::from_str(answer, true).map_err(|_| refusal())?;
            }
            (
                Self::FirstMove,
                Plan::Computer { first_move, .. } | Plan::Local { first_move, .. },
            ) => {
                *first_move = OPENERS
                    .iter()
                    .find(|(label, _)| label.eq_ignore_ascii_case(answer))
                    .ok_or_else(refusal)?
                    .1;
            }
            // Cannot happen: a plan is asked only for its own fields.
            _ => {}
        }
        Ok(())
    }
}

/// People paste the whole command that the host was shown, which may name a room too.
fn address_and_room(answer: &str) -> Result<(Option<Address>, Option<RoomCode>), String> {
    let (address, room) = read_pasted(answer);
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
