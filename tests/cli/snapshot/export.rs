//! `ctx export`.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;
use crate::support::{assert_has, assert_lacks, read};

/// Everything that is not committed has the word "personal" in its name or its text.
fn at_work() -> Person {
    let person = started();
    commit(&person, "Add the plan", &[("PLAN.md", "The agreed plan\n"), ("a.py", "one\n"), ("gone.py", "x")]);
    put(
        &person,
        &[("PLAN.md", "A personal edit\n"), ("a.py", "personal code\n"), ("TODO.md", "personal list")],
    );
    put(&person, &[("personal-staged.py", "x"), ("personal-untracked.py", "x")]);
    person.git(&["add", "personal-staged.py"]);
    fs::remove_file(person.project.join("gone.py")).unwrap();
    write(&person.store("wiki/concepts/personal-page.md"), "A personal page\n");
    write(&person.store("wiki/concepts/diary.md"), "---\nprivate: true\n---\nDear diary\n");
    person
}

fn written(person: &Person, folder: &str) -> String {
    ["json", "md"].map(|kind| read(&person.project.join(format!("{folder}/context.{kind}")))).concat()
}

/// What `git add --all` would commit of the exports.
fn visible(person: &Person) -> String {
    person.git(&["status", "--porcelain", "-uall", ".ctxfile"])
}

#[test]
fn by_default_it_holds_only_what_is_committed() {
    let person = at_work();
    let export = person.ctx(&["export", "--stdout"]).json();
    assert!(!person.project.join(".ctxfile").exists());
    let keys: Vec<_> = export.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "ctxfile_schema ctxfile_version profile generated_at snapshot_generated_at git_sha root_name sections context"
    );
    assert_eq!(json!([export["ctxfile_schema"], export["profile"]]), json!(["1", "repo-safe"]));
    assert_eq!(export["git_sha"], person.git(&["rev-parse", "HEAD"]).trim());
    assert_eq!(export["context"]["plan"], "The agreed plan\n");
    assert_eq!(sorted_paths(&export["context"]), ["PLAN.md", "a.py", "gone.py"]);
    assert_eq!(export["context"]["keyFiles"][0].get("content"), None);

    assert_has(&person.ctx(&["export"]).ok(), ".ctxfile/context.md");
    let text = written(&person, ".ctxfile");
    assert_has(&text, "## Plan\n\n```\nThe agreed plan\n```");
    for unwanted in ["personal", "TODO", "diary", person.project.parent().unwrap().to_str().unwrap()] {
        assert_lacks(&text, unwanted);
    }
    assert_eq!(visible(&person), "?? .ctxfile/context.json\n?? .ctxfile/context.md\n");
}

#[test]
fn a_fresh_clone_exports_the_same_without_a_store() {
    let person = at_work();
    let clone = person.project.with_file_name("clone");
    person.git(&["clone", "--quiet", ".", clone.to_str().unwrap()]);
    let theirs = person.ctx(&["--root", clone.to_str().unwrap(), "export", "--stdout"]).json();
    let ours = person.ctx(&["export", "--stdout"]).json();
    for part in ["plan", "keyFiles", "gitState", "sessions", "pages"] {
        assert_eq!(ours["context"][part], theirs["context"][part], "{part}");
    }
}

#[test]
fn with_nothing_committed_it_is_empty_and_says_so() {
    let person = at_work();
    person.git(&["checkout", "--quiet", "--orphan", "fresh"]);
    let run = person.ctx(&["export", "--stdout"]);
    assert_has(&run.stderr, "nothing is committed here");
    assert_lacks(&run.ok(), "personal");
}

#[test]
fn a_full_export_is_hidden_from_git_until_a_safe_one_replaces_it() {
    let person = at_work();
    person.ctx(&["export"]).ok();
    person.ctx(&["export", "--profile", "full"]).ok();
    let text = written(&person, ".ctxfile");
    for wanted in
        ["A personal edit", "personal code", "personal-untracked.py", "A personal page", "\"reported\""]
    {
        assert_has(&text, wanted);
    }
    assert_lacks(&text, "diary");
    assert_eq!(visible(&person), "");

    person.ctx(&["export"]).ok();
    assert_lacks(&written(&person, ".ctxfile"), "personal");
    assert_eq!(visible(&person), "?? .ctxfile/context.json\n?? .ctxfile/context.md\n");
}

#[test]
fn a_full_export_never_replaces_a_tracked_one() {
    let person = at_work();
    person.ctx(&["export"]).ok();
    person.git(&["add", ".ctxfile"]);
    person.git(&["commit", "--quiet", "--message=Export", ".ctxfile"]);
    assert_has(&person.ctx(&["export", "--profile", "full"]).ok(), ".ctxfile/private/context.json");
    assert_has(&written(&person, ".ctxfile/private"), "personal code");
    assert_eq!(visible(&person), "");

    person.git(&["add", "--force", ".ctxfile/private"]);
    assert_has(&person.ctx(&["export", "--profile", "full"]).failed(), "git tracks an export");
}

#[test]
fn the_users_own_ignore_file_is_left_alone() {
    let person = at_work();
    put(&person, &[(".ctxfile/.gitignore", "!context.json\n")]);
    person.ctx(&["export", "--profile", "full"]).ok();
    assert_eq!(visible(&person), "?? .ctxfile/.gitignore\n");
    person.ctx(&["export"]).ok();
    assert_eq!(read(&person.project.join(".ctxfile/.gitignore")), "!context.json\n");
}

#[test]
fn nothing_is_written_through_a_link() {
    for (link, target) in [(".ctxfile", "notes"), (".ctxfile/context.md", "notes/context.md")] {
        let person = at_work();
        write(&person.home.join("notes/context.md"), "mine");
        fs::create_dir_all(person.project.join(link).parent().unwrap()).unwrap();
        symlink(person.home.join(target), person.project.join(link)).unwrap();
        assert_has(&person.ctx(&["export"]).failed(), "is a link");
        assert_eq!(read(&person.home.join("notes/context.md")), "mine");
    }
}
