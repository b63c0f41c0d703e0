//! Scores and live matches, in one SQLite file.
//!
//! SQLite blocks, so it runs on threads of its own: the `writer` commits in groups, and each
//! `reader` answers questions without ever holding up a write.

mod error;
mod file;
mod forget;
mod matches;
mod monitor;
mod names;
mod offline;
mod players;
mod reader;
mod schema;
#[cfg(test)]
mod tests;
mod writer;

use std::{
    collections::HashMap, fs::File, io, ops::RangeInclusive, path::PathBuf, sync::Arc, thread,
};

use futures_util::future::BoxFuture;
use rusqlite::Connection;
use tictactoe_protocol::{
    files::{DataDir, FileError},
    rules::{BySeat, Match, Score},
    text::Name,
    tls::Fingerprint,
    wire::Standing,
};
use tokio::{runtime, sync::oneshot, task::spawn_blocking};
use tokio_util::sync::CancellationToken;
use tracing::info;

use crate::{
    config::{Config, Scope},
    error::Error,
    player::Roster,
};
pub(crate) use error::StoreError;
#[cfg(feature = "simulation")]
pub use file::create_schema;
pub(crate) use file::path;
pub(crate) use forget::erase_while_stopped;
pub(crate) use matches::Restored;
use matches::Write;
use monitor::Watch;
pub use offline::stored_leaderboard;
use reader::Reader;
use writer::Queue;

/// Resolves to whether a write is on disk.
pub(crate) type Receipt = oneshot::Receiver<bool>;

#[derive(Clone)]
pub(crate) struct Store {
    queue: Arc<Queue>,
    /// For questions that read a few rows. A pairing waits for one of these.
    lookups: Reader,
    /// For questions that take longer as the store grows.
    scans: Reader,
}

/// A store, what it held when it was opened, and the means to close it.
pub(crate) struct Opened {
    pub(crate) store: Store,
    pub(crate) matches: Vec<Restored>,
    pub(crate) last_id: u64,
    pub(crate) closer: Closer,
}

pub(crate) struct Closer {
    queue: Arc<Queue>,
    written: oneshot::Receiver<rusqlite::Result<()>>,
    path: PathBuf,
    lock: Option<File>,
}

/// The writer's or a reader's work. It blocks.
type Job = BoxFuture<'static, ()>;

impl Store {
    /// Takes the folder for this process, checks the file, and starts the threads.
    /// Dropping the future ends the check, which takes seconds for a large store.
    pub(crate) async fn open(dir: &DataDir, config: &Config) -> Result<Opened, Error> {
        let lock = file::lock(dir)?;
        let path = file::create_if_missing(dir)?;
        let explain = file::explain(&path);
        info!(bytes = path.metadata().map_or(0, |file| file.len()), "checking the store");
        let (to_check, wanted) = (path.clone(), CancellationToken::new());
        let _cancel_on_drop = wanted.clone().drop_guard();
        // The lock goes along, so that it is held for as long as the file is open.
        let checked = spawn_blocking(move || (file::open(&to_check, wanted), lock)).await;
        let (writer, lock) = checked.map_err(|failed| Error::System(failed.into()))?;
        let writer = writer?;
        if let Some(owner) = config.owner {
            matches::remove_all_of(&writer, owner).map_err(&explain)?;
        }
        let connect = || file::connect(&path).map_err(&explain);
        let (mut opened, jobs) =
            Self::over(writer, [connect()?, connect()?], path.clone(), &config.scope)
                .map_err(&explain)?;
        opened.closer.lock = Some(lock);
        for (name, job) in ["store-writer", "store-lookups", "store-scans"].into_iter().zip(jobs) {
            on_own_thread(name, job).map_err(Error::System)?;
        }
        Ok(opened)
    }

    /// A store over open connections, and the work that must be run for it.
    pub(crate) fn over(
        mut writer: Connection,
        readers: [Connection; 2],
        path: PathBuf,
        scope: &Scope,
    ) -> rusqlite::Result<(Opened, [Job; 3])> {
        // A host's own seat dies with its process, so any matches here are a dedicated server's to resume.
        let matches = if *scope == Scope::Dedicated { matches::take(&mut writer)? } else { vec![] };
        let last_id = matches::last_id(&writer)?;
        let (queue, (done, written)) = (Arc::new(Queue::default()), oneshot::channel());
        let [(lookups, looking_up), (scans, scanning)] = readers.map(Reader::new);
        let watch = Watch::new(&path);
        let closer = Closer { queue: Arc::clone(&queue), written, path, lock: None };
        let (to_write, readers) = (Arc::clone(&queue), [lookups.clone(), scans.clone()]);
        let writing = async move {
            let outcome = writer::run(&mut writer, &to_write, watch).await;
            // The last connection to close folds the journal into the file.
            for reader in readers {
                reader.close().await;
            }
            drop(writer);
            let _ = done.send(outcome);
        };
        let work: [Job; 3] = [Box::pin(writing), Box::pin(looking_up), Box::pin(scanning)];
        Ok((Opened { store: Self { queue, lookups, scans }, matches, last_id, closer }, work))
    }

