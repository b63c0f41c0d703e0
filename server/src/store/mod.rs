//! Scores and live matches, in one SQLite file.
//!
//! SQLite blocks, so it runs on threads of its own. Writes wait in the `queue` until the `writer`
//! commits them in a batch, and each `reader` answers queries without ever holding up a write.
//! The SQL is in `matches`, `players`, `leaderboard` and `forget`, and the format in `schema`.

mod backup;
mod error;
mod file;
mod forget;
mod leaderboard;
mod matches;
mod monitor;
mod offline;
mod players;
mod queue;
mod reader;
mod schema;
mod secret;
#[cfg(test)]
mod tests;
mod writer;

use std::{
    collections::HashMap, io, ops::RangeInclusive, path::PathBuf, sync::Arc, thread, time::Duration,
};

use futures_util::future::BoxFuture;
use rusqlite::Connection;
use tictactoe_protocol::{
    PlayerId,
    files::DataDir,
    rules::{Match, Score},
    text::Name,
    tls::Fingerprint,
    wire::Standing,
};
use tokio::{
    runtime,
    sync::{Semaphore, oneshot},
    task::spawn_blocking,
    time::timeout,
};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::{
    Config,
    error::Error,
    player::Roster,
    results::{Change, Restored, Results},
};
pub use backup::{BackupError, backup};
use error::LastSaveError;
pub(crate) use error::StoreError;
use file::FolderLock;
pub(crate) use file::{path, try_lock};
pub(crate) use forget::Candidate;
use matches::{Detail, Write};
use monitor::OpenFile;
pub(crate) use offline::erase_while_stopped;
pub use offline::{stored_leaderboard, upgrade_store};
use queue::{Erasure, Queue};
use reader::Reader;
pub(crate) use secret::Secret;
use writer::Writer;

/// How long a match waits for its turn to look up its players' rivalry, and then for the answer.
/// Without an answer, it starts all the same.
const RIVALRY_TIME: Duration = Duration::from_secs(1);

/// How many matches look their rivalry up at once. tokio wakes tasks from other threads in one slow
/// queue, so if a crowd's matches all asked, news of a saved result would wait behind their answers.
const RIVALRIES_AT_ONCE: usize = 16;

/// A handle to the open store. Every match holds one.
#[derive(Clone)]
pub(crate) struct Store(Arc<Shared>);

struct Shared {
    queue: Arc<Queue>,
    /// For queries that read a few rows. A pairing waits for one of these.
    lookups: Reader,
    /// For queries that take longer as the store grows: about 0.1 s with a million players, for
    /// which a pairing must not wait.
    scans: Reader,
    rivalry_permits: Semaphore,
    file: Arc<OpenFile>,
    secret: Secret,
}

/// A store, what it held when it was opened, and the means to close it.
pub(crate) struct Opened {
    pub(crate) store: Store,
    pub(crate) matches: Vec<Restored>,
    pub(crate) last_id: u64,
    pub(crate) closer: Closer,
}

/// The writer's or a reader's work. It blocks its thread.
type Job = BoxFuture<'static, ()>;

impl Store {
    /// Takes the folder for this process, checks the file, and starts the threads.
    /// Dropping the future ends the check, which takes seconds for a large store.
    pub(crate) async fn open(dir: &DataDir, config: &Config) -> Result<Opened, Error> {
        let Some(lock) = try_lock(dir)? else {
            return Err(Error::FolderInUse(dir.create()?.to_owned()));
        };
        let path = file::create_if_missing(dir)?;
        let (writer, lock) = open_file(path.clone(), lock).await?;
        let explain = |error| file::explain(&path, error);
        // The owner's seats ended with their last process. The results stay.
        if let Some(owner) = config.owner {
            matches::remove_all_of(&writer, owner).map_err(explain)?;
        }
        let readers = [file::connect(&path)?, file::connect(&path)?];
        let (mut opened, jobs) =
            Self::over(writer, readers, path.clone(), config.is_host()).map_err(explain)?;
        opened.closer.lock = Some(lock);
        for (name, job) in ["store-writer", "store-lookups", "store-scans"].into_iter().zip(jobs) {
            run_on_own_thread(name, job).map_err(Error::System)?;
        }
        Ok(opened)
    }

