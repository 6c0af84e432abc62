PRAGMA user_version = 3;
CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
CREATE TABLE pages (path TEXT PRIMARY KEY, draft_mark TEXT, json TEXT NOT NULL) STRICT;
CREATE TABLE reported_sessions (
        id TEXT PRIMARY KEY, revision INTEGER NOT NULL, updated INTEGER NOT NULL,
        session_id TEXT NOT NULL, native_id TEXT, continues_from TEXT, thread TEXT
    ) STRICT;
CREATE TABLE reported_revisions (
        id TEXT NOT NULL, revision INTEGER NOT NULL, json TEXT NOT NULL, transcript TEXT,
        PRIMARY KEY (id, revision)
    ) STRICT;
CREATE TABLE threads (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
CREATE TABLE parsed_sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, id TEXT NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0, cwd TEXT, created INTEGER, forked_from TEXT,
        title TEXT, has_gaps INTEGER NOT NULL DEFAULT 0, shift INTEGER NOT NULL DEFAULT 0,
        turns INTEGER NOT NULL DEFAULT 0, opening TEXT, branch TEXT, started INTEGER, active INTEGER,
        UNIQUE (id, agent)
    ) STRICT;
CREATE TABLE parsed_turns (
        session INTEGER NOT NULL, position INTEGER NOT NULL, key BLOB NOT NULL,
        is_distilled INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL, json TEXT NOT NULL,
        PRIMARY KEY (session, position)
    ) STRICT;
CREATE TABLE touched_files (
        session INTEGER NOT NULL, position INTEGER NOT NULL, file TEXT NOT NULL, is_written INTEGER NOT NULL,
        PRIMARY KEY (session, position, file)
    ) STRICT, WITHOUT ROWID;
