//! `tictactoe-server backup`: copies the store and the key into another folder.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use tictactoe_protocol::files::{DataDir, FileError, sync_folder_of};

use super::file;
use crate::key::KEY_FILE;

const DRAFT: &str = "scores.db.copy";

/// Why there is no new backup. The last one is as it was.
#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("there is no {} to back up. Give the server's folder with --data-dir DIR", .0.display())]
    Missing(PathBuf),
    #[error("{} holds the server's own store. Choose another folder for the backup", .0.display())]
    OwnFolder(PathBuf),
    #[error("{} is in use by a server or another backup. Wait, or choose another folder", .0.display())]
    InUse(PathBuf),
    #[error("{} holds another server's key or store. Move that away, or choose another folder", .0.display())]
    OtherServer(PathBuf),
    #[error(transparent)]
    File(#[from] FileError),
}

/// Makes `target` a data folder with the key and the store of `data_dir`, where a server may be
/// running. An older store is copied as it is, so that an older program can still open the copy.
pub fn backup(data_dir: Option<PathBuf>, target: &Path) -> Result<(), BackupError> {
    let (from, to) = (DataDir::new(data_dir), DataDir::new(Some(target.into())));
    let (store, copy) = (file::path(&from)?, file::path(&to)?);
    let real_store = match store.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(BackupError::Missing(store));
        }
        found => found.map_err(FileError::access(&store))?,
    };
    if copy.canonicalize().is_ok_and(|copy| copy == real_store) {
        return Err(BackupError::OwnFolder(target.into()));
    }
    let key = from.read(KEY_FILE)?.ok_or(BackupError::Missing(from.path(KEY_FILE)?))?;
    let _lock = file::try_lock(&to)?.ok_or_else(|| BackupError::InUse(target.into()))?;
    // A backup gets its key first, so a store without one is no earlier backup.
    let has_store = copy.symlink_metadata().is_ok() || to.path(file::JOURNAL)?.exists();
    if to.read(KEY_FILE)?.map_or(has_store, |other| other != key) {
        return Err(BackupError::OtherServer(target.into()));
    }

    let draft = to.path(DRAFT)?;
    let outcome = write_draft(&real_store, &to).and_then(|()| {
        to.replace(KEY_FILE, &key)?;
        // A server that has crashed in this folder has left a journal, which would damage the copy.
        remove(&to.path(file::JOURNAL)?)?;
        fs::rename(&draft, &copy).map_err(FileError::access(&copy))
    });
    let _ = remove(&draft);
    sync_folder_of(&copy);
    Ok(outcome?)
}

/// Leaves a checked copy of `store` on disk, under the name [`DRAFT`].
fn write_draft(store: &Path, to: &DataDir) -> Result<(), FileError> {
    let db = file::connect(store)?;
    let draft = to.path(DRAFT)?;
    remove(&draft)?;
    // SQLite would make a file that other users can read.
    let private = to.open(DRAFT)?;
    let draft = path::absolute(&draft).map_err(FileError::access(&draft))?;
    let explain = |error| file::explain(store, error);
    // SQLite's backup API starts again after every write, and on a busy server may never finish.
    let copied = db.execute("VACUUM INTO CAST(? AS TEXT)", [draft.as_os_str().as_encoded_bytes()]);
    copied.map_err(|error| match explain(error) {
        FileError::Access { source, .. } => FileError::access(&draft)(source),
        damaged => damaged,
    })?;
    let copy = file::connect(&draft)?;
    file::check_rows(&copy, file::check_database(&copy, store)?).map_err(explain)?;
    private.sync_all().map_err(FileError::access(&draft))
}

fn remove(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(FileError::access(path)),
    }
}
