//! What is kept between commands saves work, and changes no answer.

use super::*;
use crate::support::{assert_has, is_anywhere_in};

impl Person {
    fn ledger(&self) -> std::path::PathBuf {
        let mut files = walkdir::WalkDir::new(&self.home).into_iter().flatten().map(|it| it.into_path());
        files
            .find(|file| file.to_string_lossy().contains("anchors-") && file.extension().unwrap() == "db")
            .unwrap()
    }
}

#[test]
fn a_search_or_a_read_judges_only_the_pages_that_it_shows() {
    let person = author();
    person.put("elsewhere.py", "LIMIT = 3\n");
    write(&person.concept("other"), "---\nfiles: [elsewhere.py]\n---\nUnrelated.\n");
    assert_eq!(person.ctx(&["search", "exponentially", "--json"]).json()["hits"][0]["verdict"], "current");
    assert_eq!(person.ctx(&["show", "backoff", "--json"]).json()["verdict"], "current");
    let ledger = person.ledger();
    assert!(!is_anywhere_in(ledger.parent().unwrap(), "elsewhere.py"));
    assert_eq!(person.verdict("other"), "current elsewhere.py");
    assert!(is_anywhere_in(ledger.parent().unwrap(), "elsewhere.py"));
}

#[test]
fn why_finds_code_that_has_just_moved_by_its_new_name_and_its_old() {
    let person = author();
    person.cite("whole", &["net.py"]);
    person.ctx(&["check"]).ok();
    person.run_git("mv net.py wire.py");
    for place in ["wire.py:7", "net.py:7"] {
        let why = person.ctx(&["why", place]).ok();
        ["backoff (concept", "whole (concept"].iter().for_each(|it| assert_has(&why, it));
    }
    assert_has(&person.ctx(&["why", "wyre.py"]).ok(), "no such file");
}

#[test]
fn a_damaged_ledger_is_made_again() {
    let person = author();
    assert_eq!(person.verdict("backoff"), "current net.py:5-10");
    for from in [0, 4096] {
        let mut bytes = std::fs::read(person.ledger()).unwrap();
        bytes[from..].fill(0xaa);
        write(&person.ledger(), bytes);
        assert_eq!(person.verdict("backoff"), "current net.py:5-10");
        assert!(is_anywhere_in(person.ledger().parent().unwrap(), "net.py:5-10"));
    }
}
