//! Shorthand for the unit tests. Moves are written as digits.

use tictactoe_protocol::rules::{Board, FirstMove, Match, Seat, Square};

pub(crate) fn square(digit: char) -> Square {
    (digit as u8 - b'0').try_into().unwrap()
}

/// A match after these moves. A space is a rematch.
pub(crate) fn game(moves: &str) -> Match {
    let mut game = Match::new(FirstMove::Alternate);
    for step in moves.chars() {
        match step {
            ' ' => Seat::ALL.into_iter().for_each(|seat| game.rematch(seat).unwrap()),
            digit => game.play(game.to_move().unwrap(), square(digit)).unwrap(),
        }
    }
    game
}

pub(crate) fn board(moves: &str) -> Board {
    game(moves).board()
}
