//! A tournament, which takes the lobby's place.
//!
//! The `door` asks each arrival whether they want to enter. The `director` then has their
//! connection, and lends it to a match task for each match. It carries what it hears to the
//! `arbiter`, who makes every decision, and tells nobody of a result until the `sheet` has it on disk.

mod arbiter;
mod director;
mod door;
mod sheet;

use std::time::Duration;

use tictactoe_protocol::{
    files::DataDir,
    tournament::{Controls, Order, Overview, Placing},
};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};

use arbiter::Arbiter;
use director::Director;
use sheet::Sheet;

use crate::{connection::Arrival, context::Context, error::Error};

/// Room for more orders than the tournament has entrants to remove.
const ORDERS: usize = 256;

/// A tournament that is ready to run, and the far end of its organiser's [`Controls`].
pub(crate) struct Tournament {
    arbiter: Arbiter,
    sheet: Sheet,
    orders: mpsc::Receiver<Order>,
    overview: watch::Sender<Overview>,
}

impl Tournament {
    /// A tournament whose standings are kept in `dir`. If it `resumes`, it starts from those there.
    pub(crate) fn open(
        length: Duration,
        dir: DataDir,
        resumes: bool,
    ) -> Result<(Self, Controls), Error> {
        let standings = if resumes { sheet::read(&dir)? } else { Vec::new() };
        Ok(Self::new(length, standings, Sheet::new(Some(dir), resumes)))
    }

    #[cfg(feature = "simulation")]
    pub(crate) fn in_memory(length: Duration, standings: Vec<Placing>) -> (Self, Controls) {
        Self::new(length, standings, Sheet::new(None, false))
    }

    fn new(length: Duration, standings: Vec<Placing>, sheet: Sheet) -> (Self, Controls) {
        let arbiter = Arbiter::new(length, standings, Instant::now());
        let (order_sender, orders) = mpsc::channel(ORDERS);
        let (overview, seen) = watch::channel(arbiter.overview());
        (
            Self { arbiter, sheet, orders, overview },
            Controls { orders: order_sender, overview: seen },
        )
    }

    /// Runs until the server stops, which ends the tournament with the rounds that have counted.
    /// Fails if the last standings are not on disk.
    pub(crate) async fn run(
        self,
        context: Context,
        arrivals: mpsc::Receiver<Arrival>,
    ) -> Result<(), Error> {
        let Self { arbiter, sheet, orders, overview } = self;
        Director::new(&context, arbiter, sheet, overview)
            .run(door::Door::new(context, arrivals), orders)
            .await
    }
}
