use serde::{Deserialize, Serialize};

use super::{Board, FirstMove, Mark, Outcome, Refusal, Score, Seat, Square};

/// A round can be lost by forfeit once both players have moved in it.
const MOVES_TO_FORFEIT: usize = 2;

/// The rounds that two players play in a row, with their scoreboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Match {
    first_move: FirstMove,
    round: u32,
    board: Board,
    score: Score,
    phase: Phase,
}

/// What a match is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Playing,
    /// Both players' wish for another round.
    Asking {
        /// Who has said yes already.
        ready: Option<Seat>,
    },
    Over(Ending),
}

/// Why a match is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// This player declined a rematch, quit or did not return.
    Left(Seat),
    /// This player's clock ran out.
    OutOfTime(Seat),
    /// Neither player answered or returned.
    Abandoned,
    /// A match of a fixed length has had its rounds, or has been stopped.
    Completed,
}

/// How a counted round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundResult {
    /// This seat completed a line.
    Won(Seat),
    /// This seat won because the other left or ran out of time.
    WonByForfeit(Seat),
    Draw,
}

/// No play could have led to the match that was described.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("round, board, score and phase disagree")]
pub struct Unreachable;

impl Match {
    pub fn new(first_move: FirstMove) -> Self {
        let score = Score::default();
        Self { first_move, round: 1, board: Board::EMPTY, score, phase: Phase::Playing }
    }

    /// A match that goes on from `board`. If that is finished, `score` has counted it already.
    pub fn resume(first_move: FirstMove, score: Score, board: Board) -> Result<Self, Unreachable> {
        let is_open = board.outcome().is_none();
        let round = (score.rounds() + u64::from(is_open)).try_into().map_err(|_| Unreachable)?;
        let phase = if is_open { Phase::Playing } else { Phase::Asking { ready: None } };
        Unchecked { first_move, round, board, score, phase }.try_into()
    }

    /// Makes a move, and counts the round if the move finishes it.
    pub fn play(&mut self, seat: Seat, square: Square) -> Result<(), Refusal> {
        if self.to_move().ok_or(Refusal::NotAsked)? != seat {
            return Err(Refusal::NotYourTurn);
        }
        self.board = self.board.play(square)?;
        if let Some(result) = self.result() {
            *self.score.tally(result.winner()) += 1;
            self.phase = Phase::Asking { ready: None };
        }
        Ok(())
    }

    /// Notes a wish for another round, which starts once both have asked.
    pub fn rematch(&mut self, seat: Seat) -> Result<(), Refusal> {
        match self.phase {
            Phase::Asking { ready: None } => self.phase = Phase::Asking { ready: Some(seat) },
            Phase::Asking { ready: Some(first) } if first != seat => {
                self.round = self.round.checked_add(1).ok_or(Refusal::NotAsked)?;
                self.board = Board::EMPTY;
                self.phase = Phase::Playing;
            }
            _ => return Err(Refusal::NotAsked),
        }
        Ok(())
    }

    /// Ends the match without counting an open round. The first ending stands.
    pub fn end(&mut self, ending: Ending) {
        if self.ending().is_none() {
            self.phase = Phase::Over(ending);
        }
    }

    /// Ends the match. Whoever caused that loses the open round, if both have moved in it.
    pub fn forfeit(&mut self, ending: Ending) {
        if let (Phase::Playing, Some(loser)) = (self.phase, ending.seat())
            && self.board.moves().len() >= MOVES_TO_FORFEIT
        {
            self.score.wins[loser.other()] += 1;
        }
        self.end(ending);
    }

    /// Ends the match. Whoever caused that loses the open round, even if nobody has moved in it.
    /// Between two rounds, the next is the open one.
    pub fn walk_over(&mut self, ending: Ending) {
        if let Some(loser) = ending.seat() {
            self.start_next_round();
            if self.phase == Phase::Playing {
                self.score.wins[loser.other()] += 1;
            }
        }
        self.end(ending);
    }

