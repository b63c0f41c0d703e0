//! The organiser's hold on a tournament. It is a pair of channels inside one process, so nothing on
//! the network can give an order.

use tictactoe_protocol::{
    rules::{BySeat, Match},
    text::Name,
    wire::{Pairing, Placing, Stage},
};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};

/// A running tournament, as its organiser has it.
#[derive(Clone)]
pub struct Desk {
    /// To the tournament.
    pub orders: mpsc::Sender<Order>,
    /// From the tournament. The last overview stays once the server has stopped.
    pub overview: watch::Receiver<Overview>,
    /// Has a receiver for each full screen that the server draws over SSH, and that ends with it.
    pub screens: watch::Sender<()>,
}

/// What only the organiser can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Starts the clock, if two entrants are here.
    Start,
    /// Starts no more matches.
    End,
    /// Removes the entrant with this id, and closes entry.
    Remove(u32),
    /// Opens or closes entry to newcomers.
    Admit(bool),
}

/// All of a tournament at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overview {
    /// How far it has come.
    pub stage: Stage<Instant>,
    /// Whether newcomers are turned away.
    pub is_closed: bool,
    /// Everyone, by points and then in order of entry.
    pub entrants: Vec<Listed>,
    /// The matches in progress, the leaders' first.
    pub boards: Vec<(BySeat<Name>, Match)>,
    /// Why the standings are not on disk, if they are not.
    pub unsaved: Option<String>,
}

/// An entrant in an [`Overview`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Counts up in order of entry.
    pub id: u32,
    /// Their row of the standings.
    pub placing: Placing,
    /// What they are doing.
    pub pairing: Pairing,
    /// Whether they have no connection.
    pub is_away: bool,
    /// How often they have come back after a drop.
    pub returns: u32,
}
