//! The things a player is told, and their words. Bots match the manual's fixed lines among them, so
//! those never change.

use tictactoe_protocol::{
    rules::{Board, Ending, Mark, Match, Refusal, RoundResult, Score, Seat, Square},
    tls::Fingerprint,
    wire::{Phrase, Unheard},
};

use super::Players;
use crate::solver::{Hint, TurningPoint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    Connected(Fingerprint),
    Waiting,
    /// How many wait or play on the server, this player among them.
    Headcount(u32),
    Seated,
    Said(Seat, Phrase),
    Unheard(Unheard),
    TurnTime(u32),
    /// A new round, with the board to show. That is empty, unless a watcher comes in late.
    RoundStarted(Match, Board),
    Played(Seat, Square, Board),
    TakenBack(Seat, Square),
    NothingToUndo,
    Unrecorded,
    Refused(Refusal),
    /// A round's result, with the match's ending, which explains a forfeit.
    RoundEnded(RoundResult, Option<Ending>),
    TurningPoint(Seat, TurningPoint),
    Hint(Hint),
    Score(Score),
    AllTime(Score),
    Unsaved,
    SavingAgain,
    WantsRematch(Seat),
    Undecided(Seat),
    Left(Seat),
    OutOfTime(Seat),
    NoAnswer,
    TimeLeft(u32),
    Away(Seat),
    SeatHeld(Seat, u32),
    Back(Seat),
    Reconnecting,
    TimeToReturn(u32),
    Reconnected,
    /// The board, shown again.
    Position(Board),
    AnswerLost,
    MoveHeld(Seat),
    RoundVoided,
    ResultsLost(u64),
    /// For a host: how many wrong room codes have come so far.
    WrongCodes(u64),
    /// The player's rounds stay off this server's leaderboard.
    Unranked,
    /// The seat that was chosen in the lobby has gone, and the player takes any other.
    SeatTaken,
}

impl Notice {
    /// The sentence for a notice that names no player.
    pub(crate) fn text(self) -> String {
        self.line(None).unwrap_or_default()
    }

    /// The sentence for this notice. Before the match starts there are no `players` to name.
    pub(crate) fn line(self, players: Option<&Players>) -> Option<String> {
        let name = |seat: Seat| players.map(|players| players.names[seat].as_str());
        Some(match self {
            Self::Connected(key) => format!("Server fingerprint: {key}"),
            Self::TurnTime(seconds) => format!("Each turn may take {seconds} s."),
            Self::Waiting => "Waiting for an opponent.".into(),
            Self::Headcount(0 | 1) => "Nobody else is playing here yet.".into(),
            Self::Headcount(players) => format!("{players} players are here."),
            Self::Said(seat, phrase) if players?.here[seat] => format!("You say: {phrase}"),
            Self::Said(seat, phrase) => format!("{} says: {phrase}", name(seat)?),
            Self::Unheard(Unheard::TooOften) => {
                "Not sent: wait a moment before you say more.".into()
            }
            Self::Unheard(Unheard::Away) => {
                format!("That was not shown to {}, who is away.", name(players?.you()?.other())?)
            }
            Self::Seated => format!("You are {}.", name(players?.you()?)?),
            Self::RoundStarted(game, _) => {
                let side = |mark| Some(players?.with_mark(game.seat_of(mark), &game));
                format!("Round {}: {} vs {}", game.round(), side(Mark::X)?, side(Mark::O)?)
            }
            Self::Played(seat, square, _) => format!("{} plays {square}.", name(seat)?),
            Self::TakenBack(seat, square) => format!("{} takes back {square}.", name(seat)?),
            Self::NothingToUndo => "There is no move to take back.".into(),
            Self::Unrecorded => {
                "Your record cannot be saved for now. Check record.txt and its folder.".into()
            }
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
            Self::TurningPoint(loser, point) => {
                format!("Turning point: {} {}.", name(loser)?, point.describe())
            }
            Self::Hint(hint) => hint.sentence(),
            Self::Score(score) => format!("Score: {}", players?.tally(score)),
            Self::AllTime(score) => format!("All time: {}", players?.tally(score)),
            Self::Unsaved => "This result may not be saved: the server has trouble writing.".into(),
            Self::SavingAgain => "The server is saving results again.".into(),
            Self::WantsRematch(seat) => format!("{} wants to play again.", name(seat)?),
            Self::Undecided(seat) => format!("{} has yet to answer.", name(seat)?),
            Self::Left(seat) => format!("{} left.", name(seat)?),
            Self::OutOfTime(seat) => format!("{} ran out of time.", name(seat)?),
            Self::NoAnswer => "Time is up, and that counts as a no.".into(),
            Self::TimeLeft(seconds) => format!("{seconds} seconds left."),
            Self::Away(seat) => format!("{} lost the connection.", name(seat)?),
            Self::SeatHeld(seat, seconds) => format!("{} has {seconds} s to return.", name(seat)?),
            Self::Back(seat) => format!("{} is back.", name(seat)?),
            Self::Reconnecting => "Reconnecting.".into(),
            Self::TimeToReturn(seconds) => format!("You have {seconds} s to return."),
            Self::Reconnected => "Reconnected.".into(),
            Self::Position(_) => return None,
            Self::AnswerLost => "Your last answer did not reach the server.".into(),
            Self::MoveHeld(seat) => {
                format!(
                    "That move ends the round, so it waits until {} has returned.",
                    name(seat.other())?
                )
            }
            Self::WrongCodes(count) => {
                format!("Someone may be guessing your room code: {count} or more tries were wrong.")
            }
            Self::Unranked => {
                "You are a guest. A key (ssh-keygen) would put you on the leaderboard.".into()
            }
            Self::SeatTaken => "That seat is gone, so you get another opponent.".into(),
            Self::RoundVoided => "The server lost the open round, so it starts again.".into(),
            Self::ResultsLost(1) => "The server could not save 1 result, which is lost.".into(),
            Self::ResultsLost(count) => {
                format!("The server could not save {count} results, which are lost.")
            }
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
