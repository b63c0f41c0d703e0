//! Making, checking and opening the file. A file that fails a check is left exactly as it was.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, Read, Seek},
    path::{self, Path, PathBuf},
};

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, config::DbConfig};
use tictactoe_protocol::files::{DataDir, FileError, follow_links, sync_folder_of};
use tokio_util::sync::CancellationToken;
use tracing::info;

use super::{error::StoreError, leaderboard, matches, schema, secret::Secret};
use crate::limits::SAVE_TIME;

pub(super) const NAME: &str = "scores.db";
const DRAFT: &str = "scores.db.new";
const LOCK: &str = "server.lock";
pub(super) const JOURNAL: &str = "scores.db-wal";
const JOURNAL_HEADER_BYTES: usize = 32;
/// A journal starts with one of these, which gives the byte order of its checksums.
const LITTLE_ENDIAN_JOURNAL: u32 = 0x377F_0682;
const BIG_ENDIAN_JOURNAL: u32 = 0x377F_0683;
/// At this size the journal is copied into the file, and results wait meanwhile. Until then, many
/// writes to a page become one. A quiet second usually empties it long before.
const JOURNAL_BYTES: u32 = 32 << 20;
/// Small, because a result changes a few bytes on about eight pages, and each is written whole.
const PAGE_BYTES: u32 = 1024;
/// A commit that outgrows the cache writes its pages to the journal several times.
const CACHE_KIB: i32 = 16 << 10;
/// How many steps SQLite takes between two looks at whether opening has been cancelled.
const CANCEL_STEPS: i32 = 10_000;

/// Where the store is, or would be.
pub(crate) fn path(dir: &DataDir) -> Result<PathBuf, FileError> {
    dir.path(NAME)
}

/// Keeps other processes out of a data folder. The system releases it even after a crash.
pub(crate) struct FolderLock(File);

/// Closing is not enough while a child process that is being started has a copy of the file.
impl Drop for FolderLock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Returns `None` if another process has the folder.
pub(crate) fn try_lock(dir: &DataDir) -> Result<Option<FolderLock>, FileError> {
    let lock = dir.open(LOCK)?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(FolderLock(lock))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(FileError::access(&dir.path(LOCK)?)(error)),
    }
}

pub(super) fn create_if_missing(dir: &DataDir) -> Result<PathBuf, FileError> {
    let path = path(dir)?;
    // A dead link may point into an unmounted volume, so it must not lead to a fresh store.
    match path.symlink_metadata() {
        Ok(_) => {}
        Err(error) if error.kind() == io::ErrorKind::NotFound => create(dir, &path)?,
        Err(error) => return Err(FileError::access(&path)(error)),
    }
    Ok(path)
}

/// A new store is built under another name and then renamed, so an empty file always means damage.
fn create(dir: &DataDir, path: &Path) -> Result<(), FileError> {
    let journal = dir.path(JOURNAL)?;
    if journal.metadata().is_ok_and(|journal| journal.len() > 0) {
        let problem = format!("it is the journal of a {NAME} that is missing");
        return Err(FileError::Damaged { path: journal, problem });
    }
    let draft = dir.path(DRAFT)?;
    let file = dir.open(DRAFT)?;
    file.set_len(0).map_err(FileError::access(&draft))?;
    fill(&draft).map_err(|error| explain(&draft, error))?;
    file.sync_all().and_then(|()| fs::rename(&draft, path)).map_err(FileError::access(path))?;
    sync_folder_of(path);
    Ok(())
}

fn fill(draft: &Path) -> Result<(), StoreError> {
    let db = connect_unchecked(draft)?;
    db.pragma_update(None, "page_size", PAGE_BYTES)?;
    db.pragma_update(None, "journal_mode", "OFF")?;
    schema::create(&db)
}

/// The only way to a store that exists. Closing the connection leaves the journal alone, since it
/// must not be folded into a file that may be damaged.
pub(super) fn connect(path: &Path) -> Result<Connection, FileError> {
    check_bytes(path)?;
    let db = connect_unchecked(path).map_err(|error| explain(path, error))?;
    keep_journal_on_close(&db, true).map_err(|error| explain(path, error))?;
    Ok(db)
}

