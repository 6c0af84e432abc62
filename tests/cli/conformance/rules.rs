//! The rules of the `Remote` trait. One machine writes and another reads, so no answer comes from a cache.

use std::collections::BTreeMap;
use std::sync::Barrier;
use std::thread;

use ctx_pages::{ContentHash, MAX_PAGE_BYTES, PagePath, Sha};
use ctx_sync::RemoteHistory;
use ctx_sync::wire::{Commit, PullQuery, PullReply, PushFile, PushRemoval, PushReply, PushRequest};

use super::backend::Backend;

fn name(slug: &str) -> String {
    format!("wiki/concepts/{slug}.md")
}

fn path(slug: &str) -> PagePath {
    name(slug).parse().unwrap()
}

fn request(files: &[(&str, &str, Option<Sha>)]) -> PushRequest {
    let file = |&(slug, text, parent_sha): &(_, &str, _)| PushFile {
        path: name(slug),
        content: text.into(),
        parent_sha,
    };
    PushRequest {
        author_name: "owner".into(),
        author_email: "owner@example.com".into(),
        files: files.iter().map(file).collect(),
        exact: true,
        ..PushRequest::default()
    }
}

fn removing(slug: &str, parent: Sha, moved_to: Option<&str>, rest: PushRequest) -> PushRequest {
    let removal = PushRemoval { path: name(slug), parent_sha: Some(parent), moved_to: moved_to.map(name) };
    PushRequest { deleted: vec![removal], ..rest }
}

fn shas(commits: Vec<Commit>) -> Vec<Sha> {
    commits.iter().map(|commit| commit.sha).collect()
}

impl Backend {
    fn push(&self, request: &PushRequest) -> PushReply {
        self.connect(0).push(request).unwrap()
    }

    #[track_caller]
    fn land(&self, request: &PushRequest) -> Sha {
        let reply = self.push(request);
        assert!(reply.conflicts.is_empty() && reply.rejected.is_empty(), "{reply:?}");
        reply.new_head.unwrap()
    }

    fn reader(&self) -> Box<dyn RemoteHistory + Send> {
        self.connect(1)
    }

    fn pull_since(&self, since: Option<Sha>) -> PullReply {
        self.reader().pull(&PullQuery { since, ..PullQuery::default() }).unwrap()
    }

    fn texts(&self) -> BTreeMap<String, String> {
        self.pull_since(None).files.into_iter().map(|file| (file.path, file.content)).collect()
    }
}

pub fn an_empty_remote_has_nothing(backend: &Backend) {
    let (reply, reader) = (backend.pull_since(None), backend.reader());
    assert_eq!((reply.new_head, reply.files, reply.reset), (None, vec![], false));
    assert_eq!(backend.push(&request(&[])).new_head, None);
    assert_eq!((reader.timeline(9).unwrap(), reader.history(&path("a"), 9).unwrap()), (vec![], vec![]));
    assert_eq!(reader.version(&path("a"), &"abcd".parse().unwrap()).unwrap(), None);
    assert!(reader.diff(&path("a"), None, None, false).unwrap_err().is_not_found());
    assert!(reader.evolution(&path("a"), 9, false).unwrap_err().is_not_found());
}

pub fn pages_travel_byte_for_byte_in_one_commit(backend: &Backend) {
    let largest = "x".repeat(MAX_PAGE_BYTES);
    let pages = [
        ("windows", "\u{feff}a\r\nb\r\n", None),
        ("請求-é", "no final newline", None),
        ("empty", "", None),
        ("commands", "\ndone\ncommit refs/heads/main\ndata 3\n", None),
        ("largest", &largest, None),
    ];
    let head = backend.land(&PushRequest { message: " Two\nlines\x1b ".into(), ..request(&pages) });
    assert!(backend.texts() == pages.iter().map(|(slug, text, _)| (name(slug), text.to_string())).collect());
    for file in backend.pull_since(None).files {
        assert_eq!((file.sha, file.pushed_by.unwrap().email.as_str()), (head, "owner@example.com"));
    }
    let [commit] = &backend.reader().timeline(9).unwrap()[..] else { panic!("not one commit") };
    assert_eq!((commit.sha, &*commit.author, &*commit.message), (head, "owner", "Two lines"));
    assert_eq!(backend.pull_since(Some(head)).files, []);
}

