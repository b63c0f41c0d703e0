//! Where a tournament's matches leave their boards and results for the director.

use std::{collections::BTreeMap, mem, sync::Arc};

use parking_lot::Mutex;
use tictactoe_protocol::rules::Match;
use tokio::sync::{Notify, oneshot};

use crate::{
    player::Roster,
    results::{Change, Results},
};

/// Told whether a result is saved.
type Receipt = Option<oneshot::Sender<bool>>;

/// Keeps only the latest of each match, whose score includes all that came before.
#[derive(Default)]
pub(super) struct Scorebook {
    latest: Mutex<BTreeMap<u64, (Match, Receipt)>>,
    new_result: Notify,
}

impl Scorebook {
    /// Waits until a match has a result. A move waits for the next tick instead.
    pub(super) async fn has_result(&self) {
        self.new_result.notified().await;
    }

    pub(super) fn take(&self) -> impl Iterator<Item = (u64, Match, Receipt)> + use<> {
        mem::take(&mut *self.latest.lock())
            .into_iter()
            .map(|(id, (game, receipt))| (id, game, receipt))
    }
}

impl Results for Scorebook {
    fn record(&self, roster: &Arc<Roster>, game: Match, change: Change) {
        let mut latest = self.latest.lock();
        let (known, receipt) = latest.entry(roster.id).or_insert((game, None));
        *known = game;
        if let Change::Result(saved) = change {
            *receipt = Some(saved);
            self.new_result.notify_one();
        }
    }
}