    /// Saves a match's score and adds what is new in it to the totals. A match that is over is
    /// then removed.
    pub(crate) fn save(&self, roster: &Arc<Roster>, game: Match) {
        self.queue.push(Write { roster: Arc::clone(roster), game, to_the_move: false }, None);
    }

    /// Like [`save`](Self::save), for a result that is not announced until it is on disk.
    pub(crate) fn commit(&self, roster: &Arc<Roster>, game: Match) -> Receipt {
        let (waiter, receipt) = oneshot::channel();
        self.queue
            .push(Write { roster: Arc::clone(roster), game, to_the_move: false }, Some(waiter));
        receipt
    }

    /// Like [`save`](Self::save), but with the open round's moves, for when the server stops.
    pub(crate) fn suspend(&self, roster: &Arc<Roster>, game: Match) {
        self.queue.push(Write { roster: Arc::clone(roster), game, to_the_move: true }, None);
    }

    /// The rounds that two players have had, if any.
    pub(crate) async fn rivalry(
        &self,
        keys: BySeat<Fingerprint>,
    ) -> Result<Option<Score>, StoreError> {
        self.lookups.ask(move |db| players::rivalry(db, keys)).await
    }

    /// Whether this player has a row on the leaderboard.
    #[cfg_attr(not(test), expect(dead_code, reason = "a host does not ask yet"))]
    pub(crate) async fn has_record(&self, key: Fingerprint) -> Result<bool, StoreError> {
        self.lookups.ask(move |db| players::has_record(db, key)).await
    }

    /// The first `top` players, and the wins of those among `keys` who have a record.
    pub(crate) async fn top_and_wins(
        &self,
        top: u32,
        keys: Vec<Fingerprint>,
    ) -> Result<(Vec<Standing>, HashMap<Fingerprint, u64>), StoreError> {
        self.lookups.ask(move |db| Ok((players::top(db, top)?, players::wins(db, keys)?))).await
    }

    /// The name that an SSH key last used, if any.
    pub(crate) async fn ssh_name(&self, key: Fingerprint) -> Result<Option<Name>, StoreError> {
        self.lookups.ask(move |db| names::read(db, key)).await
    }

    pub(crate) fn save_ssh_name(&self, key: Fingerprint, name: Name) {
        self.queue.push_name(key, name);
    }

    /// Up to two of the stored keys in this range.
    pub(crate) async fn find(
        &self,
        keys: RangeInclusive<Fingerprint>,
    ) -> Result<Vec<Fingerprint>, StoreError> {
        self.scans.ask(move |db| forget::find(db, &keys)).await
    }

    /// Erases a player, after all the writes that are queued. The error is the reason, in words.
    pub(crate) async fn erase(&self, key: Fingerprint) -> Result<(), String> {
        let (done, erased) = oneshot::channel();
        self.queue.push_erasure(key, done);
        match erased.await {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err("the scores cannot be saved".into()),
        }
    }

    /// The first `top` players, then `asker` if they come later.
    pub(crate) async fn leaderboard(
        &self,
        top: u32,
        asker: Fingerprint,
    ) -> Result<Vec<Standing>, StoreError> {
        self.scans.ask(move |db| players::leaderboard(db, top, asker)).await
    }
}

impl Closer {
    /// Writes what is queued, and lets go of the file.
    pub(crate) async fn close(mut self) -> Result<(), FileError> {
        self.queue.close();
        match (&mut self.written).await {
            Ok(written) => written.map_err(file::explain(&self.path)),
            Err(lost) => Err(FileError::access(&self.path)(io::Error::other(lost))),
        }
    }
}

/// Ends the store's threads even if the server is dropped without having run.
impl Drop for Closer {
    fn drop(&mut self) {
        self.queue.close();
    }
}

fn on_own_thread(name: &str, job: Job) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_time().build()?;
    thread::Builder::new().name(name.into()).spawn(move || runtime.block_on(job)).map(drop)
}
