//! Ways to run the real programs, for the end-to-end tests and the project's tools.

pub mod programs;
pub mod ssh;
pub mod terminal;