fn connect_unchecked(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // Whatever the flags, the bundled SQLite reads a name that starts with `file:` as a URI.
    let path = path::absolute(path).map_err(|_| rusqlite::Error::InvalidPath(path.into()))?;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(SAVE_TIME)?;
    Ok(db)
}

/// Checks the file, upgrades an older one, and returns the connection to write with. That takes
/// seconds for a large store, and `cancel` makes it fail soon.
pub(super) fn open(path: &Path, cancel: CancellationToken) -> Result<Connection, FileError> {
    let explain_sqlite = |error| explain(path, error);
    let mut db = connect(path)?;
    db.progress_handler(CANCEL_STEPS, Some(move || cancel.is_cancelled()))
        .map_err(explain_sqlite)?;
    let version = check_database(&db, path)?;
    check_rows(&db, version).map_err(explain_sqlite)?;
    keep_journal_on_close(&db, false).map_err(explain_sqlite)?;
    configure(&db).map_err(explain_sqlite)?;
    if version < schema::VERSION {
        upgrade(&db, version).map_err(|error| explain(path, error))?;
    }
    db.progress_handler(0, None::<fn() -> bool>).map_err(explain_sqlite)?;
    Ok(db)
}

/// Looks for the kinds of damage that SQLite would make worse by opening the file.
fn check_bytes(path: &Path) -> Result<(), FileError> {
    let access = FileError::access(path);
    // SQLite would take an empty file for a new one, and delete its journal.
    if path.metadata().map_err(&access)?.len() == 0 {
        return Err(damaged(path, "it is empty"));
    }
    let journal = match File::open(journal_of(path).map_err(&access)?) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened.map_err(&access)?,
    };
    if !is_journal_sound(BufReader::new(journal)).map_err(&access)? {
        return Err(damaged(path, "its journal's header is damaged"));
    }
    Ok(())
}

/// SQLite would take a journal with a bad header for an empty one, and drop the results in it.
/// A journal with only zeros after the header, as a power cut can leave it, has none to drop.
pub(super) fn is_journal_sound(mut journal: impl BufRead + Seek) -> io::Result<bool> {
    let Some(header) = read_header(&mut journal)? else { return Ok(true) };
    if is_journal_header(&header) {
        return Ok(true);
    }
    let content = journal.by_ref().bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?;
    // A header that has changed meanwhile was being written by a running server.
    Ok(content.is_none() || read_header(&mut journal)? != Some(header))
}

/// Returns `None` if the journal is too short to have one.
fn read_header(journal: &mut (impl Read + Seek)) -> io::Result<Option<[u8; JOURNAL_HEADER_BYTES]>> {
    let mut header = [0; JOURNAL_HEADER_BYTES];
    journal.rewind()?;
    match journal.read_exact(&mut header) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        read => read.map(|()| Some(header)),
    }
}

/// Checks the header as "Checksum Algorithm" in SQLite's file format describes. SQLite has no call
/// for this that leaves the files alone.
fn is_journal_header(header: &[u8]) -> bool {
    let (&[magic, ref fields @ .., sum_1, sum_2], _) = header.as_chunks() else { return false };
    let read = match u32::from_be_bytes(magic) {
        LITTLE_ENDIAN_JOURNAL => u32::from_le_bytes,
        BIG_ENDIAN_JOURNAL => u32::from_be_bytes,
        _ => return false,
    };
    let mut sums = [0_u32; 2];
    for (at, &word) in [magic].iter().chain(fields).enumerate() {
        sums[at % 2] = sums[0].wrapping_add(sums[1]).wrapping_add(read(word));
    }
    sums == [sum_1, sum_2].map(u32::from_be_bytes)
}

