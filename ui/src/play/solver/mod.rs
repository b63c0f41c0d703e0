//! Tic-tac-toe is solved. This module knows the solution, and what follows from it: the computer's
//! moves, hints, and the move that lost a round.

mod advice;
mod computer;
mod search;

pub(crate) use advice::{Hint, TurningPoint};
pub(crate) use computer::Computer;
