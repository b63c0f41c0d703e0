//! The rules of a round and of a match. No value here can hold an illegal position, even when
//! it is decoded from a peer's bytes.

mod board;
mod first_move;
mod game;
mod mark;
mod score;
mod seat;
mod square;

pub use board::{Board, Outcome, Refusal};
pub use first_move::{FirstMove, NoSuchRule};
pub use game::{Ending, Match, Phase, RoundResult, Unreachable};
pub use mark::Mark;
pub use score::Score;
pub use seat::{BySeat, Seat};
pub use square::{NoSuchSquare, Square};
