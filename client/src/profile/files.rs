//! Saves changes to the text files, on a thread of its own.
//!
//! Clients that share a folder take turns through a lock, and one may be suspended while it has the
//! lock. The disk may also be slow or full. So a change stays pending until it is on disk, and a
//! reader sees pending changes as if they had been made.

use std::{
    fs::File,
    io,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, SyncSender},
    },
    thread,
    time::Duration,
};

use tictactoe_protocol::files::{DataDir, FileError, sync_folder_of};

use super::text_file::{FileKind, TextFile};

const LOCK_FILE: &str = "client.lock";
/// How long a save is waited for, so that a result is usually on disk before it is shown.
const SAVE_TIMEOUT: Duration = Duration::from_millis(250);
/// How long a program that is ending waits for the lock, and then for the disk.
const LAST_LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const LAST_SAVE_TIMEOUT: Duration = Duration::from_secs(18);
const MAX_PENDING: usize = 10_000;

/// Changes the text of one file.
pub(super) type FileEdit = Arc<dyn Fn(&mut TextFile) -> Result<(), FileError> + Send + Sync>;
/// The files that a save could not write, by name.
type Failures = Vec<(&'static str, FileError)>;

pub(super) struct ProfileFiles {
    folder: Arc<Folder>,
    /// Requests to the thread to save all that is pending. Each is answered with the failures.
    requests: SyncSender<SyncSender<Failures>>,
}

struct Folder {
    dir: DataDir,
    pending: Mutex<Vec<(FileKind, FileEdit)>>,
    has_lock: AtomicBool,
}

impl ProfileFiles {
    pub(super) fn start(dir: DataDir) -> io::Result<Self> {
        let folder = Arc::new(Folder { dir, pending: Mutex::default(), has_lock: false.into() });
        let (requests, received) = mpsc::sync_channel(1);
        let files = Self { folder: Arc::clone(&folder), requests };
        thread::Builder::new().spawn(move || {
            for answer in received {
                let _ = answer.send(folder.save_all());
            }
        })?;
        Ok(files)
    }

    /// The file as it will be once its pending changes are saved.
    pub(super) fn read(&self, kind: FileKind) -> Result<TextFile, FileError> {
        // Held while reading, so that no change is both in the file and pending.
        let pending = self.folder.pending();
        let mut file = TextFile::read(&self.folder.dir, kind)?;
        edits_of(&pending, kind).iter().try_for_each(|edit| edit(&mut file))?;
        Ok(file)
    }

    /// Like [`change`](Self::change), but writes nothing if the file would stay the same. So it
    /// works in a read-only folder then.
    pub(super) fn change_if_needed(&self, kind: FileKind, edit: FileEdit) -> Result<(), FileError> {
        let mut file = self.read(kind)?;
        edit(&mut file)?;
        if file.is_changed { self.change(kind, edit) } else { Ok(()) }
    }

    /// Makes a change, and waits briefly for it to be saved. If saving fails, it is tried again
    /// with the next change, and by [`finish`](Self::finish).
    pub(super) fn change(&self, kind: FileKind, edit: FileEdit) -> Result<(), FileError> {
        let mut pending = self.folder.pending();
        if pending.len() == MAX_PENDING {
            return Err(self.folder.busy(kind));
        }
        pending.push((kind, edit));
        drop(pending);

        // If a request is waiting already, it will save this change too.
        let (answer, answered) = mpsc::sync_channel(1);
        let _ = self.requests.try_send(answer);
        let failures = answered.recv_timeout(SAVE_TIMEOUT).unwrap_or_default();
        let own = failures.into_iter().find(|(name, _)| *name == kind.name);
        own.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Gives the pending changes their last chance, and returns why any are not saved.
    pub(super) fn finish(&self) -> Vec<FileError> {
        let (answer, answered) = mpsc::sync_channel(1);
        let requests = self.requests.clone();
        // Sending blocks for as long as the writer is stuck.
        let _ = thread::Builder::new().spawn(move || requests.send(answer));

        let mut failures = answered.recv_timeout(LAST_LOCK_TIMEOUT);
        if failures.is_err() && self.folder.has_lock.load(Ordering::Relaxed) {
            failures = answered.recv_timeout(LAST_SAVE_TIMEOUT);
        }
        match failures {
            Ok(failures) => failures.into_iter().map(|(_, error)| error).collect(),
            Err(_) => {
                self.folder.unsaved().into_iter().map(|kind| self.folder.busy(kind)).collect()
            }
        }
    }
}

impl Folder {
    fn save_all(&self) -> Failures {
        let mut failures = Vec::new();
        for kind in self.unsaved() {
            let outcome = self.lock().and_then(|_lock| {
                self.has_lock.store(true, Ordering::Relaxed);
                self.save(kind)
            });
            self.has_lock.store(false, Ordering::Relaxed);
            failures.extend(outcome.err().map(|error| (kind.name, error)));
        }
        failures
    }

    fn save(&self, kind: FileKind) -> Result<(), FileError> {
        let edits = edits_of(&self.pending(), kind);
        let mut file = TextFile::read(&self.dir, kind)?;
        (kind.check)(&file)?;
        edits.iter().try_for_each(|edit| edit(&mut file))?;
        let replacement = file.is_changed.then(|| self.dir.prepare(kind.name, &file.text));
        let replacement = replacement.transpose()?;

        let mut pending = self.pending();
        let path = replacement.map(|replacement| replacement.commit()).transpose()?;
        pending.retain(|(_, edit)| !edits.iter().any(|saved| Arc::ptr_eq(saved, edit)));
        drop(pending);
        if let Some(path) = path {
            sync_folder_of(&path);
        }
        Ok(())
    }

    fn lock(&self) -> Result<File, FileError> {
        let lock = self.dir.open(LOCK_FILE)?;
        lock.lock().map_err(FileError::access(&self.dir.path(LOCK_FILE)?))?;
        Ok(lock)
    }

    fn unsaved(&self) -> Vec<FileKind> {
        let mut kinds = Vec::from_iter(self.pending().iter().map(|&(kind, _)| kind));
        kinds.sort_by_key(|kind| kind.name);
        kinds.dedup_by_key(|kind| kind.name);
        kinds
    }

    fn busy(&self, kind: FileKind) -> FileError {
        self.dir.path(kind.name).map_or_else(|error| error, FileError::Busy)
    }

    fn pending(&self) -> MutexGuard<'_, Vec<(FileKind, FileEdit)>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn edits_of(pending: &[(FileKind, FileEdit)], kind: FileKind) -> Vec<FileEdit> {
    let own = pending.iter().filter(|(other, _)| other.name == kind.name);
    own.map(|(_, edit)| Arc::clone(edit)).collect()
}
