//! The file that holds a server's key.

use tictactoe_protocol::{
    files::{DataDir, FileError},
    tls::Identity,
};

use crate::store;

pub(crate) const KEY_FILE: &str = "server.key";

/// The key of the server in `dir`, which is made if it is missing.
pub fn identity(dir: &DataDir) -> Result<Identity, FileError> {
    Identity::load_or_create(dir, KEY_FILE)
}

/// What the owner of a server that is about to start in `dir` should know about its key.
pub fn key_warning(dir: &DataDir) -> Option<String> {
    let path = dir.path(KEY_FILE).ok()?;
    if path.exists() {
        return dir.exposure(KEY_FILE);
    }
    store::path(dir).ok()?.exists().then(|| {
        format!(
            "{} is missing, so a new key is made. Players who have been here will be warned of \
             a different key, and ssh will refuse to connect. Restore the old file to avoid that",
            path.display()
        )
    })
}