    /// A store over open connections, and the work that must be run for it.
    pub(crate) fn over(
        mut db: Connection,
        readers: [Connection; 2],
        path: PathBuf,
        is_host: bool,
    ) -> rusqlite::Result<(Opened, [Job; 3])> {
        // A host's own seat dies with its process, so only a dedicated server resumes matches.
        let matches = if is_host { vec![] } else { matches::take(&mut db)? };
        let last_id = matches::last_id(&db)?;
        let secret = Secret::read(&db)?;
        let queue = Arc::new(Queue::default());
        let [(lookups, looking_up), (scans, scanning)] = readers.map(Reader::new);
        let readers = [lookups.clone(), scans.clone()];
        let file = Arc::new(OpenFile::at(&path));

        let mut writer = Writer::new(db, path, secret.clone(), Arc::clone(&queue));
        let (done, last_save) = oneshot::channel();
        let writing = async move {
            let outcome = writer.run().await;
            // The last connection to close folds the journal into the file.
            for reader in readers {
                reader.close().await;
            }
            drop(writer);
            let _ = done.send(outcome);
        };

        let closer = Closer { queue: Arc::clone(&queue), last_save, lock: None };
        let rivalry_permits = Semaphore::new(RIVALRIES_AT_ONCE);
        let store = Self(Arc::new(Shared { queue, lookups, scans, rivalry_permits, file, secret }));
        let jobs: [Job; 3] = [Box::pin(writing), Box::pin(looking_up), Box::pin(scanning)];
        Ok((Opened { store, matches, last_id, closer }, jobs))
    }

    /// Whether this player has a row on the leaderboard.
    pub(crate) async fn has_record(&self, key: PlayerId) -> Result<bool, StoreError> {
        self.0.lookups.query(move |db| players::has_record(db, key)).await
    }

    /// The wins of each player among `keys` who has a record.
    pub(crate) async fn wins(
        &self,
        keys: Vec<PlayerId>,
    ) -> Result<HashMap<PlayerId, u64>, StoreError> {
        self.0.lookups.query(move |db| players::wins(db, keys)).await
    }

    /// The first few players, under their public ids. This works while saving fails.
    pub(crate) async fn top(&self, count: u32) -> Result<Vec<Standing>, StoreError> {
        self.0.lookups.query(move |db| leaderboard::top(db, count)).await
    }

    /// False while writes fail, or one of them is stuck.
    pub(crate) fn is_saving(&self) -> bool {
        self.0.queue.is_healthy()
    }

    /// The first `count` players, then `asker` if they come later. With a `host`, only those two
    /// are ranked. It fails while results cannot be saved, and so it serves as a health check.
    pub(crate) async fn leaderboard(
        &self,
        count: u32,
        asker: PlayerId,
        host: Option<PlayerId>,
    ) -> Result<Vec<Standing>, StoreError> {
        if !self.is_saving() {
            return Err(StoreError::NotSaving);
        }
        // The writer notices a missing file only at its next write.
        let file = Arc::clone(&self.0.file);
        if !self.0.scans.query(move |_| Ok(file.is_in_place())).await? {
            return Err(StoreError::Moved);
        }
        let query = move |db: &Connection| match host {
            Some(host) => leaderboard::as_seen_by_visitor(db, asker.into(), host.into(), count),
            None => leaderboard::as_seen_by(db, asker.into(), count),
        };
        self.0.scans.query(query).await
    }

    /// The name that an SSH key last used, if any.
    pub(crate) async fn ssh_name(&self, key: Fingerprint) -> Result<Option<Name>, StoreError> {
        self.0.lookups.query(move |db| players::ssh_name(db, key)).await
    }

