use tictactoe_protocol::{
    rules::{Match, Phase, Seat, Square},
    wire::ClientMessage,
};

use super::Players;

/// What the player is being asked. The round and move number tell one question from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Square { seat: Seat, round: u32, number: u8 },
    PlayAgain { round: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Square(Square),
    PlayAgain,
}

impl Question {
    /// What `game` wants from this keyboard.
    pub(super) fn of(game: &Match, players: &Players) -> Option<Self> {
        let seat = Seat::ALL.into_iter().find(|&seat| players.here[seat] && game.awaits(seat))?;
        let round = game.round();
        Some(match game.phase() {
            Phase::Playing => Self::Square { seat, round, number: game.board().move_number() },
            _ => Self::PlayAgain { round },
        })
    }

    /// The message that carries `answer`, if that answers this question.
    pub(super) const fn message(self, answer: Answer) -> Option<ClientMessage> {
        match (self, answer) {
            (Self::Square { round, number, .. }, Answer::Square(square)) => {
                Some(ClientMessage::Move { round, number, square })
            }
            (Self::PlayAgain { round }, Answer::PlayAgain) => {
                Some(ClientMessage::Rematch { round })
            }
            _ => None,
        }
    }
}
