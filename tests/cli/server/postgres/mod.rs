//! What only PostgreSQL can show. These tests are ignored unless `tests/postgres.sh` runs them.

mod cluster;
mod connecting;
mod replicas;

use super::*;
use crate::support::database::ScratchDatabase;

fn scratch_database() -> ScratchDatabase {
    ScratchDatabase::if_wanted().expect("CTX_TEST_DATABASE_URL is set, as by tests/postgres.sh")
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn text_sorts_and_compares_as_in_sqlite_whatever_the_locale() {
    let listings = [None, Some(scratch_database())].map(|database| {
        let server = Server::on(database);
        let owner = Client::new(&server, "owner");
        let files = ["b", "Z", "a-c", "ab", "a_b", "é", "10", "9"].map(|slug| file(slug, "Text", ""));
        owner.commit(&files, &[]);
        owner.push(&[file("É", "Text", "")], &[]).assert_error(400, "differs only in case");
        owner.page("z").text(404);
        (owner.paths(), column(&owner.get("sync/pull").json(200)["files"], "path"))
    });
    assert!(listings[0].0.is_sorted());
    assert_eq!(listings[0], listings[1]);
}

/// Plans are made while the tables are tiny and kept when they are not, which is when a planner goes wrong.
#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn no_request_reads_more_rows_for_a_long_history() {
    const FILLER: u64 = 20_000;
    // Statistics describe the average repo, and among many small ones that is not this one.
    let small_repos = "SET session_replication_role = replica;
        INSERT INTO commits (repo, seq, sha, author, email, time, message)
            SELECT n / 5, n, int8send(n), '', '', 0, '' FROM generate_series(10, 2000) n;
        INSERT INTO versions (repo, path, seq, hash) SELECT n / 5, n, n, '' FROM generate_series(10, 2000) n;
        ANALYZE";
    for first in ["", "ANALYZE", small_repos] {
        let mut server = Server::on(Some(scratch_database()));
        let (owner, mut database) = (Client::new(&server, "owner"), server.database());
        let mut head = owner.write("trials", "Text", "");
        let mut work = |round: u32| {
            let files =
                [file("trials", &round.to_string(), &head), file(&format!("new-{round}"), "Text", "")];
            let since = head.clone();
            head = text(
                &owner.post("sync/push", json!({"files": files, "known_head": head})).json(200)["new_head"],
            );
            let trials = path("trials");
            let routes = [
                format!("sync/pull?since={since}"),
                format!("pages/{trials}"),
                format!("versions/{head}/{trials}"),
                format!("history/{trials}?limit=1"),
                "timeline?limit=1".to_owned(),
                "activity?limit=1".to_owned(),
            ];
            routes.iter().for_each(|route| drop(owner.get(route).text(200)));
        };
        // Autovacuum first looks at a table after 50 changes.
        for number in 0..50 {
            owner.write(&format!("early-{number}"), "Text", "");
        }
        database.run(first);
        work(0);
        let filler = format!("generate_series(100, {FILLER}) n");
        database.run(&format!(
            "SET session_replication_role = replica;
             INSERT INTO commits (repo, seq, sha, author, email, time, message)
                 SELECT 1, n, substr(sha256(int8send(n)), 1, 20), '', '', 0, '' FROM {filler};
             INSERT INTO versions (repo, path, seq, hash, text)
                 SELECT 1, 'wiki/concepts/' || n || '.md', n, sha256(''), '' FROM {filler}
                 UNION ALL SELECT 1, 'wiki/concepts/trials.md', n, sha256(''), '' FROM {filler};
             INSERT INTO pages (repo, path, seq, live_name) SELECT 1, 'wiki/concepts/' || n || '.md', 1, n FROM {filler};
             INSERT INTO events (repo, seq, user_id, action, detail, created_at)
                 SELECT 1, n, id, 'push', '{{}}', 0 FROM {filler}, users"
        ));
        (1..10).for_each(&mut work);

        // A connection reports its counts when it ends.
        server.kill();
        let others = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'ctx'";
        eventually(|| database.column(others).is_empty());
        let heavy = database.column(&format!(
            "SELECT indexrelname FROM pg_stat_user_indexes WHERE idx_tup_read > {FILLER} / 4
             UNION SELECT indexrelname FROM pg_statio_user_indexes WHERE idx_blks_hit > {FILLER} * 6
             UNION SELECT relname FROM pg_stat_user_tables WHERE seq_tup_read > {FILLER} / 4"
        ));
        assert_eq!(heavy, [""; 0], "after {first:?}");
    }
}