/// Returns the version of a sound store that this program can read and write.
pub(super) fn check_database(db: &Connection, path: &Path) -> Result<i32, FileError> {
    let explain = |error| explain(path, error);
    if db.is_readonly(MAIN_DB).map_err(explain)? {
        return Err(FileError::access(path)(io::ErrorKind::PermissionDenied.into()));
    }
    let version = schema::version(db).map_err(explain)?;
    let application: i32 =
        db.pragma_query_value(None, "application_id", |row| row.get(0)).map_err(explain)?;
    if application != schema::APPLICATION_ID || version < 1 {
        return Err(damaged(path, "it is no tictactoe store"));
    }
    if version > schema::VERSION {
        return Err(FileError::Newer(path.into()));
    }
    // Set this early, since it speeds the check up too. A negative size is in KiB.
    db.pragma_update(None, "cache_size", -CACHE_KIB).map_err(explain)?;
    let verdict: String =
        db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)).map_err(explain)?;
    if verdict != "ok" {
        return Err(damaged(path, "it fails SQLite's integrity check"));
    }
    Ok(version)
}

/// Fails if a table of this version is missing, or holds a row that could not be shown.
pub(super) fn check_rows(db: &Connection, version: i32) -> rusqlite::Result<()> {
    let mut players = db.prepare("SELECT id, name, wins, draws, losses FROM players")?;
    for standing in players.query_map([], |row| leaderboard::standing(row, 0))? {
        standing?;
    }
    db.prepare("SELECT low, high, low_wins, high_wins, draws FROM rivalries")?;
    matches::read_all(db)?;
    if version >= 2 {
        db.prepare("SELECT id, name FROM ssh_names")?;
    }
    if version >= 3 {
        Secret::read(db)?;
        db.prepare("SELECT id FROM ended_matches")?;
        let mut public_ids = db.prepare("SELECT public_id FROM players")?;
        for id in public_ids.query_map([], |row| row.get::<_, [u8; 32]>(0))? {
            id?;
        }
    }
    Ok(())
}

fn keep_journal_on_close(db: &Connection, keep: bool) -> rusqlite::Result<()> {
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep)?;
    Ok(())
}

fn configure(db: &Connection) -> rusqlite::Result<()> {
    db.pragma_update(None, "journal_mode", "WAL")?;
    let page_bytes: u32 = db.pragma_query_value(None, "page_size", |row| row.get(0))?;
    db.pragma_update(None, "wal_autocheckpoint", JOURNAL_BYTES / page_bytes)?;
    // Always on, so that a player's earlier names and matches are gone when they are forgotten.
    db.pragma_update(None, "secure_delete", "ON")?;
    // On macOS, a plain fsync stops at the drive's cache. Other systems ignore this.
    db.pragma_update(None, "fullfsync", "ON")?;
    db.pragma_update(None, "synchronous", "FULL")
}

fn upgrade(db: &Connection, version: i32) -> Result<(), StoreError> {
    info!(from = version, to = schema::VERSION, "upgrading the store");
    // Early releases left deleted rows in free pages, where forgetting a player would miss them.
    db.execute_batch("VACUUM")?;
    schema::migrate(db, version)
}

/// SQLite keeps the journal beside the real file, and names it after that file.
pub(super) fn journal_of(path: &Path) -> io::Result<PathBuf> {
    let mut name = follow_links(path)?.into_os_string();
    name.push("-wal");
    Ok(name.into())
}

/// Moves the journal's content into the file.
pub(super) fn empty_journal(db: &Connection) -> Result<(), StoreError> {
    let is_blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_blocked { Err(StoreError::JournalInUse) } else { Ok(()) }
}

/// Says "damaged" if the file's content is at fault, and else "cannot use".
pub(super) fn explain(path: &Path, error: impl Into<StoreError>) -> FileError {
    use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};

    let error = error.into();
    // A bad value has no code, and a missing table has `Unknown`.
    if let StoreError::Sqlite(sqlite) = &error
        && let None | Some(NotADatabase | DatabaseCorrupt | Unknown) = sqlite.sqlite_error_code()
    {
        return damaged(path, &error.to_string());
    }
    FileError::access(path)(io::Error::other(error))
}

/// The message names the journal too, since SQLite would replay it onto a restored file.
fn damaged(path: &Path, problem: &str) -> FileError {
    let journal = journal_of(path).unwrap_or_else(|_| JOURNAL.into());
    let problem =
        format!("{problem} (any {} is part of it, and must go with it)", journal.display());
    FileError::Damaged { path: path.into(), problem }
}