    /// Between two rounds, starts the next without asking anyone.
    pub fn start_next_round(&mut self) {
        for seat in Seat::ALL {
            let _ = self.rematch(seat);
        }
    }

    pub const fn first_move(&self) -> FirstMove {
        self.first_move
    }

    /// The current round, counted from 1.
    pub const fn round(&self) -> u32 {
        self.round
    }

    pub const fn board(&self) -> Board {
        self.board
    }

    /// The counted rounds, the current one among them once it has a [result](Self::result).
    pub const fn score(&self) -> Score {
        self.score
    }

    pub const fn phase(&self) -> Phase {
        self.phase
    }

    pub const fn ending(&self) -> Option<Ending> {
        match self.phase {
            Phase::Over(ending) => Some(ending),
            _ => None,
        }
    }

    /// Who has `mark` in this round.
    pub fn seat_of(&self, mark: Mark) -> Seat {
        if self.mark_of(Seat::One) == mark { Seat::One } else { Seat::Two }
    }

    /// The mark of `seat` in this round.
    pub fn mark_of(&self, seat: Seat) -> Mark {
        let swapped = self.first_move == FirstMove::Alternate && self.round.is_multiple_of(2);
        if (seat == Seat::One) != swapped { Mark::X } else { Mark::O }
    }

    /// Who is to move, if a round is being played.
    pub fn to_move(&self) -> Option<Seat> {
        let mark = self.board.to_move().filter(|_| self.phase == Phase::Playing)?;
        Some(self.seat_of(mark))
    }

    /// Whether the match is waiting for a move or an answer from `seat`.
    pub fn awaits(&self, seat: Seat) -> bool {
        match self.phase {
            Phase::Asking { ready } => ready != Some(seat),
            _ => self.to_move() == Some(seat),
        }
    }

    /// How the current round ended, if it counts.
    pub fn result(&self) -> Option<RoundResult> {
        match self.board.outcome() {
            Some(Outcome::Won(mark)) => Some(RoundResult::Won(self.seat_of(mark))),
            Some(Outcome::Draw) => Some(RoundResult::Draw),
            None if self.score.rounds() < u64::from(self.round) => None,
            None => Some(RoundResult::WonByForfeit(self.ending()?.seat()?.other())),
        }
    }

    /// Whether play could have led here.
    fn is_reachable(&self) -> bool {
        let result = self.result();
        let phase_fits = match (self.phase, result) {
            (Phase::Playing, _) => result.is_none(),
            (Phase::Asking { .. }, _) => result.is_some(),
            (Phase::Over(_), _) => true,
        };
        let mut score = self.score;
        phase_fits
            && score.rounds() + u64::from(result.is_none()) == u64::from(self.round)
            && result.is_none_or(|result| *score.tally(result.winner()) > 0)
    }
}

impl Ending {
    /// The player who ended the match, if one did.
    pub const fn seat(self) -> Option<Seat> {
        match self {
            Self::Left(seat) | Self::OutOfTime(seat) => Some(seat),
            Self::Abandoned | Self::Completed => None,
        }
    }
}

impl RoundResult {
    /// Who won, unless it was a draw.
    pub const fn winner(self) -> Option<Seat> {
        match self {
            Self::Won(seat) | Self::WonByForfeit(seat) => Some(seat),
            Self::Draw => None,
        }
    }
}

/// A match as a peer describes it.
#[derive(Deserialize)]
struct Unchecked {
    first_move: FirstMove,
    round: u32,
    board: Board,
    score: Score,
    phase: Phase,
}

impl TryFrom<Unchecked> for Match {
    type Error = Unreachable;

    fn try_from(parts: Unchecked) -> Result<Self, Self::Error> {
        let Unchecked { first_move, round, board, score, phase } = parts;
        let game = Self { first_move, round, board, score, phase };
        game.is_reachable().then_some(game).ok_or(Unreachable)
    }
}
