//! The ways in which a running store can fail.

/// Why the store cannot read or write just now.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("the store is closed")]
    Closed,
}
