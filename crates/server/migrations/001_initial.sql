-- In SQLite's spelling; src/db/postgres/dialect.rs respells it for PostgreSQL.
-- Times are Unix seconds. Of a token or an invite key, only the SHA-256 is kept.

-- `is_verified`: the operator or the provider has vouched for the address.
CREATE TABLE users (
    id           TEXT PRIMARY KEY,
    email        TEXT NOT NULL,
    folded_email TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    is_verified  INTEGER NOT NULL,
    is_blocked   INTEGER NOT NULL DEFAULT 0,
    created_at   INTEGER NOT NULL
) STRICT;

CREATE TABLE identities (
    issuer  TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
) STRICT, WITHOUT ROWID;

-- Bearer tokens and browser sessions. No token that is made from one outlasts its `horizon`.
CREATE TABLE tokens (
    id          TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users,
    hash        BLOB NOT NULL UNIQUE,
    label       TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    horizon     INTEGER,
    is_browser  INTEGER NOT NULL,
    -- The id of the token or session with which it was made, or of the nearest before that which is left.
    made_with   TEXT
) STRICT;
CREATE INDEX tokens_by_user ON tokens (user_id);

-- Browsers that are away at the provider. `state` and `browser` are hashes.
CREATE TABLE sign_ins (
    state      BLOB PRIMARY KEY,
    browser    BLOB NOT NULL,
    nonce      TEXT NOT NULL,
    verifier   TEXT NOT NULL,
    next       TEXT NOT NULL,
    login      TEXT,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);

-- Terminals that wait for a token. `invite` and `approved_by` are the hashes of a key and a session.
CREATE TABLE cli_logins (
    id          TEXT PRIMARY KEY,
    hash        BLOB NOT NULL UNIQUE,
    code        TEXT NOT NULL,
    label       TEXT NOT NULL,
    invite      BLOB,
    approved_by BLOB,
    refusal     TEXT,
    expires_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX cli_logins_by_expiry ON cli_logins (expires_at);

CREATE TABLE account_events (
    seq        INTEGER PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users,
    action     TEXT NOT NULL,
    detail     TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX account_events_by_action ON account_events (action, created_at);

CREATE TABLE repos (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    created_by TEXT NOT NULL REFERENCES users
) STRICT;
CREATE INDEX repos_by_creator ON repos (created_by);

CREATE TABLE members (
    repo     INTEGER NOT NULL REFERENCES repos,
    user_id  TEXT NOT NULL REFERENCES users,
    role     TEXT NOT NULL,
    added_at INTEGER NOT NULL,
    -- The user is verified, or came with a key that an owner made for their address.
    is_vouched INTEGER NOT NULL,
    PRIMARY KEY (repo, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE invites (
    id         TEXT PRIMARY KEY,
    repo       INTEGER NOT NULL REFERENCES repos,
    hash       BLOB NOT NULL UNIQUE,
    label      TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    created_by TEXT NOT NULL REFERENCES users,
    role       TEXT NOT NULL,
    email      TEXT,
    uses_left  INTEGER
) STRICT;
CREATE INDEX invites_by_repo ON invites (repo);

-- The keys that existed when a member lost their place or their role, who may know them.
CREATE TABLE barred_invites (
    invite_id TEXT NOT NULL REFERENCES invites ON DELETE CASCADE,
    user_id   TEXT NOT NULL REFERENCES users,
    PRIMARY KEY (invite_id, user_id)
) STRICT, WITHOUT ROWID;

-- A repo's history is a line, and `seq` counts along it from 1.
CREATE TABLE commits (
    repo    INTEGER NOT NULL REFERENCES repos,
    seq     INTEGER NOT NULL,
    sha     BLOB NOT NULL,
    author  TEXT NOT NULL,
    email   TEXT NOT NULL,
    time    INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (repo, seq),
    UNIQUE (repo, sha)
) STRICT, WITHOUT ROWID;

-- What each commit did to each path. A removal has no text, and the hash of the text that it removed.
CREATE TABLE versions (
    repo     INTEGER NOT NULL,
    path     TEXT NOT NULL,
    seq      INTEGER NOT NULL,
    hash     BLOB NOT NULL,
    moved_to TEXT,
    text     TEXT,
    PRIMARY KEY (repo, path, seq),
    FOREIGN KEY (repo, seq) REFERENCES commits
) STRICT;
CREATE INDEX renames ON versions (repo, moved_to, seq) WHERE moved_to IS NOT NULL;

-- The latest version of every path that a repo has held, so that neither push nor pull reads history.
CREATE TABLE pages (
    repo      INTEGER NOT NULL,
    path      TEXT NOT NULL,
    seq       INTEGER NOT NULL,
    -- The path without case, or NULL once the page is removed.
    live_name TEXT,
    PRIMARY KEY (repo, path),
    UNIQUE (repo, live_name)
) STRICT, WITHOUT ROWID;
CREATE INDEX pages_by_change ON pages (repo, seq, path);

-- `seq` counts a repo's events from 1. `detail` is JSON.
CREATE TABLE events (
    repo       INTEGER NOT NULL REFERENCES repos,
    seq        INTEGER NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users,
    action     TEXT NOT NULL,
    detail     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (repo, seq)
) STRICT, WITHOUT ROWID;

-- Each repo, membership, token and invite key that `ctx admin import` has added, so that it never does so again.
CREATE TABLE imported (
    what TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- `purge` is JSON: the fingerprints of a secret. `is_erased`: its text is gone from the database's free space too.
CREATE TABLE purges (
    repo      INTEGER NOT NULL REFERENCES repos,
    seq       INTEGER NOT NULL,
    purge     TEXT NOT NULL,
    is_erased INTEGER NOT NULL,
    PRIMARY KEY (repo, seq)
) STRICT;
