use clap::ValueEnum;
use fastrand::Rng;
use tictactoe_protocol::rules::{Board, Mark, Square};

use super::search::{best_moves, threats};

/// How well the computer plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Level {
    /// Plays at random
    Easy,
    /// Takes a win, or else blocks yours
    #[default]
    Medium,
    /// Never loses
    Perfect,
}

impl Level {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Perfect => "perfect",
        }
    }

    /// The moves among which this level picks at random.
    fn candidates(self, board: Board, mark: Mark) -> Vec<Square> {
        let any = || board.successors().map(|(square, _)| square).collect();
        match self {
            Self::Easy => any(),
            Self::Medium => {
                let urgent = [threats(board, mark), threats(board, mark.other())];
                urgent.into_iter().find(|squares| !squares.is_empty()).unwrap_or_else(any)
            }
            Self::Perfect => best_moves(board),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Computer {
    level: Level,
    rng: Rng,
}

impl Computer {
    pub(crate) fn new(level: Level, seed: Option<u64>) -> Self {
        Self { level, rng: seed.map_or_else(Rng::new, Rng::with_seed) }
    }

    pub(crate) fn choose(&mut self, board: Board) -> Option<Square> {
        self.rng.choice(self.level.candidates(board, board.to_move()?))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use tictactoe_protocol::rules::Outcome;

    use super::*;
    use crate::testing::board;

    /// The outcome of every line of play against every move that `level` might pick as `mark`.
    fn outcomes(level: Level, mark: Mark, board: Board) -> Vec<Outcome> {
        if let Some(outcome) = board.outcome() {
            return vec![outcome];
        }
        let own = level.candidates(board, mark);
        let possible = |square: &Square| board.to_move() != Some(mark) || own.contains(square);
        let next = board.successors().filter(|(square, _)| possible(square));
        next.flat_map(|(_, next)| outcomes(level, mark, next)).collect()
    }

    fn choices(level: Level, moves: &str) -> HashSet<u8> {
        let choose = |seed| Computer::new(level, Some(seed)).choose(board(moves)).unwrap().number();
        (0..200).map(choose).collect()
    }

    #[test]
    fn perfect_never_loses_from_either_side_and_medium_can() {
        for mark in [Mark::X, Mark::O] {
            let (won, lost) = (Outcome::Won(mark), Outcome::Won(mark.other()));
            let perfect = outcomes(Level::Perfect, mark, Board::EMPTY);
            assert!(perfect.contains(&won) && !perfect.contains(&lost));
            assert!(outcomes(Level::Medium, mark, Board::EMPTY).contains(&lost));
        }
    }

    #[test]
    fn perfect_varies_among_its_best_moves_and_wins_at_once() {
        assert_eq!(choices(Level::Perfect, "5"), [1, 3, 7, 9].into());
        assert_eq!(choices(Level::Perfect, "1253"), [9].into());
    }

    #[test]
    fn medium_wins_before_it_blocks_and_easy_does_neither() {
        assert_eq!(choices(Level::Medium, "1425"), [3].into());
        assert_eq!(choices(Level::Medium, "142"), [3].into());
        assert_eq!(choices(Level::Easy, "1425"), [3, 6, 7, 8, 9].into());
    }
}
