//! The computer as an opponent, at each of its levels.

use clap::ValueEnum;
use fastrand::Rng;
use tictactoe_protocol::rules::{Board, Mark, Square};

use super::{best_moves, threats};

/// How often `hard` looks further ahead than the next move.
const HARD_FORESIGHT: f64 = 0.8;

/// How well the computer plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Level {
    /// Plays at random
    Easy,
    /// Takes a win, or else blocks yours
    #[default]
    Medium,
    /// Also sees most forks coming, but can be beaten
    Hard,
    /// Never loses
    Perfect,
}

impl Level {
    /// The level's name, as `--level` takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Perfect => "perfect",
        }
    }

    /// The moves among which this level picks at random. `hard` mostly keeps only the best of them.
    fn candidates(self, board: Board, mark: Mark) -> Vec<Square> {
        let any = || board.successors().map(|(square, _)| square).collect();
        match self {
            Self::Easy => any(),
            Self::Medium | Self::Hard => {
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
        let mut candidates = self.level.candidates(board, board.to_move()?);
        if self.level == Level::Hard && self.rng.f64() < HARD_FORESIGHT {
            let best = best_moves(board);
            candidates.retain(|square| best.contains(square));
        }
        self.rng.choice(candidates)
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
    fn hard_never_misses_a_win_or_a_block() {
        let (mut hard, mut random) =
            (Computer::new(Level::Hard, Some(1)), Computer::new(Level::Easy, Some(2)));
        for _ in 0..500 {
            let mut board = Board::EMPTY;
            while let Some(mark) = board.to_move() {
                assert!(
                    Level::Medium.candidates(board, mark).contains(&hard.choose(board).unwrap())
                );
                board = board.play(random.choose(board).unwrap()).unwrap();
            }
        }
    }

    /// The table in docs/reference.md: wins, draws and losses in per cent.
    #[test]
    fn each_level_is_as_strong_as_the_manual_says() {
        const ROUNDS: usize = 1000;
        let measure = |level, opponent| {
            let (mut players, mut counts) =
                ([Computer::new(level, Some(1)), Computer::new(opponent, Some(2))], [0; 3]);
            for round in 0..ROUNDS {
                let (mut board, own) = (Board::EMPTY, [Mark::X, Mark::O][round % 2]);
                while let Some(mark) = board.to_move() {
                    board = board
                        .play(players[usize::from(mark != own)].choose(board).unwrap())
                        .unwrap();
                }
                counts[match board.outcome() {
                    Some(Outcome::Won(mark)) => 2 * usize::from(mark != own),
                    _ => 1,
                }] += 1;
            }
            counts.map(|count| (100 * count + ROUNDS / 2) / ROUNDS)
        };
        let row =
            |&level: &Level| [Level::Easy, Level::Perfect].map(|opponent| measure(level, opponent));
        let table: Vec<_> = Level::value_variants().iter().map(row).collect();
        assert_eq!(
            table,
            [
                [[45, 13, 42], [0, 12, 88]],
                [[80, 16, 4], [0, 54, 46]],
                [[86, 13, 1], [0, 90, 10]],
                [[87, 13, 0], [0, 100, 0]]
            ]
        );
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
