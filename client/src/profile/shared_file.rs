//! A text file that other clients change too. They take turns through a lock, and any of them may be
//! suspended while it has the lock. So changes are written by a thread, and a reader sees the
//! changes that still wait as if they had been made.

use std::{
    fs::File,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use tictactoe_protocol::files::{DataDir, FileError};

use super::text_file::{Kind, TextFile};

const LOCK_FILE: &str = "client.lock";
/// A write that takes no longer than this is waited for, so that a result is on disk before it is shown.
const QUICK: Duration = Duration::from_millis(250);
/// How long a program that is ending waits for the lock.
const LAST_WAIT_FOR_LOCK: Duration = Duration::from_secs(2);
/// How long such a program waits in all, once it has the lock.
const LAST_WAIT: Duration = Duration::from_secs(20);
const MAX_WAITING: usize = 10_000;

/// Something to store in one of the files.
pub(super) trait Change: Clone + Send + 'static {
    const FILE: Kind;

    /// Fails if the file is damaged, so that a damaged file is never written over.
    fn apply(changes: &[Self], file: &mut TextFile) -> Result<(), FileError>;
}

pub(super) struct SharedFile<C>(Arc<Shared<C>>);

struct Shared<C> {
    dir: DataDir,
    state: Mutex<State<C>>,
    became_idle: Condvar,
}

struct State<C> {
    waiting: Vec<C>,
    writer: Writer,
    /// Whether the last write was not [`QUICK`]. If so, nobody waits for the next.
    is_slow: bool,
    /// A failure that no caller has been told of.
    failure: Option<FileError>,
}

/// What the writing thread is doing.
enum Writer {
    Idle,
    Locking,
    Editing,
    /// This text is on its way to the disk, and its changes no longer wait.
    Saving(Arc<TextFile>),
}

impl<C: Change> SharedFile<C> {
    pub(super) fn new(dir: DataDir) -> Self {
        let state =
            State { waiting: Vec::new(), writer: Writer::Idle, is_slow: false, failure: None };
        Self(Arc::new(Shared { dir, state: Mutex::new(state), became_idle: Condvar::new() }))
    }

    /// The file, and the changes that are not in it yet.
    pub(super) fn read_apart(&self) -> Result<(TextFile, Vec<C>), FileError> {
        // The state stays locked, so that no change can be both in the file and in the list.
        let state = self.0.state();
        let file = match &state.writer {
            Writer::Saving(file) => TextFile::clone(file),
            Writer::Editing => TextFile::read(&self.0.dir, C::FILE)?,
            Writer::Idle | Writer::Locking => {
                let _shared = lock_for_reading(&self.0.dir);
                TextFile::read(&self.0.dir, C::FILE)?
            }
        };
        Ok((file, state.waiting.clone()))
    }

    /// The file as it will be once every change is made.
    pub(super) fn read(&self) -> Result<TextFile, FileError> {
        let (mut file, waiting) = self.read_apart()?;
        if !waiting.is_empty() {
            C::apply(&waiting, &mut file)?;
        }
        Ok(file)
    }

    /// Like [`change`](Self::change), but takes no lock if the file would stay the same. So it
    /// works in a read-only folder then.
    pub(super) fn change_if_needed(&self, change: C) -> Result<(), FileError> {
        let (mut file, mut changes) = self.read_apart()?;
        changes.push(change.clone());
        C::apply(&changes, &mut file)?;
        if file.is_changed() { self.change(change) } else { Ok(()) }
    }

