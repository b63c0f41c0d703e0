//! Notices what other programs do to the files of a running store. SQLite does not: it would go on
//! writing to a file that has no name any more.
//!
//! No file is opened here, because closing it again would release SQLite's locks.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
    time::SystemTime,
};

use rusqlite::{Connection, ffi};
use tracing::warn;

use super::file;

pub(super) struct Watch {
    store: Known,
    journal: Known,
    /// When the store was last written, as of our own last write.
    modified: Option<SystemTime>,
}

/// A path, and the file that it led to at the start.
struct Known {
    path: PathBuf,
    id: Option<(u64, u64)>,
}

impl Watch {
    /// A store in memory has no files, so nothing ever happens to them.
    pub(super) fn new(path: &Path) -> Self {
        let journal = Known::new(file::journal_of(path).unwrap_or_default());
        let store = Known::new(path.into());
        Self { modified: store.modified(), store, journal }
    }

    /// Runs `write`, unless what it writes would not be found at the next start.
    pub(super) fn guard(
        &mut self,
        db: &mut Connection,
        write: impl FnOnce(&mut Connection) -> rusqlite::Result<()>,
    ) -> rusqlite::Result<()> {
        if !self.store.is_in_place() {
            // What is left in the journal would be replayed onto the file that takes this one's place.
            let _ = file::empty_journal(db);
            let problem = "the file was deleted or replaced while the server ran";
            let code = ffi::Error::new(ffi::SQLITE_READONLY_DBMOVED);
            return Err(rusqlite::Error::SqliteFailure(code, Some(problem.into())));
        }
        if self.store.modified() != self.modified {
            warn!("another program has written to {}; scores may have changed", file::NAME);
            // The cached pages may be those of a file that has been copied over.
            db.release_memory()?;
        }
        let mut outcome = write(db);
        if outcome.is_ok() && !self.journal.is_in_place() {
            outcome = file::empty_journal(db);
        }
        self.modified = self.store.modified();
        outcome
    }
}

impl Known {
    fn new(path: PathBuf) -> Self {
        Self { id: path.metadata().ok().map(id), path }
    }

    fn is_in_place(&self) -> bool {
        self.path.metadata().ok().map(id) == self.id
    }

    fn modified(&self) -> Option<SystemTime> {
        self.path.metadata().and_then(|file| file.modified()).ok()
    }
}

#[cfg(unix)]
fn id(file: Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;

    (file.dev(), file.ino())
}

/// Windows lets no one delete or replace a file that SQLite has open.
#[cfg(not(unix))]
fn id(_: Metadata) -> (u64, u64) {
    (0, 0)
}
