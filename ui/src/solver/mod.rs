//! Tic-tac-toe is solved. This module knows the solution, and what follows from it: the computer's
//! moves, hints, and the move that lost a round.

mod advice;
mod computer;

use std::sync::LazyLock;

use tictactoe_protocol::rules::{Board, Mark, Outcome, Square};

pub(crate) use advice::{Hint, TurningPoint};
pub(crate) use computer::Computer;
pub use computer::Level;

/// How many positions there can be: three states for each of nine squares.
const POSITIONS: usize = 19_683;

static VALUES: LazyLock<Vec<Option<i8>>> = LazyLock::new(|| {
    let mut values = vec![None; POSITIONS];
    solve(Board::EMPTY, &mut values);
    values
});

/// What perfect play brings the side to move: above zero a win, the sooner the higher; zero a draw.
fn value(board: Board) -> i8 {
    VALUES[index(board)].unwrap_or(0)
}

/// The moves that keep the board's value: the quickest wins, or else the longest defence.
fn best_moves(board: Board) -> Vec<Square> {
    let best = board.successors().filter(|&(_, next)| -value(next) == value(board));
    best.map(|(square, _)| square).collect()
}

/// The free squares that would complete a line of `mark`.
fn threats(board: Board, mark: Mark) -> Vec<Square> {
    let completes = |square, line: &[Square; 3]| {
        line.contains(&square)
            && line.iter().all(|&s| s == square || board.mark_at(s) == Some(mark))
    };
    let free = board.successors().map(|(square, _)| square);
    free.filter(|&square| Square::LINES.iter().any(|line| completes(square, line))).collect()
}

fn solve(board: Board, values: &mut [Option<i8>]) -> i8 {
    let value = values[index(board)].unwrap_or_else(|| match board.outcome() {
        // The side to move has lost: -5 after the quickest win, down to -1 on a full board.
        Some(Outcome::Won(_)) => board.move_number().cast_signed() - 11,
        _ => board.successors().map(|(_, next)| -solve(next, values)).max().unwrap_or(0),
    });
    values[index(board)] = Some(value);
    value
}

fn index(board: Board) -> usize {
    let digit = |square| board.mark_at(square).map_or(0, |mark| 1 + mark as usize);
    Square::ALL.into_iter().fold(0, |index, square| index * 3 + digit(square))
}
