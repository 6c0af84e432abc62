//! Several servers on one database, while some of them, or the database, fail.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use super::cluster::Cluster;
use super::*;

const CLIENTS: usize = 32;

/// Pushes two pages at a time, each push on top of the last, until told to stop. Whatever goes wrong, it sends
/// the same push to the other replica. Returns the commit that each push was acknowledged with.
fn keep_pushing(number: usize, replicas: &[Client; 2], progress: &Progress) -> Vec<String> {
    let (mut commits, mut replica) = (Vec::<String>::new(), number % 2);
    while !progress.is_over.load(Relaxed) {
        let parent = commits.last().map_or("", String::as_str);
        let files =
            ["a", "b"].map(|half| file(&format!("{number}-{half}"), &commits.len().to_string(), parent));
        // A lost commit would be answered with a reset or a conflict.
        let body = json!({"files": files, "known_head": commits.last(), "exact": true}).to_string();
        match replicas[replica].try_send("POST", "sync/push", body.as_bytes()) {
            Ok(reply) if reply.status != 503 => {
                let landed = column(&reply.json(200)["pushed"], "sha");
                assert_eq!(landed, [&*landed[0]; 2]);
                commits.push(landed[0].clone());
                progress.by_replica[replica].fetch_add(1, Relaxed);
            }
            _ => {
                progress.failures.fetch_add(1, Relaxed);
                replica = 1 - replica;
                thread::sleep(Duration::from_millis(fastrand::u64(10..50)));
            }
        }
    }
    commits
}

#[derive(Default)]
struct Progress {
    by_replica: [AtomicUsize; 2],
    failures: AtomicUsize,
    is_over: AtomicBool,
}

/// Stops the clients even if the test fails.
struct Stopper<'a>(&'a Progress);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Relaxed);
    }
}

fn await_more(counter: &AtomicUsize, more: usize) {
    let goal = counter.load(Relaxed) + more;
    eventually(|| counter.load(Relaxed) >= goal);
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn no_acknowledged_push_is_lost_or_half_applied_when_a_replica_and_the_database_die() {
    // With these settings a crash would lose the last ten seconds, unless the server overrides them.
    let cluster = Cluster::new("synchronous_commit = off\nwal_writer_delay = 10s");
    cluster.start();
    let mut first = Server::on(Some(cluster.database()));
    let second = first.replica();
    let owner = Client::new(&second, "owner");
    owner.post("/v1/repos", json!({"id": "billing"})).json(201);
    let clients = Vec::from_iter((0..CLIENTS).map(|number| {
        let token = owner.invite(&second, &format!("client-{number}")).token;
        [&first, &second].map(|replica| Client::with_token(replica, token.as_deref()))
    }));

    let progress = &Progress::default();
    let acknowledged: Vec<Vec<String>> = thread::scope(|scope| {
        let stopper = Stopper(progress);
        let start = |(number, replicas)| scope.spawn(move || keep_pushing(number, replicas, progress));
        let threads: Vec<_> = clients.iter().enumerate().map(start).collect();
        let await_both = || progress.by_replica.iter().for_each(|pushes| await_more(pushes, 100));
        for mode in ["immediate", "fast", "immediate"] {
            await_both();
            first.kill();
            await_more(&progress.by_replica[1], 100);
            first.restart();
            cluster.stop(mode);
            await_more(&progress.failures, CLIENTS * 2);
            cluster.start();
        }
        await_both();
        drop(stopper);
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });

    let mut database = second.database();
    let stored = database.column(
        "SELECT encode(sha, 'hex') || ' ' || coalesce(string_agg(path || '=' || text, ' ' ORDER BY path), '')
         FROM commits LEFT JOIN versions USING (repo, seq) GROUP BY sha",
    );
    let mut stored: HashMap<_, _> = stored.iter().map(|row| row.split_once(' ').unwrap()).collect();
    for (number, commits) in acknowledged.iter().enumerate() {
        let whole =
            |round| ["a", "b"].map(|half| format!("{}={round}", path(&format!("{number}-{half}")))).join(" ");
        for (round, commit) in commits.iter().enumerate() {
            assert_eq!(stored.remove(&**commit), Some(&*whole(round)), "client {number}");
        }
        // A push whose reply was lost may have landed, but only whole.
        let unacknowledged = whole(commits.len());
        stored.retain(|_, files| *files != unacknowledged);
    }
    assert_eq!(stored, HashMap::new());
    let is_consistent = "SELECT (SELECT count(*) = max(seq) FROM commits)
        AND (SELECT count(*) FROM commits) = (SELECT count(*) FROM events WHERE action = 'push')
        AND NOT EXISTS (SELECT path, max(seq) FROM versions GROUP BY path EXCEPT SELECT path, seq FROM pages)";
    assert_eq!(database.column(is_consistent), ["t"]);
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn a_server_outlives_its_database_and_the_first_request_afterwards_works() {
    let cluster = Cluster::new("");
    cluster.start();
    let server = Server::on(Some(cluster.database()));
    let owner = Client::new(&server, "owner");
    owner.write("first", "Text", "");
    owner.write("second", "Text", "");
    for mode in ["fast", "immediate"] {
        cluster.stop(mode);
        cluster.start();
        owner.write(mode, "Text", "");
        owner.mint_invite();
    }

    cluster.stop("fast");
    owner.get("/ready").assert_error(503, "cannot use its database");
    owner.get("/health").json(200);
    owner.push(&[file("refused", "Text", "")], &[]).assert_error(503, "try again");
    cluster.start();
    assert_eq!(owner.paths().len(), 4);
    eventually(|| owner.get("/ready").status == 200);
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres.sh"]
fn a_replica_that_freezes_in_a_push_holds_up_only_that_repo_and_only_for_a_while() {
    let frozen = Server::on(Some(scratch_database()));
    let (other, mut database) = (frozen.replica(), frozen.database());
    let (stuck, owner) = (Client::new(&frozen, "owner"), Client::new(&other, "owner"));
    owner.write("first", "Text", "");
    owner.post("/v1/repos", json!({"id": "unrelated"})).json(201);
    let sessions = |condition| {
        let query =
            format!("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND {condition}");
        frozen.database().column(&query).len()
    };
    database.begin_writing();
    thread::scope(|scope| {
        let interrupted = scope.spawn(|| stuck.push(&[file("interrupted", "Text", "")], &[]));
        eventually(|| sessions("wait_event = 'advisory'") == 1);
        frozen.signal("STOP");
        database.run("COMMIT");
        eventually(|| sessions("state = 'idle in transaction'") == 1);
        let elsewhere =
            owner.post("/v1/repos/unrelated/sync/push", json!({"files": [file("a", "Text", "")]}));
        let still_held = sessions("state = 'idle in transaction'");
        let later = owner.push(&[file("later", "Text", "")], &[]);
        frozen.signal("CONT");
        assert_eq!((elsewhere.status, still_held, later.status), (200, 1, 200));
        interrupted.join().unwrap().assert_error(503, "try again");
    });
    assert_eq!(stuck.paths(), [path("first"), path("later")]);
}
