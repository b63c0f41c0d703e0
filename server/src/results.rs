//! What passes between a match and the place where its rounds count.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tictactoe_protocol::rules::{Match, Score};
use tokio::sync::oneshot;

use crate::player::Roster;

/// Where a match's rounds are counted. No method may block.
pub(crate) trait Results: Send + Sync {
    /// The rounds that these two have had before, if any.
    fn rivalry(&self, _roster: &Roster) -> BoxFuture<'_, Option<Score>> {
        Box::pin(async { None })
    }

    /// Takes the match as it stands, with all its score, so a repeat counts nothing twice.
    fn record(&self, roster: &Arc<Roster>, game: Match, change: Change);
}

/// Why a match is [recorded](Results::record).
pub(crate) enum Change {
    /// Something that is not worth saving, such as a move.
    Minor,
    /// It has started or ended, or a seat has a new token.
    Major,
    /// It has a new result, which nobody is told until this is answered with whether it is saved.
    Result(oneshot::Sender<bool>),
    /// The server is stopping, and the match is to go on from this move.
    Suspended,
}

/// A match from before the server last stopped.
pub(crate) struct Restored {
    pub(crate) roster: Arc<Roster>,
    pub(crate) game: Match,
    /// The pair's rounds before this match.
    pub(crate) rivalry: Option<Score>,
}
