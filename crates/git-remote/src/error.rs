use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git ({0}); install version 2.32 or later, or put it on PATH")]
    Start(io::Error),
    /// With git's own words.
    #[error("{0}")]
    Failed(String),
    #[error("git made no progress for {0} seconds")]
    Stalled(u64),
    #[error("git did not finish in time")]
    Late,
    #[error("cannot exchange data with git: {0}")]
    Pipe(#[from] io::Error),
    #[error("git's history is not as expected; only SHA-1 repositories are understood")]
    Unreadable,
    #[error("a newer ctx wrote its pages (format {0}); upgrade ctx to sync with it")]
    TooNew(u32),
    #[error(transparent)]
    Store(#[from] ctx_store::Error),
}
