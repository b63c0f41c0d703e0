//! Notices what other programs do to the files of a running store. SQLite does not: it would go on
//! writing to a file that has no name any more.
//!
//! No file is opened here, because closing it again would release SQLite's locks.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
    time::SystemTime,
};

use rusqlite::Connection;
use tracing::warn;

use super::{error::StoreError, file};

pub(super) struct FileMonitor {
    store: OpenFile,
    journal: OpenFile,
    /// The store's modification time after this server's last write.
    modified: Option<SystemTime>,
}

impl FileMonitor {
    /// A store in memory has an empty path, and nothing ever happens to its files.
    pub(super) fn new(path: &Path) -> Self {
        let store = OpenFile::at(path);
        let journal = OpenFile::at(&file::journal_of(path).unwrap_or_default());
        Self { modified: store.modified(), store, journal }
    }

    /// Runs `write`, and succeeds only if what it wrote will be found at the next start.
    pub(super) fn guard(
        &mut self,
        db: &mut Connection,
        write: impl FnOnce(&mut Connection) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        if !self.store.is_in_place() {
            // Anything left in the journal would be replayed onto the file that is there now.
            let _ = file::empty_journal(db);
            return Err(StoreError::Moved);
        }
        if self.store.modified() != self.modified {
            warn!("another program has written to {}; scores may have changed", file::NAME);
            // The cached pages may be those of a file that has been copied over.
            db.release_memory()?;
        }
        let mut outcome = write(db);
        if outcome.is_ok() && !self.journal.is_in_place() {
            // A journal without a name would not outlast a crash.
            outcome = file::empty_journal(db);
        }
        self.modified = self.store.modified();
        outcome
    }
}

/// A path, and the file that it led to when the store was opened.
pub(super) struct OpenFile {
    path: PathBuf,
    id: Option<FileId>,
}

impl OpenFile {
    pub(super) fn at(path: &Path) -> Self {
        Self { path: path.into(), id: path.metadata().ok().map(file_id) }
    }

    pub(super) fn is_in_place(&self) -> bool {
        self.path.metadata().ok().map(file_id) == self.id
    }

    fn modified(&self) -> Option<SystemTime> {
        self.path.metadata().and_then(|file| file.modified()).ok()
    }
}

/// A device and an inode.
type FileId = (u64, u64);

#[cfg(unix)]
fn file_id(file: Metadata) -> FileId {
    use std::os::unix::fs::MetadataExt;

    (file.dev(), file.ino())
}

/// Windows lets no one delete or replace a file that SQLite has open.
#[cfg(not(unix))]
fn file_id(_: Metadata) -> FileId {
    (0, 0)
}
