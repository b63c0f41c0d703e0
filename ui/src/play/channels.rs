//! The two queues between a game and whoever runs its match: a server's link, or the offline task.

use tictactoe_protocol::wire::ClientMessage;
use tokio::sync::mpsc;

use super::MatchEvent;

/// The match's end of the queues. The task that holds this ends with the match, or when `intents` closes.
pub(crate) struct Channels {
    pub(crate) intents: mpsc::Receiver<ClientMessage>,
    pub(crate) events: mpsc::Sender<MatchEvent>,
}

impl Channels {
    pub(crate) async fn report(&self, event: MatchEvent) {
        // A failure means that the game is gone, which the task learns from `intents`.
        let _ = self.events.send(event).await;
    }

    /// Runs `work`, unless the player leaves first. Answers given meanwhile are dropped.
    pub(crate) async fn unless_left<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let left = async {
            while let Some(intent) = self.intents.recv().await
                && intent != ClientMessage::Leave
            {}
        };
        tokio::select! {
            biased;
            () = left => None,
            done = work => Some(done),
        }
    }
}
