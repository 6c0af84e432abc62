//! Loads a real `ctx serve` over loopback HTTP, with durable commits, up to 100,000 commits of history.
//!
//! It uses PostgreSQL if CTX_TEST_DATABASE_URL is set, as by `tests/postgres.sh`, and otherwise SQLite.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/support/database.rs"]
mod database;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use ctx_pages::Sha;
use ctx_sync::wire::{PushFile, PushReply, PushRequest};
use database::ScratchDatabase;
use serde_json::{Value, json};

const CLIENTS: usize = 32;
const LONG_HISTORY: usize = 100_000;

struct Replica {
    process: Child,
    url: String,
}

impl Replica {
    fn start(mut ctx: Command) -> Replica {
        // The limit is far out of reach, so that counting is measured too.
        ctx.args([
            "serve",
            "--listen-addr=127.0.0.1:0",
            "--metrics-addr=127.0.0.1:0",
            "--rate-limit=10000000",
        ]);
        let mut process = ctx.stdout(Stdio::piped()).spawn().unwrap();
        let mut ready = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut ready).unwrap();
        Replica { url: ready.split_whitespace().last().expect("the server starts").to_owned(), process }
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

struct Client {
    agent: ureq::Agent,
    repos_url: String,
    authorization: String,
}

impl Client {
    fn post(&self, route: &str, body: &[u8]) -> Vec<u8> {
        let request = self.agent.post(format!("{}/{route}", self.repos_url));
        request
            .header("authorization", &self.authorization)
            .send(body)
            .unwrap()
            .body_mut()
            .read_to_vec()
            .unwrap()
    }

    fn get(&self, route: &str) {
        let request = self.agent.get(format!("{}/{route}", self.repos_url));
        request
            .header("authorization", &self.authorization)
            .call()
            .unwrap()
            .body_mut()
            .read_to_vec()
            .unwrap();
    }

    fn push(&self, repo: &str, body: &[u8]) -> Sha {
        let reply: PushReply =
            serde_json::from_slice(&self.post(&format!("{repo}/sync/push"), body)).unwrap();
        assert!(
            reply.pushed.iter().all(|file| Some(file.sha) == reply.new_head),
            "every push makes a commit"
        );
        reply.new_head.unwrap()
    }

