//! The questions before a game: their words, the answers to offer, and what an answer means.

use std::{ops::RangeInclusive, str::FromStr, time::Duration};

use clap::ValueEnum;
use tictactoe_protocol::{
    config::Config,
    rules::{FirstMove, Seat},
    text::{DestinationError, RelayAddressError, TextError},
};

use super::activity::{Activity, Join, Matchup};
use crate::{
    online::read_pasted,
    platform::{Choices, Settings, half_width},
    solver::Level,
};

const OPENERS: [(&str, FirstMove); 2] =
    [("player 1", FirstMove::Fixed), ("take turns", FirstMove::Alternate)];

const FROM_NOTHING: &str = "zero";
const FROM_LAST: &str = "saved points";

/// One question before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Name,
    Player(Seat),
    Address,
    /// The room to join or watch.
    RequiredRoom,
    /// The room that a host opens, if any.
    OwnRoom,
    /// The relay for a host, if any. Unlike a tournament's, it is remembered.
    Relay,
    TournamentRelay,
    Minutes,
    TurnTime,
    Resume,
    Level,
    FirstMove,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadAnswer {
    #[error("that is not UTF-8 text")]
    NotUtf8,
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Address(#[from] DestinationError),
    #[error(transparent)]
    Relay(#[from] RelayAddressError),
    #[error("a relay brings a code of its own, so have a room code or a relay, but not both")]
    RoomAndRelay,
    #[error("give a whole number from {} to {}", .0.start(), .0.end())]
    NotIn(RangeInclusive<u64>),
    #[error("choose one of {}", .0.options().join(", "))]
    NotAnOption(Field),
}

impl Field {
    /// What stands for an [extra](Self::is_extra) that is left empty.
    pub(crate) const NONE: &str = "none";

    pub(crate) const fn label(self) -> &'static str {
        match self {
            Self::Name => "Your name",
            Self::Player(Seat::One) => "Name of player 1",
            Self::Player(Seat::Two) => "Name of player 2",
            Self::Address => "Address",
            Self::RequiredRoom | Self::OwnRoom => "Room code",
            Self::Relay => "Relay, for a friend elsewhere",
            Self::TournamentRelay => "Relay, for people elsewhere",
            Self::Minutes => "Minutes",
            Self::TurnTime => "Seconds for a turn",
            Self::Resume => "Start from",
            Self::Level => "Level",
            Self::FirstMove => "Who opens",
        }
    }

    /// What a form says of the field while it has the focus.
    pub(crate) const fn advice(self) -> &'static str {
        match self {
            Self::Name | Self::Player(_) => "Up to 20 characters, in any script.",
            Self::Address => "Type it, or paste the whole line that you were sent.",
            Self::RequiredRoom => "You meet whoever gives the same code.",
            Self::OwnRoom => "With a code, only those who know it get in.",
            Self::Relay => {
                "Such as bore.pub. It passes the game on, encrypted, and sees your addresses."
            }
            Self::TournamentRelay => "Leave it empty if everyone is on this network.",
            Self::Minutes => "How long new matches go on starting.",
            Self::TurnTime => "Small children need longer. 0 turns the clock off.",
            Self::Resume => "The saved points resume a tournament that was cut off.",
            Self::Level => "Hard can be beaten. Perfect cannot.",
            Self::FirstMove => "X opens every round.",
        }
    }

    /// Whether most players do without it.
    pub(crate) const fn is_extra(self) -> bool {
        matches!(self, Self::OwnRoom | Self::Relay | Self::TournamentRelay)
    }

    /// What an empty answer means, where that is allowed.
    pub(crate) const fn when_empty(self) -> Option<&'static str> {
        match self {
            Self::Address => Some("this machine"),
            _ if self.is_extra() => Some(Self::NONE),
            _ => None,
        }
    }

    /// The possible answers, if they can be listed.
    pub(crate) fn options(self) -> Vec<&'static str> {
        match self {
            Self::Level => Level::value_variants().iter().map(|level| level.name()).collect(),
            Self::FirstMove => OPENERS.map(|(label, _)| label).into(),
            Self::Resume => vec![FROM_NOTHING, FROM_LAST],
            _ => vec![],
        }
    }

    pub(super) fn offer(self, settings: &Settings, choices: &Choices) -> String {
        match self {
            Self::Name => settings.name.iter().map(ToString::to_string).collect(),
            Self::Address => settings.address.iter().map(ToString::to_string).collect(),
            Self::Relay => choices.relay.iter().flatten().map(ToString::to_string).collect(),
            Self::Level => choices.level.unwrap_or_default().name().into(),
            Self::FirstMove => {
                OPENERS[usize::from(choices.first_move == Some(FirstMove::Alternate))].0.into()
            }
            Self::Player(seat) => choices.players[seat].iter().map(ToString::to_string).collect(),
            Self::Minutes => Config::DEFAULT_MINUTES.to_string(),
            Self::TurnTime => Config::for_tournament().terms.turn_seconds.to_string(),
            Self::Resume => FROM_NOTHING.into(),
            Self::RequiredRoom | Self::OwnRoom | Self::TournamentRelay => String::new(),
        }
    }

    /// Puts an answer into the activity that asked for it, and into `choices` if it is offered again.
    pub(super) fn apply(
        self,
        answer: &str,
        activity: &mut Activity,
        choices: &mut Choices,
    ) -> Result<(), BadAnswer> {
        if answer.contains(char::REPLACEMENT_CHARACTER) && self.options().is_empty() {
            return Err(BadAnswer::NotUtf8);
        }
        match (self, activity) {
            (Self::Name, activity) => activity.set_name(Some(answer.parse()?)),
            // People paste the whole command that the host was shown, which may name a room too.
            (Self::Address, Activity::Play(Matchup::Join(Join { server, .. }))) => {
                let (address, room) = read_pasted(answer);
                server.address = optional(&address)?;
                server.room = optional(&room)?;
            }
            (Self::RequiredRoom, activity) => {
                if let Some(server) = activity.server_mut() {
                    server.room = Some(answer.parse()?);
                }
            }
            (Self::Player(seat), Activity::Play(Matchup::Local { names, .. })) => {
                names[seat] = Some(answer.parse()?);
                choices.players[seat].clone_from(&names[seat]);
            }
            (Self::OwnRoom, Activity::Play(Matchup::Host { config, .. })) => {
                config.room = optional(answer)?;
            }
            (Self::Relay, Activity::Play(Matchup::Host { config, .. })) => {
                // At a plain prompt, an empty line takes the remembered relay, so a word must decline it.
                let is_declined = answer.trim().eq_ignore_ascii_case(Self::NONE);
                let via = if is_declined { None } else { optional(answer)? };
                if via.is_some() && config.room.is_some() {
                    return Err(BadAnswer::RoomAndRelay);
                }
                choices.relay = Some(via.clone());
                **config = Config { room: config.room.take(), ..Config::for_host(via) };
            }
            (Self::TournamentRelay, Activity::Organise { config, .. }) => {
                config.via = optional(answer)?;
            }
            (Self::Minutes, Activity::Organise { config, .. }) => {
                config.tournament =
                    Some(Duration::from_mins(number(answer, 1..=Config::MAX_MINUTES)?));
            }
            (Self::TurnTime, Activity::Organise { config, .. }) => {
                config.terms.turn_seconds = number(answer, 0..=Config::MAX_SECONDS.into())? as u32;
            }
            (Self::Resume, Activity::Organise { config, .. }) => {
                let chosen =
                    self.options().into_iter().find(|option| option.eq_ignore_ascii_case(answer));
                config.resume = chosen.ok_or(BadAnswer::NotAnOption(self))? == FROM_LAST;
            }
            (Self::Level, Activity::Play(Matchup::Computer { level, .. })) => {
                let chosen = <Level as ValueEnum>::from_str(answer, true);
                *level = chosen.map_err(|_| BadAnswer::NotAnOption(self))?;
                choices.level = Some(*level);
            }
            (
                Self::FirstMove,
                Activity::Play(
                    Matchup::Local { first_move, .. } | Matchup::Computer { first_move, .. },
                ),
            ) => {
                let opener = OPENERS.iter().find(|(label, _)| label.eq_ignore_ascii_case(answer));
                *first_move = opener.ok_or(BadAnswer::NotAnOption(self))?.1;
                choices.first_move = Some(*first_move);
            }
            _ => {}
        }
        Ok(())
    }
}

fn number(answer: &str, range: RangeInclusive<u64>) -> Result<u64, BadAnswer> {
    let digits: String = answer.trim().chars().map(half_width).collect();
    digits.parse().ok().filter(|number| range.contains(number)).ok_or(BadAnswer::NotIn(range))
}

fn optional<T: FromStr>(answer: &str) -> Result<Option<T>, T::Err> {
    if answer.trim().is_empty() { Ok(None) } else { answer.parse().map(Some) }
}
