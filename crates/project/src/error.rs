//! Each message names the cause and the next step, in words that suit a person and an agent alike.

use std::path::PathBuf;

use ctx_pages::{ContentError, NameError, PagePath};
use ctx_sync::wire::NotARepoId;
use ctx_sync::{NotAServerUrl, RemoteError, ServerUrl};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] ctx_store::Error),
    #[error(transparent)]
    Sync(#[from] ctx_sync::Error),
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    ServerUrl(#[from] NotAServerUrl),
    #[error(transparent)]
    RepoId(#[from] NotARepoId),
    #[error(transparent)]
    Git(#[from] crate::git::GitError),

    #[error("the query is empty; give a few words, a question or an error message")]
    EmptyQuery,
    #[error("the query has {0} bytes, and may have 64 KiB at most; keep the lines that matter")]
    LongQuery(usize),
    #[error("{0:?} is not a type; use session, page, concept, entity, analysis or source")]
    NoSuchScope(String),
    #[error("{0:?} is not a time; write it like 2027-01-24, 7d or \"last week\"")]
    NotATime(String),

    #[error("{} is your home folder or above it, so every project would share one store; run `ctx init` inside a project", .0.display())]
    InitInHome(PathBuf),
    #[error(
        "server not configured (run 'ctx remote set <url>', 'ctx remote set-repo <id>', 'ctx auth login'): {0}"
    )]
    NotConfigured(&'static str),
    #[error(
        "{0} is plain HTTP, so anyone on the network could read the token; use https://, or run `ctx login --allow-http`"
    )]
    Cleartext(ServerUrl),
    #[error(
        "{} is committed to git, so whoever committed it would choose where your pages and token go. Check it with `ctx remote get`, then run `git rm --cached` on it",
        .0.display()
    )]
    CommittedConfig(PathBuf),
    #[error(
        "{} is committed to git, so its retention period erases nothing; run `git rm --cached` on it",
        .0.display()
    )]
    CommittedRetention(PathBuf),
    #[error(transparent)]
    GitAddress(#[from] ctx_git_remote::NotAGitAddress),
    #[error("{0}, or a git remote: a path, an ssh address or a URL that ends in .git")]
    NotARemote(NotAServerUrl),
    #[error(
        "that needs a team server, and this project syncs through a git remote, where git's own permissions say who may read and push. `ctx log` shows who pushed what"
    )]
    NeedsServer,
    #[error(
        "this project syncs through a git remote, whose history ctx never rewrites. Instead:\n  \
         1. Revoke the secret: every clone keeps it.\n  \
         2. Take it out of the pages, and run `ctx push`.\n  \
         3. To drop the history too, have everyone push and pull, delete the pages' ref with \
         `git push REMOTE --delete refs/ctx/pages` (`git ls-remote REMOTE 'refs/ctx/*'` lists them), and run `ctx push` to start it afresh.\n  \
         4. Ask the git host to remove unreachable commits"
    )]
    PurgeOnGit,
    #[error(
        "--fallback-server needs a team server, and this project syncs through a git remote; have your agent call ctx_push instead"
    )]
    FallbackOnGit,
    #[error(
        "the settings name a git remote that was not chosen on this machine. Check it with `ctx remote get`, then choose it with `ctx remote set`"
    )]
    UnchosenRemote,
    #[error(
        "that is this project's own checkout, whose refs ctx leaves alone; name a remote, such as `origin`"
    )]
    RemoteIsCheckout,
    #[error("{} cannot be used: {cause}", path.display())]
    TeamFile { path: PathBuf, cause: String },
    #[error("that is not a token: {0}")]
    NotAToken(&'static str),
    #[error("nobody approved this terminal in time; run the command again")]
    SignInTimedOut,
    #[error("{0} is not a member of this repo; `ctx members` lists them")]
    NoSuchMember(String),

    #[error("no page named {name:?}{hint}")]
    NoSuchPage { name: String, hint: String },
    #[error("several pages are named {name:?}; give the type or the whole path: {paths}")]
    Ambiguous { name: String, paths: String },
    #[error("{0} already exists; edit it, or choose another slug")]
    Exists(PagePath),
    #[error("{path} was not written: {cause}")]
    Content { path: PagePath, cause: ContentError },
    #[error("nothing was saved: the page has {0} conflict(s); choose what stays of each")]
    Unchosen(usize),
    #[error("the slug looks like a secret; choose another")]
    SecretSlug,
    #[error("{path} was not written: it has changed since you read it, in the lines that you changed too")]
    Stale { path: PagePath },
    #[error(
        "{path} was not written: it has unpushed text that you have not read; read it, then write again. No copy could be set aside: {cause}"
    )]
    Unread { path: PagePath, cause: Box<Error> },
    #[error(
        "{0} has edits that were never pushed, and restoring would erase them; push them first, or pass --force"
    )]
    Unpushed(PagePath),
    #[error(
        "{0} had edits that were never pushed, and an old version would erase them; `ctx restore {0}` brings them back, or pass --force"
    )]
    UnpushedAndGone(PagePath),
    #[error(
        "the team has {0}, and only its file here is missing; `ctx pull` brings it back, or `ctx rm {0}` lets you start again"
    )]
    Missing(PagePath),
    #[error("{0} is here and has no edits to undo; pass --to with a commit from `ctx history`")]
    NothingToRestore(PagePath),
    #[error("the remote has no such version of {0}; `ctx history` lists its versions")]
    NoSuchVersion(PagePath),
    #[error(
        "this server cannot give old versions of {0}; `ctx diff --from SHA` shows what has changed since"
    )]
    NoOldVersions(PagePath),
    #[error("{0} has no history on the remote; push it first, or see it with `ctx diff --local`")]
    NoHistory(PagePath),

    #[error("nothing was written:\n{}", .0.join("\n"))]
    Citations(Vec<String>),
    #[error("cannot look up {0:?}: {1}")]
    NoPlace(String, ctx_anchors::BadCitation),
    #[error("{0} cites no code; name some, as in `ctx cite {slug} src/net.py:31-35`", slug = .0.slug)]
    CitesNothing(PagePath),
    #[error("a page cannot supersede itself, directly or through others; name the page that replaces it")]
    SupersedesItself,
    #[error(
        "git finds no commit that {0:?} has in common with this checkout; check the name, or fetch its history (in CI, with `fetch-depth: 0`)"
    )]
    NoBase(String),

    #[error("nothing was exported, because its {part} part could not be read: {cause}")]
    Export { part: &'static str, cause: String },
    #[error("{} is a link, and an export is never written through one; remove it, or use --stdout", .0.display())]
    ExportLink(PathBuf),
    #[error("git tracks an export in {}, so a full one would be committed; untrack it with `git rm -r --cached`, or use --stdout", .0.display())]
    ExportTracked(PathBuf),
    #[error(
        "rate limit reached: {most} reports a minute. Nothing was saved; wait {seconds} seconds, then send it again"
    )]
    RateLimited { most: usize, seconds: u64 },
    #[error("no reported session has the id {0:?}; `ctx ingest list` shows them")]
    NoSuchReport(String),
    #[error("several reported sessions go by that id; use one of these: {0}")]
    AmbiguousReport(String),
    #[error("nothing was imported: {0}")]
    NotImportable(String),
    #[error(
        "the session is removed, but its text may still be in the database file: {0}. Run the same command again"
    )]
    NotErased(ctx_store::Error),
    #[error(transparent)]
    NoThread(#[from] crate::threads::Miss),

    #[error("there is nothing to continue: no session or thread of this project has been captured yet")]
    NothingToContinue,
    #[error("no session has the id {name:?} (`ctx sessions list` shows them), and {miss}")]
    NothingNamed { name: String, miss: crate::threads::Miss },
    #[error("no session {0:?} in this project; `ctx sessions list` shows them")]
    NoSuchSession(String),
    #[error(
        "session {0:?} was erased with `ctx sessions rm`, so nothing of it is kept again; start a new session"
    )]
    SessionRemoved(String),
    #[error("the ids of {count} sessions start with {start:?}; give more of the id")]
    AmbiguousSession { start: String, count: usize },

    #[error("distill_done=true requires source_slug (the slug of the source page that you wrote)")]
    NoSourceSlug,
    #[error(
        "distill_done set but source page {slug:?} not found at raw/sessions/{slug}.md; write it with ctx_write_page(type=\"source\")"
    )]
    NoSourcePage { slug: String },
    #[error(
        "no pending capture buffer for session {0:?}, and no parsed turn of it is left to distil; `ctx sessions list` shows the sessions"
    )]
    NoSuchBuffer(String),
    #[error("several sessions were active at once; choose the one to send with --session ID: {0}")]
    SeveralSessions(String),
    #[error(
        "{0}\nNothing was pushed, and the turns stay pending. Push without --fallback-server, or have your agent call ctx_push"
    )]
    NotDistilled(RemoteError),
}

impl Error {
    pub(crate) fn no_page(path: &PagePath) -> Error {
        Error::NoSuchPage { name: path.to_string(), hint: "; it may have been renamed or removed".to_owned() }
    }
}
