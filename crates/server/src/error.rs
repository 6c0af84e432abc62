//! Everything that can go wrong. Each message names the cause and the next step.

use std::io;
use std::path::PathBuf;

use ctx_pages::{PagePath, ShaPrefix};
use ctx_sync::wire::RepoId;

use crate::Email;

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
    #[error(
        "the database is damaged ({0}); stop the server, move server.db and the files beside it away, and run `ctx admin restore` with a backup"
    )]
    Damaged(String),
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
    #[error("this server has no such route; check the URL, which starts with /v1/ for the API")]
    NoRoute,
    #[error("this route does not take that method; use one that the Allow header lists")]
    WrongMethod,

    #[error("the request has no token; run `ctx login`, or send the header `Authorization: Bearer TOKEN`")]
    NoToken,
    #[error(
        "this server does not know that token, which may have been revoked; run `ctx login`, or get one from its \
         operator (`ctx admin token`)"
    )]
    UnknownToken,
    #[error(
        "that token has expired; run `ctx login`, or get one from the server's operator (`ctx admin token`)"
    )]
    ExpiredToken,
    #[error("you have no token with that id; `ctx token list` shows yours")]
    NoSuchTokenId,
    #[error("you have {0} tokens, which is the most; revoke some with `ctx token revoke`")]
    TooManyTokens(i64),
    #[error("that is too long; ask for at most {0} days")]
    TooManyDays(u32),

    #[error(
        "this server has no single sign-on; use a token from its operator, or `ctx join KEY` with an invite"
    )]
    NoProvider,
    #[error("this server makes accounts only through its single sign-on; run `ctx join KEY`")]
    ProviderOnly,
    #[error("the identity provider {0}; try again, and if it still fails tell this server's operator")]
    Provider(String),
    #[error("the identity provider did not sign you in ({0}); start again")]
    Declined(String),
    #[error("this sign-in has expired, was used already, or began in another browser; start again")]
    StaleSignIn,
    #[error("this login has expired or was used already; run `ctx login` again")]
    StaleLogin,
    #[error("{0}")]
    LoginRefused(String),
    #[error("that request came from another site, so it was not carried out; use this server's own page")]
    CrossSite,
    #[error(
        "the identity provider gave no e-mail address; ask its administrator to release one to this server"
    )]
    NoAddress,
    #[error("{0} has no account here; ask a repo's owner for an invite, and run `ctx join KEY`")]
    Uninvited(Email),
    #[error(
        "the identity provider has not verified {0}; verify it there, or ask a repo's owner for an invite and run `ctx join KEY`"
    )]
    Unverified(Email),
    #[error("this invite names nobody, so give your address with `ctx join KEY --email ADDRESS`")]
    AddressNeeded,
    #[error("{0} has an account already; if it is yours, run `ctx login` and then `ctx join KEY`")]
    AddressTaken(Email),
    #[error(
        "the account of {0} belongs to another person at the identity provider; if it is yours, ask the operator to run `ctx admin unlink`"
    )]
    OtherSubject(Email),
    #[error("this account is blocked; ask the server's operator")]
    Blocked,
    #[error("{0} is blocked; `ctx admin unblock` lets them back in")]
    BlockedUser(Email),
    #[error("no user has the address {0}; `ctx admin users` lists them")]
    NoSuchUser(Email),
    #[error(
        "nothing shows that the holder of that account is {0}; take it over for them with `ctx admin token`, or have an \
         owner invite them"
    )]
    UnprovenAddress(String),

    #[error(
        "this server has no model to write reasoning pages; its operator can set one with --model-url and --model"
    )]
    NoModel,
    #[error("the server's model {0}; try again later, or tell the server's operator")]
    Model(String),
    #[error(
        "today's calls to the server's model are used up; try again in {} hour(s), or ask its operator to raise \
         --model-calls-per-day",
        .seconds.div_ceil(3600)
    )]
    NoModelCallLeft { seconds: u64 },
    #[error("a repo can have {0} lines purged, and this would be more; ask the operator for a new repo")]
    TooManyPurges(usize),
    #[error(
        "the secret is purged, but the database was too busy to erase its free space; run the same purge again"
    )]
    NotErased,

    #[error(
        "you have created {0} repo(s), the most that this server allows; use one of them, or ask its operator"
    )]
    TooManyRepos(u32),
    #[error(
        "you are a reader of {0}, and only writers push; ask an owner to run `ctx members role EMAIL writer`"
    )]
    NotAWriter(RepoId),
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
    #[error(
        "the last owner of {0} cannot leave or step down; first run `ctx members role EMAIL owner` for someone else"
    )]
    LastOwner(RepoId),

    #[error("this server does not know that invite key, which may have been revoked; ask for a new one")]
    UnknownInvite,
    #[error("that invite key has expired; ask the repo's owner for a new one")]
    ExpiredInvite,
    #[error("that invite key is from before you were removed from {0}; ask its owner for a new one")]
    BarredInvite(RepoId),
    #[error("that invite key has been used; ask the repo's owner for a new one")]
    UsedInvite,
    #[error(
        "someone has lost their place in {0} since that key was made, so it admits no new or unverified account; ask for a new one"
    )]
    TaintedInvite(RepoId),
    #[error("that invite key is for another address than {0}; log in with that one, or ask for your own key")]
    SomeoneElsesInvite(String),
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

/// Browsing and search fail on what was asked, unless the index that is kept in memory does.
impl From<ctx_project::Error> for Error {
    fn from(error: ctx_project::Error) -> Error {
        match error {
            ctx_project::Error::Store(fault) => fault.into(),
            asked => Refusal::malformed(asked).into(),
        }
    }
}
