//! Queries, on a connection that no write can block.

use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};
use tracing::error;

use super::error::StoreError;

/// How many queries may be queued. Further callers wait their turn.
const QUERIES: usize = 1024;

enum Message {
    Query(Box<dyn FnOnce(&Connection) + Send>),
    Close,
}

#[derive(Clone)]
pub(super) struct Reader(mpsc::Sender<Message>);

impl Reader {
    /// Returns the reader, and the future that must be run to answer its queries.
    pub(super) fn new(db: Connection) -> (Self, impl Future<Output = ()> + Send) {
        let (sender, mut messages) = mpsc::channel(QUERIES);
        let work = async move {
            while let Some(Message::Query(query)) = messages.recv().await {
                query(&db);
            }
            // `close` returns when `messages` is dropped, so the connection must be gone by then.
            drop(db);
        };
        (Self(sender), work)
    }

    /// A failure is logged here, so a caller that can do without the answer may ignore it.
    pub(super) async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        let run = move |db: &Connection| {
            // The caller may have given up while the query was queued.
            if !reply.is_closed() {
                let _ = reply.send(query(db));
            }
        };
        self.0.send(Message::Query(Box::new(run))).await.map_err(|_| StoreError::Closed)?;
        let answer = answer.await.map_err(|_| StoreError::Closed)?;
        Ok(answer.inspect_err(|error| error!(%error, "cannot read scores"))?)
    }

    pub(super) async fn close(self) {
        let _ = self.0.send(Message::Close).await;
        self.0.closed().await;
    }
}
