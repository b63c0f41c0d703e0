use tictactoe_protocol::{
    files::{DataDir, FileError},
    tls::Fingerprint,
    wire::{MAX_STANDINGS, Standing},
};

use super::{file, players};

/// The leaderboard in a data folder, with the row of `asker`, whether or not a server runs there.
/// It is `None` if the folder has no store.
pub fn stored_leaderboard(
    dir: &DataDir,
    top: u32,
    asker: Fingerprint,
) -> Result<Option<Vec<Standing>>, FileError> {
    let path = file::path(dir)?;
    if !path.exists() {
        return Ok(None);
    }
    let rows = file::connect(&path)
        .and_then(|db| players::leaderboard(&db, top.min(MAX_STANDINGS), asker));
    rows.map(Some).map_err(file::explain(&path))
}