pub fn a_push_must_name_the_version_that_it_replaces(backend: &Backend) {
    let first = backend.land(&request(&[("a", "one", None)]));
    let second = backend.land(&request(&[("a", "two", Some(first))]));
    for (number, parent) in [Some(first), None, Some(Sha::ZERO), Some(Sha([7; 20]))].into_iter().enumerate() {
        let other = format!("other-{number}");
        let reply = backend.push(&request(&[("a", "three", parent), (&other, "lands", None)]));
        let [conflict] = &reply.conflicts[..] else { panic!("{reply:?}") };
        assert_eq!((conflict.current_sha, conflict.current_content.as_deref()), (second, Some("two")));
        assert_eq!(conflict.ancestor_content.as_deref(), (parent == Some(first)).then_some("one"));
        assert_eq!((&reply.pushed[0].path, Some(reply.pushed[0].sha)), (&name(&other), reply.new_head));
    }
    assert_eq!(backend.texts()[&name("a")], "two");
}

pub fn the_same_push_twice_is_one_commit(backend: &Backend) {
    let push = request(&[("a", "one", None)]);
    let (first, again) = (backend.push(&push), backend.connect(1).push(&push).unwrap());
    assert_eq!((first.new_head, first.pushed), (again.new_head, again.pushed));
    let [commit] = &backend.reader().timeline(9).unwrap()[..] else { panic!("not one commit") };
    assert_eq!(commit.message, "Change wiki/concepts/a.md");
}

pub fn one_bad_file_costs_only_itself(backend: &Backend) {
    backend.land(&request(&[("Taken", "one", None)]));
    let large = "x".repeat(MAX_PAGE_BYTES + 1);
    let files = [
        ("../../.git/config", "x"),
        ("a\nD b", "x"),
        ("nul", "\0"),
        ("large", &large),
        ("taken", "x"),
        ("good", "x"),
    ];
    let reply = backend.push(&request(&files.map(|(slug, text)| (slug, text, None))));
    assert!(
        reply.rejected.iter().map(|file| file.path.clone()).eq(files[..5].iter().map(|file| name(file.0)))
    );
    assert!(backend.texts().into_keys().eq([name("Taken"), name("good")]));
}

pub fn a_removal_leaves_a_tombstone_and_loses_to_an_edit(backend: &Backend) {
    let first = backend.land(&request(&[("a", "one", None)]));
    let second = backend.land(&request(&[("a", "two", Some(first))]));
    assert_eq!(backend.push(&removing("a", first, None, request(&[]))).conflicts.len(), 1);

    let reply = backend.push(&removing("a", second, None, request(&[])));
    let (removal, pulled) = (reply.new_head.unwrap(), backend.pull_since(Some(first)));
    assert_eq!((&pulled.files, Some(&pulled.deleted)), (&vec![], reply.deleted.as_ref()));
    assert_eq!((pulled.deleted[0].sha, pulled.deleted[0].hash), (removal, Some(ContentHash::of("two"))));
    assert_eq!(backend.reader().version(&path("a"), &removal.into()).unwrap(), None);
    assert!(backend.push(&request(&[("a", "two", Some(second))])).pushed[0].removed);

    backend.land(&request(&[("a", "three", Some(second))]));
    let history = backend.reader().history(&path("a"), 9).unwrap();
    let hashes = [Some("three"), None, Some("two"), Some("one")].map(|text| text.map(ContentHash::of));
    assert!(
        history
            .iter()
            .map(|commit| (commit.hash, commit.removed))
            .eq(hashes.map(|hash| (hash, hash.is_none())))
    );
}

pub fn history_follows_a_rename(backend: &Backend) {
    let first = backend.land(&request(&[("a", "one", None)]));
    let second = backend.land(&removing("a", first, Some("b"), request(&[("b", "nothing alike", None)])));
    let third = backend.land(&removing("b", second, Some("B"), request(&[("B", "three", None)])));
    assert!(backend.texts().into_keys().eq([name("B")]));

    let history = backend.reader().history(&path("B"), 9).unwrap();
    let expected = [(third, None), (second, Some(name("b"))), (first, Some(name("a")))];
    assert!(history.into_iter().map(|commit| (commit.sha, commit.former_path)).eq(expected));
    assert_eq!(shas(backend.reader().history(&path("B"), 2).unwrap()), [third, second]);
    let old = backend.reader().version(&path("B"), &first.short().parse().unwrap());
    assert_eq!(old.unwrap().as_deref(), Some("one"));
    assert_eq!(
        backend.push(&request(&[("a", "late edit", Some(first))])).conflicts[0].moved_to,
        Some(name("b"))
    );

    // A message cannot pass a removal off as a rename.
    let message = format!("x\n\nRenamed: {} -> {}", name("B"), name("c"));
    let last =
        backend.land(&removing("B", third, None, PushRequest { message, ..request(&[("c", "new", None)]) }));
    assert_eq!(shas(backend.reader().history(&path("c"), 9).unwrap()), [last]);
}