CREATE TABLE turn_tombstones (key BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE removed_sessions (id TEXT PRIMARY KEY, latest_number INTEGER NOT NULL) STRICT;
CREATE TABLE scanned_sources (
        agent TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL, not_understood INTEGER NOT NULL,
        damage TEXT, bookmark TEXT, PRIMARY KEY (agent, name)
    ) STRICT;
CREATE INDEX drafts ON pages (path, draft_mark) WHERE draft_mark IS NOT NULL;
CREATE INDEX reported_by_time ON reported_sessions (updated, id);
CREATE INDEX reported_by_session_id ON reported_sessions (session_id);
CREATE INDEX reported_by_native_id ON reported_sessions (native_id);
CREATE INDEX reported_by_predecessor ON reported_sessions (continues_from);
CREATE INDEX reported_by_thread ON reported_sessions (thread, updated, id);
CREATE INDEX parsed_by_time ON parsed_sessions (active);
CREATE INDEX parsed_by_key ON parsed_turns (key, session);
CREATE INDEX touched_by_file ON touched_files (file, is_written);
CREATE TRIGGER forget_touched AFTER DELETE ON parsed_turns BEGIN
        DELETE FROM touched_files WHERE session = old.session AND position = old.position;
    END;
INSERT INTO facts VALUES ('owner', '{"root":"/home/dev/work/billing-api","config":{"version":1,"project_id":"bfe9ee2ad7a325688da036836a20d0cf","server_url":"http://ctx.test","repo_id":"acme"}}');
INSERT INTO facts VALUES ('vetted_remote', '["http://ctx.test","acme"]');
INSERT INTO facts VALUES ('sync_state', '{"version":1,"remote":"http://ctx.test/v1/repos/acme","last_pull_sha":"53c18803079392d007d95d4be67a03b0d7506c37","known_head":"53c18803079392d007d95d4be67a03b0d7506c37","page_shas":{"wiki/concepts/billing.md":"47a80962d290faf950fc1f7b15e9f9b0127c8e81","wiki/concepts/old.md":"c098441cb056db892ab058248308c03a7b3ce78d","wiki/concepts/tax.md":"53c18803079392d007d95d4be67a03b0d7506c37"},"page_hashes":{"wiki/concepts/billing.md":"1aaa982d25a93ffcc888a4b1286fc229","wiki/concepts/old.md":"7763c8ca8f464e6eb9f819d7c77f68ec","wiki/concepts/tax.md":"529481f7a1873cefc4b5a444126b5a1a"},"tombstones":{"wiki/concepts/scrap.md":"8506c6649f347da3fe770a70c33edb1703939766","wiki/concepts/vat.md":"8506c6649f347da3fe770a70c33edb1703939766"},"removals":{"wiki/concepts/old.md":{"hash":"7763c8ca8f464e6eb9f819d7c77f68ec","moved_to":null,"was_sent":false}},"purges":[{"id":"a5c0d4c1a39fd0846febc929aec4d6e6","fingerprints":[{"length":18,"hint":64379,"digest":"c84488a6ea54228e159cc25ab98180f8ada20f2978673e53a078bee06e20296a"}]}]}');
INSERT INTO facts VALUES ('purge_erased', '"a5c0d4c1a39fd0846febc929aec4d6e6"');
INSERT INTO facts VALUES ('pauses', '{"past":[{"from":"2027-01-04T15:31:27.353513554Z","to":"2027-01-04T15:31:27.425281275Z"}],"open_since":null}');
INSERT INTO facts VALUES ('sessions_changed', '"decda5091c646cdbb36818f6b0e6c68a"');
INSERT INTO facts VALUES ('recent_reports', '["2027-01-04T15:31:27.629620064Z","2027-01-04T15:31:27.653980427Z"]');
INSERT INTO pages VALUES ('wiki/concepts/scrap.md', NULL, '{"base":null,"draft":null,"lineage":[],"sent":[],"shown":null,"is_vacated":false}');
INSERT INTO pages VALUES ('wiki/concepts/vat.md', NULL, '{"base":null,"draft":null,"lineage":[],"sent":[],"shown":null,"is_vacated":false}');
INSERT INTO pages VALUES ('wiki/concepts/tax.md', NULL, '{"base":{"sha":"53c18803079392d007d95d4be67a03b0d7506c37","text":"Ask at [PURGED].\n","pushed_by":{"author":"dev","email":"dev@example.com","time":"2027-01-04T15:31:26Z"}},"draft":null,"lineage":["3e585b156f93c10044fea38dcf29ba2e","529481f7a1873cefc4b5a444126b5a1a"],"sent":[],"shown":null,"is_vacated":false}');
INSERT INTO pages VALUES ('wiki/concepts/old.md', NULL, '{"base":{"sha":"c098441cb056db892ab058248308c03a7b3ce78d","text":"Old.\n","pushed_by":{"author":"dev","email":"dev@example.com","time":"2027-01-04T15:31:25.769370338Z"}},"draft":null,"lineage":["7763c8ca8f464e6eb9f819d7c77f68ec"],"sent":[],"shown":null,"is_vacated":false}');
INSERT INTO pages VALUES ('wiki/concepts/billing.md', '{"file":"85cfaf524b7e1b0eb658c82dea3b35e2","base":"1aaa982d25a93ffcc888a4b1286fc229"}', '{"base":{"sha":"47a80962d290faf950fc1f7b15e9f9b0127c8e81","text":"---\nschema: ctx.page.v1\nslug: billing\ntype: concept\nauthor: dev\ncreated: 2027-01-04T15:31:25Z\nupdated: 2027-01-04T15:31:25Z\nagent: test-client\ntags:\n  - money\nfiles:\n  - net.py:2-3\nfingerprints:\n  - v1.6b3bbb4d000011c7aa255bc1dd04c9b2040000000000015ec1208a0088e4e07d41c3a08913e9e23e07a74add60d64332e567aa3f3c4279 net.py:2-3\n---\nTrials last 14 days.\n\n## Notes\n\n- Größe is kept in øre\n","pushed_by":{"author":"dev","email":"dev@example.com","time":"2027-01-04T15:31:25.881801598Z"}},"draft":{"text":"---\nschema: ctx.page.v1\nslug: billing\ntype: concept\nauthor: dev\ncreated: 2027-01-04T15:31:25Z\nupdated: 2027-01-04T15:31:25Z\nagent: test-client\ntags:\n  - money\nfiles:\n  - net.py:2-3\nfingerprints:\n  - v1.6b3bbb4d000011c7aa255bc1dd04c9b2040000000000015ec1208a0088e4e07d41c3a08913e9e23e07a74add60d64332e567aa3f3c4279 net.py:2-3\n---\nTrials last 14 days.\n\n## Notes\n\n- Größe is kept in øre\n- not pushed yet\n","mark":{"file":"85cfaf524b7e1b0eb658c82dea3b35e2","base":"1aaa982d25a93ffcc888a4b1286fc229"}},"lineage":["08def7403b80447460eea663fd1be778","1aaa982d25a93ffcc888a4b1286fc229"],"sent":[],"shown":null,"is_vacated":false}');
INSERT INTO pages VALUES ('wiki/concepts/diary.md', '{"file":"b68ec1dfc33448b46a7d10173614be61","base":null}', '{"base":null,"draft":{"text":"---\nprivate: true\n---\nMine.\n","mark":{"file":"b68ec1dfc33448b46a7d10173614be61","base":null}},"lineage":[],"sent":[],"shown":null,"is_vacated":false}');
INSERT INTO reported_sessions VALUES ('2227dbb74559', 2, 1799076687653980, 'report', 'report', NULL, 'billing');
INSERT INTO reported_revisions VALUES ('2227dbb74559', 1, '{"id":"2227dbb74559","harness":"custom:test-client","harness_version":null,"session_id":"report","native_id":"report","reported_by":"agent","door":"save_session","trigger":"manual","revision":1,"ingested_at":"2027-01-04T15:31:27.629620064Z","updated_at":"2027-01-04T15:31:27.629620064Z","thread":"Billing","continues_from":null,"started_at":null,"ended_at":null,"summary":"Began.","key_decisions":[],"files_touched":[],"open_items":["Convert refunds"],"handoff":false,"state":null,"gotchas":[],"artifacts":[],"suggested_first_prompt":null}', NULL);
INSERT INTO reported_revisions VALUES ('2227dbb74559', 2, '{"id":"2227dbb74559","harness":"custom:test-client","harness_version":null,"session_id":"report","native_id":"report","reported_by":"agent","door":"save_session","trigger":"manual","revision":2,"ingested_at":"2027-01-04T15:31:27.629620064Z","updated_at":"2027-01-04T15:31:27.653980427Z","thread":"Billing","continues_from":null,"started_at":null,"ended_at":null,"summary":"Went on.","key_decisions":[],"files_touched":[],"open_items":["Convert refunds"],"handoff":false,"state":null,"gotchas":[],"artifacts":[],"suggested_first_prompt":null}', NULL);
INSERT INTO threads VALUES ('billing', '{"title":"Billing","created_at":"2027-01-04T15:31:27.629620064Z","closed_at":null}');
INSERT INTO parsed_sessions VALUES (2, 'claude', 'chat', 1, '/home/dev/work/billing-api', 1799076687575385, NULL, NULL, 0, 0, 1, 'Why is the total off?', NULL, 1799076687575385, 1799076687575601);
INSERT INTO sqlite_sequence VALUES ('parsed_sessions', 2);
INSERT INTO parsed_turns VALUES (2, 0, X'443B66157E37DC5A45F9A28ECFF210B9', 0, 0, '{"id":"chat-user-2027-01-04T15:31:27.575385954Z","prompt":"Why is the total off?","reply_parts":["Re: Why is the total off?"],"started":"2027-01-04T15:31:27.575385954Z","ended":"2027-01-04T15:31:27.575601706Z","branch":null}');
INSERT INTO turn_tombstones VALUES (X'FE0EE2CDB8566171918CFE5F662CAD5D');
INSERT INTO removed_sessions VALUES ('erased', 1);
INSERT INTO scanned_sources VALUES ('claude', '/home/dev/.claude/projects/-home-dev-work-billing-api/erased.jsonl', '0.1.0  438@1799076687457783024', 0, NULL, NULL);
INSERT INTO scanned_sources VALUES ('claude', '/home/dev/.claude/projects/-home-dev-work-billing-api/chat.jsonl', '0.1.0  450@1799076687573783030', 0, NULL, '{"offset":0,"line":"e600cb1d5e793c59d6c3a482c24217a9","session":{"id":"chat","cwd":"/home/dev/work/billing-api","title":null,"started":"2027-01-04T15:31:27.575385954Z","forked_from":null},"earlier_turns":0,"not_understood":0,"branch":null,"turn_id":"chat-user-2027-01-04T15:31:27.575385954Z"}');
