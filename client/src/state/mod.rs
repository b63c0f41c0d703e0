//! What a player knows of a match. It is the same for every opponent and both front ends, and it
//! does no I/O: it is told what happened and when, and answers with what to say and send.

mod notice;
mod players;
mod session;
mod story;

pub(crate) use notice::{Notice, final_lines};
pub(crate) use players::{Mode, Players};
pub(crate) use session::{Answer, Event, Question, Session};