pub fn diff_and_evolution_say_who_added_what(backend: &Backend) {
    let first = backend.land(&request(&[("a", "## One\n\n1\n", None)]));
    let between = backend.land(&request(&[("b", "other", None)]));
    let last = backend.land(&request(&[("a", "## One\n\n1\n\n## Two\n\n2\n", Some(first))]));
    let (reader, page) = (backend.reader(), path("a"));

    let diff = reader.diff(&page, None, None, true).unwrap();
    assert_eq!((diff.from_sha, diff.to_sha), (Some(first), Some(last)));
    assert!(diff.sections.iter().map(|part| part.introduced_by.as_ref().unwrap().sha).eq([first, last]));
    assert_eq!(reader.diff(&page, Some(&between.into()), None, true).unwrap().sections, diff.sections);
    assert!(reader.diff(&page, Some(&Sha([7; 20]).into()), None, false).unwrap_err().is_not_found());

    let evolution = reader.evolution(&page, usize::MAX, true).unwrap().entries;
    assert!(evolution.iter().map(|entry| entry.commit.sha).eq([last, first]));
    assert_eq!(evolution[0].diff, diff);
    assert_eq!(shas(reader.timeline(2).unwrap()), [last, between]);
}

pub fn a_pull_in_batches_misses_nothing(backend: &Backend) {
    let first = backend.land(&request(&["a", "b", "c", "d", "e"].map(|slug| (slug, "old", None))));
    let (mut query, mut seen) = (PullQuery { limit: Some(2), ..PullQuery::default() }, BTreeMap::new());
    let mut remaining = Vec::new();
    while remaining.last() != Some(&None) {
        let reply = backend.reader().pull(&query).unwrap();
        seen.extend(reply.files.into_iter().map(|file| (file.path, file.content)));
        if remaining.is_empty() {
            backend.land(&request(&[("a", "new", Some(first)), ("c", "new", Some(first))]));
        }
        remaining.push(reply.remaining);
        query.after = reply.next;
    }
    assert_eq!((seen, remaining), (backend.texts(), vec![Some(3), Some(2), None]));
}

pub fn lost_history_is_a_reset(backend: &Backend) {
    backend.land(&request(&[("a", "one", None)]));
    let lost = backend.land(&request(&[("b", "lost", None)]));
    backend.pull_since(None);
    backend.lose_commits(|_| 1);
    assert!(backend.push(&PushRequest { known_head: Some(lost), ..request(&[("c", "held", None)]) }).reset);

    backend.land(&request(&[("a", "one", None), ("d", "since", None)]));
    for query in [(Some(lost), None), (None, Some(lost))] {
        let reply =
            backend.reader().pull(&PullQuery { since: query.0, known_head: query.1, ..PullQuery::default() });
        let PullReply { reset, files, .. } = reply.unwrap();
        assert!(reset && files.into_iter().map(|file| file.path).eq([name("a"), name("d")]));
    }
}

pub fn of_racing_pushes_every_acknowledged_one_is_kept(backend: &Backend) {
    const CLIENTS: usize = 8;
    let (first, start) = (backend.land(&request(&[("shared", "start", None)])), &Barrier::new(CLIENTS));
    let replies = thread::scope(|scope| {
        let race = |who: usize| {
            let (remote, own) = (backend.connect(who), format!("own-{who}"));
            scope.spawn(move || {
                start.wait();
                remote.push(&request(&[("shared", &own, Some(first)), (&own, "mine", None)])).unwrap()
            })
        };
        std::array::from_fn::<_, CLIENTS, _>(race).map(|client| client.join().unwrap())
    });
    let winners: Vec<_> = (0..CLIENTS).filter(|who| replies[*who].conflicts.is_empty()).collect();
    let [winner] = winners[..] else { panic!("{replies:?}") };
    let files = backend.pull_since(None).files;
    assert_eq!((files.len(), &backend.texts()[&name("shared")]), (CLIENTS + 1, &format!("own-{winner}")));
    for pushed in replies.iter().flat_map(|reply| &reply.pushed) {
        assert!(files.iter().any(|file| (&file.path, file.sha) == (&pushed.path, pushed.sha)), "{pushed:?}");
    }
}
