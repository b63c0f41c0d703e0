//! Making, checking and opening the file. One that fails a check is left exactly as it was.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufReader, Read},
    path::{self, Path, PathBuf},
};

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, config::DbConfig};
use tictactoe_protocol::files::{DataDir, FileError, follow_links, sync_folder_of};
use tokio_util::sync::CancellationToken;

use super::{matches, players};
use crate::{error::Error, limits::SAVE_TIME};

pub(super) const NAME: &str = "scores.db";
const JOURNAL: &str = "scores.db-wal";
const JOURNAL_HEADER: u64 = 32;
/// When the journal is copied into the file. Until then, many writes to one page become one.
const JOURNAL_SIZE: u32 = 4 << 20;
const DRAFT: &str = "scores.db.new";
const LOCK: &str = "server.lock";
/// "TTT1", which tells this file from other programs' databases.
const APPLICATION_ID: i32 = 0x5454_5431;
const VERSION: i32 = 2;
/// How many of SQLite's steps a check takes between two looks at whether it is still wanted.
const CHECK_STEPS: i32 = 10_000;

/// Where the store is, or would be.
pub(crate) fn path(dir: &DataDir) -> Result<PathBuf, FileError> {
    dir.path(NAME)
}

/// The system releases the lock when the process ends, however it ends.
pub(super) fn lock(dir: &DataDir) -> Result<File, Error> {
    let lock = dir.open(LOCK)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(Error::FolderInUse(dir.create()?.to_owned())),
        Err(TryLockError::Error(error)) => Err(FileError::access(&dir.path(LOCK)?)(error).into()),
    }
}

/// A new store is built under another name and then renamed, so an empty `scores.db` always means damage.
pub(super) fn create_if_missing(dir: &DataDir) -> Result<PathBuf, FileError> {
    let (path, journal, draft) = (dir.path(NAME)?, dir.path(JOURNAL)?, dir.path(DRAFT)?);
    // A dead link may point into an unmounted volume, so it must not lead to a fresh store.
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        found => return found.map_err(FileError::access(&path)).map(|_| path.clone()),
    }
    if journal.metadata().is_ok_and(|journal| journal.len() > 0) {
        let problem = format!("it is the journal of a {NAME} that is missing");
        return Err(FileError::Damaged { path: journal, problem });
    }
    let file = dir.open(DRAFT)?;
    file.set_len(0).map_err(FileError::access(&draft))?;
    let fill = || {
        let db = connect(&draft)?;
        // A result changes a few bytes on each of about eight pages, and each is written whole.
        db.pragma_update(None, "page_size", 1024)?;
        db.pragma_update(None, "journal_mode", "OFF")?;
        create_schema(&db)
    };
    fill().map_err(explain(&draft))?;
    file.sync_all().and_then(|()| fs::rename(&draft, &path)).map_err(FileError::access(&path))?;
    sync_folder_of(&path);
    Ok(path)
}

/// Makes an empty database a store.
#[cfg_attr(
    not(feature = "simulation"),
    expect(unreachable_pub, reason = "the simulation exports it")
)]
pub fn create_schema(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch(include_str!("version_1.sql"))?;
    db.pragma_update(None, "application_id", APPLICATION_ID)?;
    migrate_from_version_1(db)
}

/// All or nothing, so a crash leaves a whole store of one version or the other.
fn migrate_from_version_1(db: &Connection) -> rusqlite::Result<()> {
    let transaction = db.unchecked_transaction()?;
    transaction.execute_batch(include_str!("version_2.sql"))?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()
}

pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // Whatever the flags, the bundled SQLite reads a name that starts with `file:` as a URI.
    let path = path::absolute(path).map_err(|_| rusqlite::Error::InvalidPath(path.into()))?;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(SAVE_TIME)?;
    Ok(db)
}

