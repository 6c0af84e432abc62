use std::fs::File;

use tempfile::TempDir;

use super::*;

const DAY: Duration = Duration::from_hours(24);

struct Project {
    buffers: Buffers,
    session: SessionId,
    _scratch: TempDir,
}

impl Project {
    fn new() -> Project {
        let scratch = TempDir::new().unwrap();
        let layout = Layout::at(scratch.path());
        fs::create_dir(layout.store()).unwrap();
        Project { buffers: Buffers::new(&layout), session: SessionId::new("s"), _scratch: scratch }
    }

    fn add(&self, turns: usize) {
        for _ in 0..turns {
            let buffer = self.buffers.lock(&self.session).unwrap();
            buffer.append(buffer.last().unwrap().as_ref(), vec![Record::default()]).unwrap();
        }
    }

    fn put(&self, name: &str, content: &str, age: Duration) -> PathBuf {
        let path = self.buffers.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(SystemTime::now() - age).unwrap();
        path
    }

    fn turns_in(&self, name: &str) -> Vec<u64> {
        lines::read_all::<Record>(&self.buffers.folder.join(name))
            .unwrap()
            .iter()
            .map(|record| record.turn)
            .collect()
    }
}

#[test]
fn lists_only_buffers_and_the_newest_first() {
    let project = Project::new();
    assert_eq!(project.buffers.pending().unwrap(), []);
    for (name, days) in [("a.jsonl", 2), ("b.jsonl", 1), ("c.prompt", 0), ("_archive/d.jsonl", 0)] {
        project.put(name, "", days * DAY);
    }
    let pending = project.buffers.pending().unwrap();
    assert_eq!(pending.iter().map(|buffer| buffer.session.as_str()).collect::<Vec<_>>(), ["b", "a"]);
}

#[test]
fn carries_on_from_a_contexo_buffer_and_half_a_line() {
    let project = Project::new();
    let written = r#"{"ts":"2026-05-17T10:00:00Z","turn":0,"truncated":{"dropped":100,"reason":"buffer_cap"}}
{"ts":"2026-05-17T10:00:00Z","turn":101,"user":"\u003cb\u003e"}
{"turn":102,"assis"#;
    project.put("s.jsonl", written, DAY);
    project.add(1);
    assert_eq!(project.turns_in("s.jsonl"), [0, 101, 102]);
    assert_eq!(project.buffers.records(&project.session).unwrap()[1].user, "<b>");
}

#[test]
fn a_full_buffer_trades_its_oldest_turns_for_one_marker() {
    let project = Project::new();
    // Columns: turns added, records afterwards, turns dropped in all, first turn kept.
    for (added, length, dropped, first) in
        [(500, 500, None, 1), (1, 402, Some(100), 101), (98, 500, Some(100), 101), (1, 401, Some(200), 201)]
    {
        project.add(added);
        let records = project.buffers.records(&project.session).unwrap();
        assert_eq!(records.len(), length);
        assert_eq!(records[0].truncated.as_ref().map(|marker| marker.dropped), dropped);
        assert_eq!(records.iter().find(|record| record.is_turn()).unwrap().turn, first);
    }
}

#[test]
fn archiving_keeps_later_turns_and_the_numbering() {
    let project = Project::new();
    project.add(3);
    let before = project.buffers.pending().unwrap();
    project.buffers.archive(&project.session, 2).unwrap();
    assert_eq!(project.turns_in("s.jsonl"), [3]);
    assert_eq!(project.buffers.pending().unwrap(), before);

    project.buffers.archive(&project.session, 3).unwrap();
    assert_eq!(project.buffers.pending().unwrap(), []);
    assert_eq!(project.turns_in("_archive/s.jsonl"), [1, 2, 3]);
    project.add(1);
    assert_eq!(project.turns_in("s.jsonl"), [4]);
}

#[test]
fn an_interrupted_archiving_copies_nothing_twice() {
    let project = Project::new();
    project.put("s.jsonl", "{\"turn\":1}\n{\"turn\":2}\n", DAY);
    project.put("_archive/s.jsonl", "{\"turn\":1}\n", DAY);
    project.buffers.archive(&project.session, 2).unwrap();
    assert_eq!(project.turns_in("_archive/s.jsonl"), [1, 2]);
}

#[test]
fn a_deleted_store_is_not_recreated() {
    let project = Project::new();
    fs::remove_dir(&project.buffers.store).unwrap();
    assert!(project.buffers.lock(&project.session).is_err());
    assert!(!project.buffers.store.exists());
}

#[test]
fn prunes_only_what_sessions_abandoned() {
    let project = Project::new();
    let cases = [
        ("a.jsonl", 31, false),
        ("a.prompt", 31, false),
        ("a.superseded", 31, false),
        (".ctx-a.tmp", 31, false),
        ("b.jsonl", 29, true),
        ("notes.md", 31, true),
        ("_archive/a.jsonl", 31, true),
    ];
    let files = cases.map(|(name, days, kept)| (project.put(name, "", days * DAY), kept));
    project.buffers.prune(SystemTime::now()).unwrap();
    for (path, kept) in files {
        assert_eq!(path.exists(), kept, "{}", path.display());
    }
}

#[test]
fn a_crowded_folder_is_pruned_once_an_hour() {
    let project = Project::new();
    for index in 0..20 {
        project.put(&format!("{index}.jsonl"), "", DAY);
    }
    let now = SystemTime::now();
    project.buffers.prune(now).unwrap();
    let old = project.put("old.jsonl", "", 31 * DAY);
    project.buffers.prune(now + Duration::from_mins(59)).unwrap();
    assert!(old.exists());
    project.buffers.prune(now + Duration::from_mins(61)).unwrap();
    assert!(!old.exists());
}
