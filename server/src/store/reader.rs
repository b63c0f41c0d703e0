//! Questions to the store, on a connection that no write can block.

use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};
use tracing::error;

use super::StoreError;

const QUESTIONS: usize = 1024;

enum Message {
    Ask(Box<dyn FnOnce(&Connection) + Send>),
    Close,
}

#[derive(Clone)]
pub(super) struct Reader(mpsc::Sender<Message>);

impl Reader {
    /// Returns the reader, and the future that must be run to answer its questions.
    pub(super) fn new(db: Connection) -> (Self, impl Future<Output = ()> + Send) {
        let (sender, mut messages) = mpsc::channel(QUESTIONS);
        let work = async move {
            while let Some(Message::Ask(question)) = messages.recv().await {
                question(&db);
            }
            // `close` returns when `messages` is dropped, so the connection must be gone by then.
            drop(db);
        };
        (Self(sender), work)
    }

    /// A failure is logged here, so a caller that can do without the answer may ignore it.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        let ask = move |db: &Connection| {
            if !reply.is_closed() {
                let _ = reply.send(question(db));
            }
        };
        self.0.send(Message::Ask(Box::new(ask))).await.map_err(|_| StoreError::Closed)?;
        let answer = answer.await.map_err(|_| StoreError::Closed)?;
        Ok(answer.inspect_err(|error| error!(%error, "cannot read scores"))?)
    }

    pub(super) async fn close(self) {
        let _ = self.0.send(Message::Close).await;
        self.0.closed().await;
    }
}