    /// A function that pushes one more edit of the page `slug` each time it is called.
    fn editor(&self, repo: &str, slug: String) -> impl FnMut() -> Sha + Send {
        let mut parent = None;
        move || *parent.insert(self.push(repo, &body(vec![page(&slug, parent)], parent)))
    }
}

/// A 2 KB page that compresses as little as prose does.
fn page(slug: &str, parent_sha: Option<Sha>) -> PushFile {
    let content = (0..2048).map(|place| if place % 8 == 7 { ' ' } else { fastrand::lowercase() }).collect();
    PushFile { path: format!("wiki/concepts/{slug}.md"), content, parent_sha }
}

fn body(files: Vec<PushFile>, known_head: Option<Sha>) -> Vec<u8> {
    serde_json::to_vec(&PushRequest { files, known_head, exact: true, ..PushRequest::default() }).unwrap()
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    println!("{what:<52} median {:>9.2?} of {}", times[times.len() / 2], times.len());
}

/// Each client calls its function as fast as it is answered, until they have made `total` calls.
fn load<T, Call: FnMut() -> T + Send>(what: &str, total: usize, calls: impl Iterator<Item = Call>) {
    let started = Instant::now();
    let mut times: Vec<Duration> = thread::scope(|scope| {
        let repeat = |mut call: Call| {
            scope.spawn(move || Vec::from_iter((0..total / CLIENTS).map(|_| timed(&mut call))))
        };
        let threads: Vec<_> = calls.map(repeat).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let rate = times.len() as f64 / started.elapsed().as_secs_f64();
    times.sort();
    let [median, slow] = [50, 99].map(|percentile| times[times.len() * percentile / 100]);
    println!("{what:<52} {rate:>6.0} a second; median {median:.1?}, 99th percentile {slow:.1?}");
}

fn megabytes(file: &Path) -> f64 {
    fs::metadata(file).unwrap().len() as f64 / 1e6
}

fn main() {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (postgres, log) = (ScratchDatabase::if_wanted(), File::create(scratch.path().join("log")).unwrap());
    let ctx = || {
        let mut ctx = Command::new(env!("CARGO_BIN_EXE_ctx"));
        ctx.env_clear().env("HOME", scratch.path()).env("CONTEXO_DATA_ROOT", "data").current_dir(&scratch);
        ctx.envs(postgres.iter().map(|database| ("CONTEXO_DATABASE_URL", &database.url)));
        ctx.stderr(log.try_clone().unwrap());
        ctx
    };
    let admin = |arguments: &[&str]| {
        let output = ctx().arg("admin").args(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let replicas = Vec::from_iter((0..if postgres.is_some() { 2 } else { 1 }).map(|_| Replica::start(ctx())));
    println!("{}", if postgres.is_some() { "PostgreSQL, two replicas" } else { "SQLite" });
    let clients = Vec::from_iter((0..CLIENTS).map(|number| Client {
        agent: ureq::Agent::config_builder().proxy(None).build().into(),
        repos_url: format!("{}/v1/repos", replicas[number % replicas.len()].url),
        authorization: format!(
            "Bearer {}",
            admin(&["token", "--email", &format!("{number}@example.com")]).trim()
        ),
    }));
    let owner = &clients[0];

    let mut probe = File::create(scratch.path().join("probe")).unwrap();
    let mut append = || probe.write_all(&[0; 4096]).and_then(|()| probe.sync_all()).unwrap();
    report("this disk: append 4 KB and sync", (0..200).map(|_| timed(&mut append)).collect());

    let batch = body((0..1000).map(|number| page(&format!("page-{number}"), None)).collect(), None);
    let push_batch = |round| timed(|| owner.push(&format!("bulk-{round}"), &batch));
    report("push 1,000 new 2 KB pages", (0..9).map(push_batch).collect());
    report("pull them", (0..9).map(|_| timed(|| owner.get("bulk-0/sync/pull"))).collect());

    let (mut edit_short, mut edit_long) =
        (owner.editor("short", "page".into()), owner.editor("long", "page".into()));
    for _ in 0..100 {
        edit_short();
    }
    edit_long();
    let invite: Value = serde_json::from_slice(&owner.post("long/invite-keys", b"{}")).unwrap();
    for client in &clients {
        client.post("join", json!({"key": invite["token"]}).to_string().as_bytes());
    }
    for (part, pushes) in [("first", 10_000), ("next", LONG_HISTORY - 20_000), ("last", 10_000)] {
        let editors =
            clients.iter().zip(0..).map(|(client, number)| client.editor("long", format!("{part}-{number}")));
        load(&format!("{CLIENTS} clients push to one repo: the {part} {pushes}"), pushes + CLIENTS, editors);
    }

    // Alternating keeps other load on the machine out of the comparison.
    let (short, long) = (0..200).map(|_| (timed(&mut edit_short), timed(&mut edit_long))).unzip();
    report("push one edit after 100 commits", short);
    report("push one edit after 100,000 commits", long);
    let idle_pull = &format!("long/sync/pull?since={}", edit_long());
    load("they pull, with nothing new", 10_000, clients.iter().map(|client| || client.get(idle_pull)));
    let reads = [
        ("list the pages of that repo", "long/pages"),
        ("read a page with 2,500 versions", "long/pages/wiki/concepts/next-0.md"),
        ("list its last 50 versions", "long/history/wiki/concepts/next-0.md"),
    ];
    for (what, route) in reads {
        report(what, (0..200).map(|_| timed(|| owner.get(route))).collect());
    }

    let status = fs::read_to_string(format!("/proc/{}/status", replicas[0].process.id())).unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("a server's peak memory: {}", peak.trim());
    }
    let stored = match &postgres {
        Some(database) => {
            let size = "SELECT pg_database_size(current_database()) / 1e6";
            database::Session::postgres(&database.url).column(size)[0].parse().unwrap()
        }
        None => megabytes(&scratch.path().join("data/server.db")),
    };
    report("back up", vec![timed(|| admin(&["backup", "backup.db"]))]);
    report("restore", vec![timed(|| admin(&["restore", "backup.db", "--replace"]))]);
    println!(
        "the database: {stored:.0} MB; its backup: {:.0} MB",
        megabytes(&scratch.path().join("backup.db"))
    );
}
