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
    #[error("{server} did not accept the token; get a new one and run `ctx login`")]
    BadToken { server: String },
    #[error("{server} answered {status}: {message}")]
    Refused { server: String, status: u16, message: String },
    #[error(
        "{server} did not answer as a team server does ({cause}); check the address with `ctx remote get`"
    )]
    Nonsense { server: String, cause: String },
}

impl RemoteError {
    pub fn status(&self) -> Option<u16> {
        match self {
            RemoteError::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }
}
