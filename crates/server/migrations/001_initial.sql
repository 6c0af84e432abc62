-- In SQLite's spelling; src/db/postgres/dialect.rs respells it for PostgreSQL.
-- Times are Unix seconds. Of a token or an invite key, only the SHA-256 is kept.

CREATE TABLE users (
    id           TEXT PRIMARY KEY,
    email        TEXT NOT NULL,
    folded_email TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    created_at   INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users,
    hash       BLOB NOT NULL UNIQUE,
    label      TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tokens_by_user ON tokens (user_id);

CREATE TABLE repos (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE members (
    repo     INTEGER NOT NULL REFERENCES repos,
    user_id  TEXT NOT NULL REFERENCES users,
    role     TEXT NOT NULL,
    added_at INTEGER NOT NULL,
    PRIMARY KEY (repo, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE invites (
    id         TEXT PRIMARY KEY,
    repo       INTEGER NOT NULL REFERENCES repos,
    hash       BLOB NOT NULL UNIQUE,
    label      TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX invites_by_repo ON invites (repo);

-- The keys that existed when an owner removed a member, who may know them.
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
