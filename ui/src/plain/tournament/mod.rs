//! A tournament, line by line.

pub(super) mod entrant;
pub(super) mod organiser;
