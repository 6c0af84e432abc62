pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] ctx_store::Error),
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error("{0} changed on disk just now, so it was left alone; try again")]
    ChangedMeanwhile(ctx_pages::PagePath),
    #[error("{0} is not UTF-8 or UTF-16 text, so it was left alone; save it as UTF-8")]
    NotText(ctx_pages::PagePath),
}

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error(
        "no answer from {server}: {cause}. Check the address with `ctx remote get` and try again; nothing is lost"
    )]
    Unreachable { server: String, cause: String },
    #[error("{server} did not accept the token, which may have expired or been revoked; run `ctx login`")]
    BadToken { server: String },
    #[error("{server} answered {status}: {message}")]
    Refused { server: String, status: u16, message: String },
    #[error(
        "{server} did not answer as a team server does ({cause}); check the address with `ctx remote get`"
    )]
    Nonsense { server: String, cause: String },
    #[error("cannot sync with {server}: {cause}. {advice}")]
    Git { server: String, cause: String, advice: &'static str },
    #[error("the remote has no commit {}; `ctx log` lists them", .0.as_str())]
    NoCommit(ctx_pages::ShaPrefix),
    #[error("several commits start with {}; give more digits", .0.as_str())]
    AmbiguousCommit(ctx_pages::ShaPrefix),
    #[error("{0} did not exist at that point; `ctx history` lists a page's versions")]
    NoVersion(ctx_pages::PagePath),
}

impl RemoteError {
    /// Whether the remote lacks the page or the commit that was asked for.
    pub fn is_not_found(&self) -> bool {
        matches!(self, RemoteError::NoCommit(_) | RemoteError::NoVersion(_)) || self.status() == Some(404)
    }

    pub fn status(&self) -> Option<u16> {
        match self {
            RemoteError::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }
}