    pub(crate) fn save_ssh_name(&self, key: Fingerprint, name: Name) {
        self.0.queue.push_ssh_name(key, name);
    }

    /// The stored players whose public id or key is among `ids`.
    pub(crate) async fn find(
        &self,
        ids: RangeInclusive<Fingerprint>,
    ) -> Result<Vec<Candidate>, StoreError> {
        self.0.scans.query(move |db| forget::find(db, &ids)).await
    }

    /// Erases a player, after all the writes that are queued.
    pub(crate) async fn erase(&self, key: Fingerprint) -> Result<(), StoreError> {
        let (done, erased) = oneshot::channel();
        self.0.queue.push_erasure(Erasure { key, done });
        erased.await.map_err(|_| StoreError::Closed)?
    }

    pub(crate) fn secret(&self) -> &Secret {
        &self.0.secret
    }
}

impl Results for Store {
    fn rivalry(&self, roster: &Roster) -> BoxFuture<'_, Option<Score>> {
        let ids = roster.ids();
        let query = self.0.lookups.query(move |db| players::rivalry(db, ids));
        Box::pin(async {
            // With a time limit, so that a stuck store keeps no queue of matches from starting.
            let _permit = timeout(RIVALRY_TIME, self.0.rivalry_permits.acquire()).await;
            let Ok(Ok(rivalry)) = timeout(RIVALRY_TIME, query).await else {
                warn!(
                    "the store is slow or failing, so this match starts without its all-time score"
                );
                return None;
            };
            rivalry
        })
    }

    /// Saves a match's score, and adds what is new in it to the totals. A match that is over is
    /// then removed, and must not be saved again.
    fn record(&self, roster: &Arc<Roster>, game: Match, change: Change) {
        let (detail, waiter) = match change {
            Change::Minor => return,
            Change::Major => (Detail::Score, None),
            Change::Result(waiter) => (Detail::Score, Some(waiter)),
            Change::Suspended => (Detail::Moves, None),
        };
        self.0.queue.push_match(Write { roster: Arc::clone(roster), game, detail }, waiter);
    }
}

/// Closes the store. Dropping it ends the store's threads too, but does not wait for them.
pub(crate) struct Closer {
    queue: Arc<Queue>,
    last_save: oneshot::Receiver<Result<(), LastSaveError>>,
    /// A store in memory has no lock.
    lock: Option<FolderLock>,
}

impl Closer {
    /// Writes what is queued, and lets go of the file.
    pub(crate) async fn close(mut self) -> Result<(), Error> {
        self.queue.close();
        match (&mut self.last_save).await {
            Ok(outcome) => outcome.map_err(|error| Error::Unsaved(error.into())),
            Err(_) => Err(Error::Unsaved(StoreError::Closed.into())),
        }
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        self.queue.close();
    }
}

/// Makes an empty database a store.
#[cfg(feature = "simulation")]
pub fn create_schema(db: &Connection) -> Result<(), impl std::error::Error + use<>> {
    schema::create(db)
}

/// Runs [`file::open`] off the runtime's thread. The lock goes along, so that it is held for as
/// long as the file is open, even if this future is dropped.
async fn open_file(path: PathBuf, lock: FolderLock) -> Result<(Connection, FolderLock), Error> {
    info!(bytes = path.metadata().map_or(0, |file| file.len()), "checking the store");
    let cancel = CancellationToken::new();
    let _cancel_on_drop = cancel.clone().drop_guard();
    let opening = spawn_blocking(move || file::open(&path, cancel).map(|db| (db, lock)));
    Ok(opening.await.map_err(|failed| Error::System(failed.into()))??)
}

fn run_on_own_thread(name: &str, job: Job) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_time().build()?;
    thread::Builder::new().name(name.into()).spawn(move || runtime.block_on(job))?;
    Ok(())
}
