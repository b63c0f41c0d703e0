//! The ways in which the store can fail.

use std::path::PathBuf;

use rusqlite::ErrorCode;

/// Why the store cannot read or write just now.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("the file was deleted or replaced while the server ran")]
    Moved,
    /// The journal cannot be emptied into the file.
    #[error("another program is reading it")]
    JournalInUse,
    /// An earlier write has failed or hangs. The log has the cause.
    #[error("the scores cannot be saved")]
    NotSaving,
    #[error("the system gave no random numbers")]
    NoRandomness,
    #[error("the store is closed")]
    Closed,
}

/// The last write before a stop has failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot save to {}: {cause}; {loss}. {}", .path.display(), remedy(.cause))]
pub(super) struct LastSaveError {
    pub(super) path: PathBuf,
    pub(super) cause: StoreError,
    pub(super) loss: Loss,
}

/// What a failed last write has cost.
#[derive(Debug, thiserror::Error)]
pub(super) enum Loss {
    #[error("only open rounds were lost")]
    OpenRounds,
    #[error("1 result was lost")]
    OneResult,
    #[error("{0} results were lost")]
    Results(u64),
    #[error("results that the new file lacks are lost")]
    NotInNewFile,
    #[error("the latest results may be lost")]
    Unknown,
}

fn remedy(cause: &StoreError) -> &'static str {
    const CLOSE_IT: &str = "Close the other program that has the file open";
    match cause {
        StoreError::Moved => "Next time, stop the server before you move or restore the file",
        StoreError::JournalInUse => CLOSE_IT,
        StoreError::Sqlite(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
            CLOSE_IT
        }
        _ => "Check the file's permissions and the free space",
    }
}
