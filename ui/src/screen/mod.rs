//! The full-screen front end's parts.
//!
//! The `pages` each hold their state, and draw it on a `canvas` with ratatui's widgets and our own
//! `widgets`. `keys` maps keys to actions, and the `painter` turns a frame into escape sequences.

pub(crate) mod canvas;
pub(crate) mod keys;
pub(crate) mod layout;
pub(crate) mod pages;
pub(crate) mod painter;
mod theme;
pub(crate) mod widgets;

pub use painter::LEAVE;
