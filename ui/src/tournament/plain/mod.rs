//! A tournament, line by line.

pub(crate) mod entrant;
pub(crate) mod organiser;
