//! Each verdict, for the author and for teammates who never had the author's commits.

use super::*;

type Event = fn(&Person);

fn move_retry(person: &Person, text: &str) {
    person.change("net.py", RETRY, "");
    person.put("lib/waiting.py", &format!("import time\n\n{text}"));
}

#[test]
fn follows_what_happens_to_the_lines_before_and_after_the_commit() {
    let cases: [(&str, Event, &str); 11] = [
        (
            "edits nearby",
            |it| it.change("net.py", "LIMIT = 10\n", "LIMIT = 20\nMORE = 1\n"),
            "current net.py:6-11",
        ),
        (
            "tabs and CRLF",
            |it| it.put("net.py", &[HEAD, RETRY].concat().replace("    ", "\t").replace('\n', "\r\n")),
            "current net.py:5-10",
        ),
        ("a byte-order mark", |it| it.put("net.py", &format!("\u{feff}{RETRY}")), "current net.py:1-6"),
        (
            "wrapping",
            |it| it.change("net.py", "(call, attempts=5)", "(\n    call,\n    attempts=5,\n)"),
            "current net.py:5-13",
        ),
        ("a rename", |it| it.run_git("mv net.py wire.py"), "moved wire.py:5-10"),
        ("a move", |it| move_retry(it, RETRY), "moved lib/waiting.py:3-8"),
        ("an edit", |it| it.change("net.py", "2 **", "3 **"), "changed net.py:5-10"),
        (
            "a move with an edit",
            |it| move_retry(it, &RETRY.replace("2 **", "3 **")),
            "changed lib/waiting.py:3-8",
        ),
        ("a removal", |it| it.change("net.py", RETRY, ""), "gone"),
        ("the file's removal", |it| it.run_git("rm --quiet net.py"), "gone"),
        ("a copy", |it| it.put("copy.py", RETRY), "current net.py:5-10"),
    ];
    for (name, happen, expected) in cases {
        let person = author();
        assert_eq!(person.verdict("backoff"), "current net.py:5-10");
        happen(&person);
        assert_eq!(person.verdict("backoff"), expected, "{name}, uncommitted");
        person.commit_all();
        assert_eq!(person.verdict("backoff"), expected, "{name}");
        assert_eq!(person.colleague(&[]).verdict("backoff"), expected, "{name}, for a teammate");
    }
}

#[test]
fn a_chain_of_moves_and_edits_is_followed() {
    let person = author();
    move_retry(&person, RETRY);
    person.commit_all();
    person.change("lib/waiting.py", "attempts=5", "attempts=7");
    person.commit_all();
    person.run_git("mv lib/waiting.py lib/patience.py; commit --quiet -m Rename");
    assert_eq!(person.verdict("backoff"), "changed lib/patience.py:3-8");
    person.run_git("rm --quiet lib/patience.py; commit --quiet -m Remove");
    assert_eq!(person.verdict("backoff"), "gone");
}

#[test]
fn an_old_copy_elsewhere_does_not_bring_removed_lines_back() {
    let person = Person::with_store("dev");
    person.put("vendored.py", RETRY);
    person.add_code();
    person.cite("backoff", &["net.py:5-10"]);
    person.change("net.py", RETRY, "");
    person.commit_all();
    assert_eq!(person.verdict("backoff"), "gone");
}

#[test]
fn lines_that_were_copied_in_one_commit_and_removed_in_the_next_are_moved() {
    let person = author();
    person.put("waiting.py", RETRY);
    person.git(&["add", "--all"]);
    let later = format!("{} +0000", jiff::Timestamp::now().as_second() + 60);
    let mut commit = person.command(person.bin.join("git"));
    crate::support::run(commit.env("GIT_COMMITTER_DATE", later).args(["commit", "--message=Copy"]), b"").ok();
    person.change("net.py", RETRY, "");
    person.commit_all();
    assert_eq!(person.verdict("backoff"), "moved waiting.py:1-6");
}

/// On the branch `work`, cites a function that is new there or one that is edited there.
fn cite_on_a_branch(is_new: bool) -> Person {
    let person = developer();
    if is_new {
        person.change("net.py", RETRY, "");
        person.commit_all();
    }
    person.run_git("switch --quiet -c work");
    person.put("net.py", &[HEAD, &RETRY.replace("attempts=5", "attempts=8"), TAIL].concat());
    person.commit_all();
    person.cite("backoff", &["net.py:5-10"]);
    person
}

#[test]
fn work_is_unmerged_until_it_lands_in_any_way() {
    let landings = [
        "merge --quiet --squash work; commit --quiet -m Squash",
        "rebase --quiet main work; switch --quiet -C main",
        "merge --quiet --no-ff -m Merge work",
    ];
    for (is_new, landing) in [true, false].into_iter().flat_map(|is_new| landings.map(|it| (is_new, it))) {
        let person = cite_on_a_branch(is_new);
        person.run_git("switch --quiet main");
        person.change("net.py", "import time", "import os\nimport time");
        person.commit_all();
        assert_eq!(person.verdict("backoff"), "unmerged", "new: {is_new}");
        assert_eq!(person.colleague(&[]).verdict("backoff"), "unmerged");
        person.run_git(landing);
        assert_eq!(person.colleague(&[]).verdict("backoff"), "current net.py:6-11", "{landing}");
    }
}