    /// If the write is slow, its failure is returned by a later call or by [`finish`](Self::finish).
    pub(super) fn change(&self, change: C) -> Result<(), FileError> {
        let mut state = self.0.state();
        if state.waiting.len() == MAX_WAITING {
            return Err(self.busy());
        }
        if matches!(state.writer, Writer::Idle) {
            let shared = Arc::clone(&self.0);
            let spawned = thread::Builder::new().spawn(move || shared.write_all());
            spawned.map_err(FileError::access(&self.0.dir.path(C::FILE.name)?))?;
            state.writer = Writer::Locking;
        }
        state.waiting.push(change);
        if !state.is_slow {
            state = self.0.wait_until_idle(state, QUICK);
            state.is_slow = !matches!(state.writer, Writer::Idle);
        }
        state.failure.take().map_or(Ok(()), Err)
    }

    /// Gives the changes that still wait their last chance, in a program that began to end at `since`.
    pub(super) fn finish(&self, since: Instant) -> Result<(), FileError> {
        let left = |limit: Duration| limit.saturating_sub(since.elapsed());
        let mut state = self.0.wait_until_idle(self.0.state(), left(LAST_WAIT_FOR_LOCK));
        if !matches!(state.writer, Writer::Locking) {
            state = self.0.wait_until_idle(state, left(LAST_WAIT));
        }
        match state.writer {
            Writer::Idle => state.failure.take().map_or(Ok(()), Err),
            _ => Err(self.busy()),
        }
    }

    fn busy(&self) -> FileError {
        self.0.dir.path(C::FILE.name).map_or_else(|error| error, FileError::Busy)
    }
}

impl<C: Change> Shared<C> {
    fn state(&self) -> MutexGuard<'_, State<C>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_until_idle<'a>(
        &self,
        state: MutexGuard<'a, State<C>>,
        limit: Duration,
    ) -> MutexGuard<'a, State<C>> {
        let is_busy = |state: &mut State<C>| !matches!(state.writer, Writer::Idle);
        let waited = self.became_idle.wait_timeout_while(state, limit, is_busy);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// The thread's work. It keeps the lock until no change waits.
    fn write_all(&self) {
        let mut began = Instant::now();
        let lock = lock_for_writing(&self.dir);
        let mut state = self.state();
        match lock {
            Ok(_lock) => {
                while !state.waiting.is_empty() {
                    state.writer = Writer::Editing;
                    let changes = state.waiting.clone();
                    drop(state);
                    let outcome = self.write(&changes);
                    state = self.state();
                    state.is_slow = began.elapsed() > QUICK;
                    state.failure = state.failure.take().or(outcome.err());
                    began = Instant::now();
                }
            }
            Err(error) => {
                state.waiting.clear();
                state.failure = Some(error);
            }
        }
        state.writer = Writer::Idle;
        self.became_idle.notify_all();
    }

    /// Writes `changes`, which are the first that wait. They are given up if that fails.
    fn write(&self, changes: &[C]) -> Result<(), FileError> {
        let edited = TextFile::read(&self.dir, C::FILE)
            .and_then(|mut file| C::apply(changes, &mut file).map(|()| Arc::new(file)));
        let mut state = self.state();
        state.waiting.drain(..changes.len());
        let file = edited?;
        state.writer = Writer::Saving(Arc::clone(&file));
        drop(state);
        if file.is_changed() { self.dir.replace(C::FILE.name, file.text()) } else { Ok(()) }
    }
}

fn lock_for_writing(dir: &DataDir) -> Result<File, FileError> {
    let lock = dir.open(LOCK_FILE)?;
    lock.lock().map_err(FileError::access(&dir.path(LOCK_FILE)?))?;
    Ok(lock)
}

/// Windows cannot replace a file that is being read, so there a writer waits for the readers. A
/// reader waits only briefly for a writer, which may be suspended.
fn lock_for_reading(dir: &DataDir) -> Option<File> {
    const ATTEMPTS: u32 = 10;

    if !cfg!(windows) {
        return None;
    }
    let lock = File::open(dir.path(LOCK_FILE).ok()?).ok()?;
    for _ in 0..ATTEMPTS {
        if lock.try_lock_shared().is_ok() {
            return Some(lock);
        }
        thread::sleep(QUICK / ATTEMPTS);
    }
    None
}
