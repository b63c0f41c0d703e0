//! The things a player is told, and their words. Bots match these lines, so they never change.

use tictactoe_protocol::rules::{
    Board, Ending, Mark, Match, Refusal, RoundResult, Score, Seat, Square,
};

use super::Players;
use crate::solver::{Hint, TurningPoint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    Waiting,
    Seated,
    /// The board is what to show: empty, unless a watcher comes in late.
    RoundStarted(Match, Board),
    Played(Seat, Square, Board),
    Refused(Refusal),
    /// With the match's ending, which explains a forfeit.
    RoundEnded(RoundResult, Option<Ending>),
    TurningPoint(Seat, TurningPoint),
    Hint(Hint),
    Score(Score),
    WantsRematch(Seat),
    Undecided(Seat),
    Left(Seat),
    OutOfTime(Seat),
    NoAnswer,
}

impl Notice {
    /// The sentence for this notice. Before the match starts there are no `players` to name.
    pub(crate) fn line(self, players: Option<&Players>) -> Option<String> {
        let name = |seat: Seat| players.map(|players| players.names[seat].as_str());
        Some(match self {
            Self::Waiting => "Waiting for an opponent.".into(),
            Self::Seated => format!("You are {}.", name(players?.you()?)?),
            Self::RoundStarted(game, _) => {
                let side = |mark| Some(players?.with_mark(game.seat_of(mark), &game));
                format!("Round {}: {} vs {}", game.round(), side(Mark::X)?, side(Mark::O)?)
            }
            Self::Played(seat, square, _) => format!("{} plays {square}.", name(seat)?),
            Self::Refused(Refusal::Taken(square)) => format!("Square {square} is taken."),
            Self::Refused(Refusal::NotYourTurn) => "It is not your turn.".into(),
            Self::Refused(_) => "No move is due right now.".into(),
            Self::RoundEnded(RoundResult::Draw, _) => "Draw.".into(),
            Self::RoundEnded(RoundResult::Won(seat), _) => format!("{} wins.", name(seat)?),
            Self::RoundEnded(RoundResult::WonByForfeit(seat), ending) => {
                let timed_out = matches!(ending, Some(Ending::OutOfTime(_)));
                let why = if timed_out { "ran out of time" } else { "left" };
                format!("{} wins: {} {why}.", name(seat)?, name(seat.other())?)
            }
            Self::TurningPoint(loser, TurningPoint { move_number, played, better, .. }) => format!(
                "Turning point: {} took {played} on move {move_number}; {better} would have held.",
                name(loser)?
            ),
            Self::Hint(hint) => hint.to_string(),
            Self::Score(score) => format!("Score: {}", players?.tally(score)),
            Self::WantsRematch(seat) => format!("{} wants to play again.", name(seat)?),
            Self::Undecided(seat) => format!("{} has yet to answer.", name(seat)?),
            Self::Left(seat) => format!("{} left.", name(seat)?),
            Self::OutOfTime(seat) => format!("{} ran out of time.", name(seat)?),
            Self::NoAnswer => "Time is up, and that counts as a no.".into(),
        })
    }
}

/// What both players see when a match ends.
pub(crate) fn final_lines(players: &Players, score: Score) -> [String; 3] {
    let champion = score.leader().map_or("none", |seat| &players.names[seat]);
    [
        format!("Final score: {}", players.tally(score)),
        format!("Rounds played: {}", score.rounds()),
        format!("Champion: {champion}"),
    ]
}
