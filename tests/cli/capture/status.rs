//! `ctx capture status`.

use std::fs::File;
use std::time::{Duration, SystemTime};

use super::{pending, send, stop};
use crate::support::{Person, assert_has, write};

#[test]
fn nothing_pending_is_not_an_error() {
    for person in [Person::new("dev"), Person::with_store("dev")] {
        assert_eq!(person.ctx(&["capture", "status"]).ok(), "No pending capture buffers.\n");
        assert_eq!(person.ctx(&["capture", "status", "--json"]).ok(), "[]\n");
    }
}

#[test]
fn lists_pending_buffers_newest_first() {
    let person = Person::with_store("dev");
    send(&person, [stop("A"), stop("B")]);
    for (name, seconds) in [("_archive/done", 0), ("days", 26 * 3600), ("hours", 3600 + 5 * 60 + 31)] {
        let path = pending(&person, &format!("{name}.jsonl"));
        write(&path, "{\"truncated\":{\"dropped\":100,\"reason\":\"buffer_cap\"}}\n{\"turn\":101}\n");
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
    }
    assert_eq!(
        person.ctx(&["capture", "status"]).ok(),
        "Pending capture buffers, newest first:
  s  (Claude Code, 2 turns, last write 0m ago)
  hours  (1 turn, last write 1h 5m ago)
  days  (1 turn, last write 1d 2h 0m ago)
"
    );
    let newest = &person.ctx(&["capture", "status", "--json"]).json()[0];
    assert!(newest["session"] == "s" && newest["agent"] == "claude" && newest["turns"] == 2, "{newest}");
}

#[test]
fn an_unreadable_folder_is_an_error() {
    let person = Person::with_store("dev");
    write(&person.store("raw/sessions/_pending"), "a file where a folder should be");
    assert_has(&person.ctx(&["capture", "status"]).failed(), "capture: list pending: cannot read ");
}
