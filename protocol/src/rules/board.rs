use serde::{Deserialize, Serialize, Serializer};

use super::{Mark, Square};

/// One round: the moves so far, in order. [`Board::play`] is the only way to change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Vec<Square>")]
pub struct Board {
    moves: [Square; 9],
    played: u8,
    marks: [Option<Mark>; 9],
    outcome: Option<Outcome>,
}

/// How a board was finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This mark has three in a line.
    Won(Mark),
    Draw,
}

/// Why the rules turn down a move or a request for a rematch. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("square {0} is taken")]
    Taken(Square),
    #[error("it is not your turn")]
    NotYourTurn,
    /// The match is not asking for this: it has moved on, or has had this answer.
    #[error("that question is not open")]
    NotAsked,
}

impl Board {
    pub const EMPTY: Self = Self { moves: Square::ALL, played: 0, marks: [None; 9], outcome: None };

    /// The board after the next player marks `square`.
    pub fn play(mut self, square: Square) -> Result<Self, Refusal> {
        let mark = self.to_move().ok_or(Refusal::NotAsked)?;
        if self.mark_at(square).is_some() {
            return Err(Refusal::Taken(square));
        }
        self.marks[square.index()] = Some(mark);
        self.moves[usize::from(self.played)] = square;
        self.played += 1;
        if self.winning_lines().next().is_some() {
            self.outcome = Some(Outcome::Won(mark));
        } else if self.played == 9 {
            self.outcome = Some(Outcome::Draw);
        }
        Ok(self)
    }

    /// The moves so far. X made the first.
    pub fn moves(&self) -> &[Square] {
        &self.moves[..usize::from(self.played)]
    }

    /// The number of the next move, counted from 1.
    pub const fn move_number(&self) -> u8 {
        self.played + 1
    }

    /// The mark in `square`, unless it is free.
    pub const fn mark_at(&self, square: Square) -> Option<Mark> {
        self.marks[square.index()]
    }

    /// Whose turn it is, unless the board is finished.
    pub const fn to_move(&self) -> Option<Mark> {
        match (self.outcome, self.played % 2) {
            (Some(_), _) => None,
            (None, 0) => Some(Mark::X),
            (None, _) => Some(Mark::O),
        }
    }

    /// How the board was finished, unless play goes on.
    pub const fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Each legal move, with the board that it leads to.
    pub fn successors(self) -> impl Iterator<Item = (Square, Self)> {
        Square::ALL.into_iter().filter_map(move |square| Some((square, self.play(square).ok()?)))
    }

    /// The completed lines. One move can complete two.
    pub fn winning_lines(self) -> impl Iterator<Item = [Square; 3]> {
        Square::LINES.into_iter().filter(move |line| {
            let [a, b, c] = line.map(|square| self.mark_at(square));
            a.is_some() && a == b && b == c
        })
    }
}

impl TryFrom<Vec<Square>> for Board {
    type Error = Refusal;

    fn try_from(moves: Vec<Square>) -> Result<Self, Refusal> {
        moves.into_iter().try_fold(Self::EMPTY, Self::play)
    }
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.moves().serialize(serializer)
    }
}