#[test]
fn lines_that_were_revised_before_they_landed_are_changed_and_then_gone() {
    for is_new in [true, false] {
        let person = cite_on_a_branch(is_new);
        person.change("net.py", "attempts=8", "attempts=9");
        person.commit_all();
        person.run_git("switch --quiet main; merge --quiet --squash work; commit --quiet -m Squash");
        assert_eq!(person.colleague(&[]).verdict("backoff"), "changed net.py:5-10");
        person.put("net.py", HEAD);
        person.commit_all();
        assert_eq!(person.colleague(&[]).verdict("backoff"), "gone");
    }
}

#[test]
fn lines_that_landed_under_another_name_are_moved() {
    let person = cite_on_a_branch(true);
    person.run_git("mv net.py wire.py; commit --quiet -m Rename");
    person.run_git("switch --quiet main; merge --quiet --squash work; commit --quiet -m Squash");
    assert_eq!(person.colleague(&[]).verdict("backoff"), "moved wire.py:5-10");
}

#[test]
fn with_little_or_no_history_no_answer_is_a_guess() {
    let cases: [(Event, &str); 4] = [
        (|_| {}, "current net.py:5-10"),
        (|it| move_retry(it, RETRY), "moved lib/waiting.py:3-8"),
        (|it| it.change("net.py", "2 **", "3 **"), "changed net.py:5-10"),
        (|it| it.change("net.py", RETRY, ""), "unknown"),
    ];
    for (happen, expected) in cases {
        let person = author();
        happen(&person);
        person.commit_all();
        let other = person.colleague(&["--depth=1"]);
        assert_eq!(other.verdict("backoff"), expected, "shallow");
        std::fs::remove_dir_all(other.project.join(".git")).unwrap();
        assert_eq!(other.verdict("backoff"), expected, "without git");
    }
    assert_eq!(cite_on_a_branch(false).colleague(&["--depth=1"]).verdict("backoff"), "unknown");
}

#[test]
fn a_sparse_checkout_has_lost_nothing() {
    let person = developer();
    person.put("lib/waiting.py", &RETRY.replace("call", "job"));
    person.commit_all();
    person.cite("backoff", &["lib/waiting.py:1-6", "lib"]);
    assert_eq!(person.colleague(&["--sparse"]).verdict("backoff"), "current lib/waiting.py:1-6");
}

#[test]
fn a_whole_file_or_folder_need_only_exist_and_the_worst_anchor_decides() {
    let person = developer();
    person.put("lib/a.py", "def a():\n    return compute(1, 2, 3)\n");
    person.commit_all();
    person.cite("file", &["net.py"]);
    person.cite("folder", &["lib/"]);
    person.cite("both", &["lib", "net.py:5-10"]);
    person.change("net.py", "2 **", "3 **");
    assert_eq!(
        ["file", "folder", "both"].map(|slug| person.verdict(slug)),
        ["current net.py", "current lib", "changed lib"]
    );
    person.run_git("mv net.py wire.py; mv lib core");
    for _ in ["uncommitted", "committed"] {
        assert_eq!(["file", "folder"].map(|slug| person.verdict(slug)), ["moved wire.py", "moved core"]);
        person.commit_all();
    }
    person.run_git("rm --quiet -r wire.py core; commit --quiet -m Remove");
    assert_eq!(["file", "folder"].map(|slug| person.verdict(slug)), ["gone", "gone"]);
    person.run_git("switch --quiet --detach HEAD~4");
    assert_eq!(person.verdict("folder"), "unmerged");
}

#[test]
fn each_worktree_has_its_own_verdicts() {
    let person = author();
    let linked = person.project.with_file_name("linked");
    person.git(&["worktree", "add", "--quiet", linked.to_str().unwrap()]);
    write(&linked.join("net.py"), HEAD);
    let there = person.ctx(&["--root", linked.to_str().unwrap(), "check", "--json"]).json();
    assert_eq!(there["pages"][0]["verdict"], "gone");
    assert_eq!(person.verdict("backoff"), "current net.py:5-10");
}

#[test]
fn a_project_may_be_one_folder_of_its_repository() {
    let mut person = Person::new("dev");
    person.project = person.project.join("services/api");
    std::fs::create_dir_all(person.store("")).unwrap();
    person.add_code();
    person.cite("backoff", &["net.py:5-10"]);
    move_retry(&person, RETRY);
    for _ in ["uncommitted", "committed"] {
        assert_eq!(person.verdict("backoff"), "moved lib/waiting.py:3-8");
        person.commit_all();
    }
}