/// Checks the file, and returns the connection to write with. Cancelling `wanted` makes it fail soon.
pub(super) fn open(path: &Path, wanted: CancellationToken) -> Result<Connection, FileError> {
    let explain = explain(path);
    let damaged = |problem| damaged(path, problem);
    // SQLite would take an empty file for a new one, and delete its journal.
    if path.metadata().map_err(FileError::access(path))?.len() == 0 {
        return Err(damaged("it is empty"));
    }
    if !journal_of(path)
        .and_then(|journal| is_journal_sound(&journal))
        .map_err(FileError::access(path))?
    {
        return Err(damaged("its journal does not start as one"));
    }
    let mut db = connect(path).map_err(&explain)?;
    db.progress_handler(CHECK_STEPS, Some(move || wanted.is_cancelled())).map_err(&explain)?;
    if db.is_readonly(MAIN_DB).map_err(&explain)? {
        return Err(FileError::access(path)(io::ErrorKind::PermissionDenied.into()));
    }
    let hold_journal = |hold| db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, hold);
    // Until the checks have passed, closing must not fold the journal into a file that may be damaged.
    hold_journal(true).map_err(&explain)?;
    let number =
        |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0)).map_err(&explain);
    let version = number("user_version")?;
    match (number("application_id")?, version) {
        (APPLICATION_ID, 1..=VERSION) => {}
        (APPLICATION_ID, _) if version > VERSION => {
            return Err(FileError::Newer(path.into()));
        }
        _ => return Err(damaged("it is no tictactoe store")),
    }
    let check = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
    if check.map_err(&explain)? != "ok" {
        return Err(damaged("it fails SQLite's integrity check"));
    }
    let finish = || {
        players::check(&db)?;
        matches::read_all(&db)?;
        if version == 1 {
            migrate_from_version_1(&db)?;
        }
        db.prepare("SELECT id, name FROM ssh_names")?;
        hold_journal(false)?;
        db.pragma_update(None, "journal_mode", "WAL")?;
        let page_size: u32 = db.pragma_query_value(None, "page_size", |row| row.get(0))?;
        db.pragma_update(None, "wal_autocheckpoint", JOURNAL_SIZE / page_size)?;
        // In KiB. A commit that outgrows the cache writes its pages to the journal several times.
        db.pragma_update(None, "cache_size", -16_384)?;
        // Always on, so that a player's earlier names and matches are gone when they are forgotten.
        db.pragma_update(None, "secure_delete", "ON")?;
        // On macOS, a plain fsync stops at the drive's cache. Other systems ignore this.
        db.pragma_update(None, "fullfsync", "ON")?;
        db.pragma_update(None, "synchronous", "FULL")
    };
    finish().map_err(&explain)?;
    db.progress_handler(0, None::<fn() -> bool>).map_err(&explain)?;
    Ok(db)
}

/// SQLite keeps the journal beside the real file, and names it after that.
pub(super) fn journal_of(path: &Path) -> io::Result<PathBuf> {
    let mut name = follow_links(path)?.into_os_string();
    name.push("-wal");
    Ok(name.into())
}

/// SQLite would take a journal with a bad header for an empty one, and drop the results in it.
/// One with only zeros after the header, as a power cut can leave it, has none to drop.
fn is_journal_sound(journal: &Path) -> io::Result<bool> {
    let mut file = match File::open(journal) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
        file => BufReader::new(file?),
    };
    let mut header = Vec::new();
    file.by_ref().take(JOURNAL_HEADER).read_to_end(&mut header)?;
    if matches!(header[..], [0x37, 0x7F, 0x06, 0x82 | 0x83, ..]) {
        return Ok(true);
    }
    Ok(file.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?.is_none())
}

/// Moves the journal's content into the file. It fails if another program is in the way.
pub(super) fn empty_journal(db: &Connection) -> rusqlite::Result<()> {
    let is_blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    let busy = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY);
    let blocked =
        rusqlite::Error::SqliteFailure(busy, Some("another program is reading it".into()));
    if is_blocked { Err(blocked) } else { Ok(()) }
}

/// The message names the journal too, since SQLite would replay it onto any file put in this one's place.
fn damaged(path: &Path, problem: &str) -> FileError {
    let journal = journal_of(path).unwrap_or_else(|_| JOURNAL.into());
    let problem =
        format!("{problem} (any {} is part of it, and must go with it)", journal.display());
    FileError::Damaged { path: path.into(), problem }
}

/// Turns an error of SQLite's into "damaged" if the content is at fault, and else into "cannot use".
pub(super) fn explain(path: &Path) -> impl Fn(rusqlite::Error) -> FileError {
    move |error| match error.sqlite_error_code() {
        None | Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => {
            damaged(path, &error.to_string())
        }
        Some(_) => FileError::access(path)(io::Error::other(error)),
    }
}
