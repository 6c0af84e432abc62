//! Times push and pull over loopback HTTP, with durable commits, at 100 and at 100,000 commits of history.

use std::fs::File;
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use ctx_pages::Sha;
use ctx_server::{Database, Location, Server, issue_token};
use ctx_sync::wire::{PushFile, PushReply, PushRequest};

const CLIENTS: usize = 8;
const LONG_HISTORY: usize = 100_000;

struct Client {
    agent: ureq::Agent,
    repos_url: String,
    authorization: String,
}

impl Client {
    fn push(&self, repo: &str, body: &[u8]) -> Option<Sha> {
        let request = self.agent.post(format!("{}/{repo}/sync/push", self.repos_url));
        let mut response = request.header("authorization", &self.authorization).send(body).unwrap();
        let reply: PushReply = serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap();
        reply.new_head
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

    /// A function that pushes one more edit of the page `slug` each time it is called.
    fn editor(&self, repo: &str, slug: String) -> impl FnMut() {
        let mut parent = None;
        move || parent = self.push(repo, &body(vec![page(&slug, parent)]))
    }
}

/// A 2 KB page, whose text differs for each parent.
fn page(slug: &str, parent_sha: Option<Sha>) -> PushFile {
    let content =
        format!("## {slug} {parent_sha:?}\n{}", "Trials last fourteen days, unless extended.\n".repeat(46));
    PushFile { path: format!("wiki/concepts/{slug}.md"), content, parent_sha }
}

fn body(files: Vec<PushFile>) -> Vec<u8> {
    serde_json::to_vec(&PushRequest { files, exact: true, ..PushRequest::default() }).unwrap()
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    println!("{what:<44} median {:>9.2?} of {}", times[times.len() / 2], times.len());
}

fn main() {
    let data_root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let database = Database::open(&Location::Folder(data_root.path().into())).unwrap();
    let token = issue_token(&database, &"owner@example.com".parse().unwrap(), None, "benchmark").unwrap();
    let server = Server::bind(&"127.0.0.1:0".parse().unwrap()).unwrap();
    let client = &Client {
        agent: ureq::Agent::config_builder()
            .proxy(None)
            .max_idle_connections_per_host(CLIENTS)
            .build()
            .into(),
        repos_url: format!("http://{}/v1/repos", server.address()),
        authorization: format!("Bearer {token}"),
    };
    thread::spawn(move || server.run(database));

    let mut probe = File::create(data_root.path().join("probe")).unwrap();
    let mut append = || probe.write_all(&[0; 4096]).and_then(|()| probe.sync_all()).unwrap();
    report("this disk: append 4 KB and sync", (0..200).map(|_| timed(&mut append)).collect());

    let batch = body((0..1000).map(|number| page(&format!("page-{number}"), None)).collect());
    let push_batch = |round| timed(|| assert!(client.push(&format!("bulk-{round}"), &batch).is_some()));
    report("push 1,000 new 2 KB pages", (0..21).map(push_batch).collect());
    report("pull them", (0..21).map(|_| timed(|| client.get("bulk-0/sync/pull"))).collect());

    let mut edit_short = client.editor("short", "page".into());
    (0..100).for_each(|_| edit_short());
    let mut edit_long = client.editor("long", "page".into());
    edit_long();
    let elapsed = timed(|| {
        thread::scope(|scope| {
            for number in 0..CLIENTS {
                let mut edit = client.editor("long", format!("page-{number}"));
                scope.spawn(move || (0..LONG_HISTORY / CLIENTS).for_each(|_| edit()));
            }
        });
    });
    println!(
        "{CLIENTS} clients on one repo: {:.0} pushes a second",
        LONG_HISTORY as f64 / elapsed.as_secs_f64()
    );

    // Alternating keeps other load on the machine out of the comparison.
    let (short, long) = (0..200).map(|_| (timed(&mut edit_short), timed(&mut edit_long))).unzip();
    report("push one edit after 100 commits", short);
    report("push one edit after 100,000 commits", long);
    let reads = [
        ("list the pages of that repo", "long/pages"),
        ("read a page with 12,500 versions", "long/pages/wiki/concepts/page-0.md"),
        ("list its last 50 versions", "long/history/wiki/concepts/page-0.md"),
    ];
    for (what, route) in reads {
        report(what, (0..200).map(|_| timed(|| client.get(route))).collect());
    }
}
