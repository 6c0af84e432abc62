//! Everything that can go wrong. Each message names the cause and the next step.

use std::io;
use std::path::PathBuf;

use ctx_pages::{PagePath, ShaPrefix};
use ctx_sync::wire::RepoId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Files(#[from] ctx_store::Error),
    #[error(transparent)]
    Git(#[from] ctx_git_remote::Error),
    #[error(transparent)]
    Import(#[from] crate::import::ImportError),
    #[error("{} exists and is not an empty folder; choose another", .0.display())]
    Occupied(PathBuf),
    #[error("cannot open {}: {cause}; check the file, or choose another folder with --data-root", path.display())]
    Open { path: PathBuf, cause: String },
    #[error("cannot use the {database}: {cause}; check that it runs, and check CONTEXO_DATABASE_URL")]
    Connect { database: String, cause: String },
    #[error("the database was written by a newer ctx (format {found}); upgrade ctx on this machine")]
    TooNew { found: u32 },
    #[error(
        "{0} holds no server's data; give the same --data-root or CONTEXO_DATABASE_URL as the server has"
    )]
    NoData(String),
    #[error("{} exists already; name a new file, so that no backup is lost", .0.display())]
    BackupExists(PathBuf),
    #[error("{} is not a whole backup ({cause}); name a file that `ctx admin backup` wrote", path.display())]
    BadBackup { path: PathBuf, cause: String },
    #[error("{0} is not empty; restore into a new one, or add --replace to discard all that it holds")]
    NotEmpty(String),
    #[error("cannot listen on {address}: {cause}; choose another address with {flag}")]
    Listen { flag: &'static str, address: String, cause: io::Error },
    #[error("the database failed: {0}")]
    Database(String),
    /// Trying again later may work.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("the system gave no random bytes: {0}")]
    Random(getrandom::Error),
    #[error("cannot run the server: {0}")]
    Runtime(io::Error),
    #[error("a request's work panicked or was cancelled")]
    Interrupted,
}

/// What the caller can put right. The message is sent to them.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Malformed(String),
    #[error("the request is larger than {} KiB; send less at a time", .0 / 1024)]
    TooManyBytes(usize),
    #[error("the push has more than {0} files; send it in smaller batches")]
    TooManyFiles(usize),
    #[error("too many requests; wait {seconds} s, or ask the server's administrator to raise its rate limit")]
    TooOften { seconds: u64 },
    #[error("the server is receiving too many large pushes at once; try again in a moment")]
    Busy,
    #[error("the request stopped arriving before its end; send it again")]
    Stalled,
    #[error(
        "this server has no such route; check the URL, which starts with /v1/ for all but /health and /ready"
    )]
    NoRoute,
    #[error("this route does not take that method; use one that the Allow header lists")]
    WrongMethod,

    #[error("the request has no token; run `ctx login`, or send the header `Authorization: Bearer TOKEN`")]
    NoToken,
    #[error(
        "this server does not know that token, which may have been revoked; get one from its administrator \
         (`ctx admin token`) and run `ctx login`"
    )]
    UnknownToken,
    #[error("you have no token with that id; GET /v1/pats lists yours")]
    NoSuchTokenId,

    #[error("this server has no repo {0}; check the id with `ctx remote get`, or push a page to create it")]
    NoRepo(RepoId),
    #[error("this server already has a repo {0}; choose another id, or ask its owner for an invite key")]
    RepoExists(RepoId),
    #[error("you are not a member of {0}; ask its owner for an invite key and run `ctx join KEY`")]
    NotAMember(RepoId),
    #[error("only an owner of {0} can do that; `ctx members` shows whom to ask")]
    NotAnOwner(RepoId),
    #[error("{0} has no such member; `ctx members` lists them")]
    NoSuchMember(RepoId),
    #[error("the last owner of {0} cannot leave, since nobody could invite or remove members; stay a member")]
    LastOwner(RepoId),

    #[error("this server does not know that invite key, which may have been revoked; ask for a new one")]
    UnknownInvite,
    #[error("that invite key has expired; ask the repo's owner for a new one")]
    ExpiredInvite,
    #[error("that invite key is from before you were removed from {0}; ask its owner for a new one")]
    BarredInvite(RepoId),
    #[error("{0} has no invite key with that id; `ctx invite list` shows them")]
    NoSuchInviteId(RepoId),

    #[error("this repo has no page {0}; check the path, or push the page first")]
    NoPage(PagePath),
    #[error("{0} did not exist at that point; `ctx history` lists a page's versions")]
    NoVersion(PagePath),
    #[error("this repo has no commit {}; `ctx log` lists them", .0.as_str())]
    NoCommit(ShaPrefix),
    #[error("several commits start with {}; give more digits", .0.as_str())]
    AmbiguousCommit(ShaPrefix),
}

impl Refusal {
    pub(crate) fn malformed(problem: impl ToString) -> Refusal {
        Refusal::Malformed(problem.to_string())
    }
}
