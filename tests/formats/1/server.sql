PRAGMA user_version = 1;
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
CREATE TABLE barred_invites (
    invite_id TEXT NOT NULL REFERENCES invites ON DELETE CASCADE,
    user_id   TEXT NOT NULL REFERENCES users,
    PRIMARY KEY (invite_id, user_id)
) STRICT, WITHOUT ROWID;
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
CREATE TABLE events (
    repo       INTEGER NOT NULL REFERENCES repos,
    seq        INTEGER NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users,
    action     TEXT NOT NULL,
    detail     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (repo, seq)
) STRICT, WITHOUT ROWID;
CREATE TABLE imported (
    what TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
CREATE TABLE purges (
    repo      INTEGER NOT NULL REFERENCES repos,
    seq       INTEGER NOT NULL,
    purge     TEXT NOT NULL,
    is_erased INTEGER NOT NULL,
    PRIMARY KEY (repo, seq)
) STRICT;
INSERT INTO users VALUES ('522f3464454a912c', 'dev@example.com', 'dev@example.com', 'dev', 1, 0, 1799076685);
INSERT INTO users VALUES ('6a631017e0737d74', 'teammate@example.com', 'teammate@example.com', 'teammate', 1, 0, 1799076686);
INSERT INTO tokens VALUES ('40c96a844657af64', '522f3464454a912c', X'270235D120CDC71C5B8B628F91355C7F012FE1AB3A94096FC536E0623BB5BA9A', 'admin', 1799076685, 4102444800, NULL, 0, NULL);
INSERT INTO tokens VALUES ('5aedc1b65454a044', '6a631017e0737d74', X'FD5E16A7B0E38CAA2900B4C0175B06FA664F81A8FC3DCA0CEF3B2964212EA920', 'admin', 1799076686, 4102444800, NULL, 0, NULL);
INSERT INTO account_events VALUES (1, '522f3464454a912c', 'create', '', 1799076685);
INSERT INTO account_events VALUES (2, '522f3464454a912c', 'mint_token', '40c96a844657af64', 1799076685);
INSERT INTO account_events VALUES (3, '522f3464454a912c', 'rewrite_database', '', 1799076686);
INSERT INTO account_events VALUES (4, '6a631017e0737d74', 'create', '', 1799076686);
INSERT INTO account_events VALUES (5, '6a631017e0737d74', 'mint_token', '5aedc1b65454a044', 1799076686);
INSERT INTO repos VALUES (1, 'acme', 1799076685, '522f3464454a912c');
INSERT INTO members VALUES (1, '522f3464454a912c', 'owner', 1799076685, 1);
INSERT INTO members VALUES (1, '6a631017e0737d74', 'writer', 1799076686, 1);
INSERT INTO invites VALUES ('4a25af4daed88a33', 1, X'1152A30ADF7322AD47420A42D8AF805A148DDE315355435D3755EBAA66BEF173', '', 1799076686, 4102444800, '522f3464454a912c', 'writer', NULL, NULL);
INSERT INTO commits VALUES (1, 1, X'C098441CB056DB892AB058248308C03A7B3CE78D', 'dev', 'dev@example.com', 1799076685, 'Start');
INSERT INTO commits VALUES (1, 2, X'47A80962D290FAF950FC1F7B15E9F9B0127C8E81', 'dev', 'dev@example.com', 1799076685, 'Lengthen trials');
INSERT INTO commits VALUES (1, 3, X'8506C6649F347DA3FE770A70C33EDB1703939766', 'dev', 'dev@example.com', 1799076686, 'Tidy up');
INSERT INTO commits VALUES (1, 4, X'53C18803079392D007D95D4BE67A03B0D7506C37', 'dev', 'dev@example.com', 1799076686, 'Purge a secret');
INSERT INTO versions VALUES (1, 'wiki/concepts/billing.md', 1, X'08DEF7403B80447460EEA663FD1BE778', NULL, '---
schema: ctx.page.v1
slug: billing
type: concept
author: dev
created: 2027-01-04T15:31:25Z
updated: 2027-01-04T15:31:25Z
agent: test-client
tags:
  - money
files:
  - net.py:2-3
fingerprints:
  - v1.6b3bbb4d000011c7aa255bc1dd04c9b2040000000000015ec1208a0088e4e07d41c3a08913e9e23e07a74add60d64332e567aa3f3c4279 net.py:2-3
---
Trials last 7 days.

## Notes

- Größe is kept in øre
');
INSERT INTO versions VALUES (1, 'wiki/concepts/old.md', 1, X'7763C8CA8F464E6EB9F819D7C77F68EC', NULL, 'Old.
');
INSERT INTO versions VALUES (1, 'wiki/concepts/scrap.md', 1, X'6955B5E4ECB821DB9035E106D0444743', NULL, 'Scrap.
');
INSERT INTO versions VALUES (1, 'wiki/concepts/vat.md', 1, X'529481F7A1873CEFC4B5A444126B5A1A', NULL, 'Ask at [PURGED].
');
INSERT INTO versions VALUES (1, 'wiki/concepts/billing.md', 2, X'1AAA982D25A93FFCC888A4B1286FC229', NULL, '---
schema: ctx.page.v1
slug: billing
type: concept
author: dev
created: 2027-01-04T15:31:25Z
updated: 2027-01-04T15:31:25Z
agent: test-client
tags:
  - money
files:
  - net.py:2-3
fingerprints:
  - v1.6b3bbb4d000011c7aa255bc1dd04c9b2040000000000015ec1208a0088e4e07d41c3a08913e9e23e07a74add60d64332e567aa3f3c4279 net.py:2-3
---
Trials last 14 days.

## Notes

- Größe is kept in øre
');
INSERT INTO versions VALUES (1, 'wiki/concepts/vat.md', 3, X'529481F7A1873CEFC4B5A444126B5A1A', 'wiki/concepts/tax.md', NULL);
INSERT INTO versions VALUES (1, 'wiki/concepts/scrap.md', 3, X'6955B5E4ECB821DB9035E106D0444743', NULL, NULL);
INSERT INTO versions VALUES (1, 'wiki/concepts/tax.md', 3, X'529481F7A1873CEFC4B5A444126B5A1A', NULL, 'Ask at [PURGED].
');
INSERT INTO versions VALUES (1, 'wiki/concepts/tax.md', 4, X'529481F7A1873CEFC4B5A444126B5A1A', NULL, 'Ask at [PURGED].
');
INSERT INTO pages VALUES (1, 'wiki/concepts/billing.md', 2, 'wiki/concepts/billing');
INSERT INTO pages VALUES (1, 'wiki/concepts/old.md', 1, 'wiki/concepts/old');
INSERT INTO pages VALUES (1, 'wiki/concepts/scrap.md', 3, NULL);
INSERT INTO pages VALUES (1, 'wiki/concepts/tax.md', 4, 'wiki/concepts/tax');
INSERT INTO pages VALUES (1, 'wiki/concepts/vat.md', 3, NULL);
INSERT INTO events VALUES (1, 1, '522f3464454a912c', 'create', '{}', 1799076685);
INSERT INTO events VALUES (1, 2, '522f3464454a912c', 'push', '{"paths":["wiki/concepts/billing.md","wiki/concepts/old.md","wiki/concepts/scrap.md","wiki/concepts/vat.md"],"count":4}', 1799076685);
INSERT INTO events VALUES (1, 3, '522f3464454a912c', 'push', '{"paths":["wiki/concepts/billing.md"],"count":1}', 1799076685);
INSERT INTO events VALUES (1, 4, '522f3464454a912c', 'push', '{"paths":["wiki/concepts/tax.md","wiki/concepts/vat.md","wiki/concepts/scrap.md"],"count":3}', 1799076686);
INSERT INTO events VALUES (1, 5, '522f3464454a912c', 'push', '{"paths":["wiki/concepts/tax.md"],"count":1}', 1799076686);
INSERT INTO events VALUES (1, 6, '522f3464454a912c', 'purge', '{"count":2}', 1799076686);
INSERT INTO events VALUES (1, 7, '522f3464454a912c', 'invite', '{"role":"writer","invite":"4a25af4daed88a33"}', 1799076686);
INSERT INTO events VALUES (1, 8, '6a631017e0737d74', 'join', '{"role":"writer","invite":"4a25af4daed88a33"}', 1799076686);
INSERT INTO purges VALUES (1, 1, '{"id":"a5c0d4c1a39fd0846febc929aec4d6e6","fingerprints":[{"length":18,"hint":64379,"digest":"c84488a6ea54228e159cc25ab98180f8ada20f2978673e53a078bee06e20296a"}]}', 1);
