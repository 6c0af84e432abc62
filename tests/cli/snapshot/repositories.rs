//! Checkouts in every state.

use std::fs;

use super::*;
use crate::support::assert_has;

#[test]
fn without_a_repository_gitignore_still_counts() {
    let person = started();
    fs::remove_dir_all(person.project.join(".git")).unwrap();
    put(
        &person,
        &[(".gitignore", "*.tmp\ncache/\n"), ("a/.gitignore", "!keep.tmp\nlocal.py\n"), ("PLAN.md", "Go")],
    );
    put(&person, &["x.tmp", "cache/x.py", "a/keep.tmp", "a/local.py", "local.py"].map(|path| (path, "x")));
    let found = snapshot(&person);
    assert_eq!(sorted_paths(&found), ["a/keep.tmp", "local.py"]);
    assert_eq!((&found["plan"], &found["gitState"]), (&json!("Go"), &Value::Null));
    assert_eq!(found["meta"]["connectors"][1]["status"], "skipped");
}

#[test]
fn without_the_git_program_the_files_still_come() {
    let person = started();
    commit(&person, "Add", &[("main.py", "x")]);
    fs::remove_file(person.bin.join("git")).unwrap();
    let found = snapshot(&person);
    assert_eq!(paths(&found), ["main.py"]);
    assert_has(found["meta"]["connectors"][1]["error"].as_str().unwrap(), "cannot run git");
    assert_has(&person.ctx(&["export"]).failed(), "cannot run git");
}

#[test]
fn before_the_first_commit_and_on_a_detached_head() {
    let person = started();
    person.git(&["checkout", "--quiet", "--detach"]);
    let git = &snapshot(&person)["gitState"];
    assert_eq!((&git["branch"], each(&git["commits"], "message")), (&json!("(detached)"), vec!["Start"]));

    person.git(&["checkout", "--quiet", "--orphan", "fresh"]);
    put(&person, &[("a.py", "x"), ("b.py", "x")]);
    person.git(&["add", "a.py"]);
    let found = snapshot(&person);
    let git = &found["gitState"];
    assert_eq!(json!([git["branch"], git["commits"], git["staged"]]), json!(["fresh", [], ["a.py"]]));
    assert_eq!(sorted_paths(&found), ["a.py", "b.py"]);
}

#[test]
fn a_branch_that_has_diverged_and_conflicts() {
    let person = started();
    person.git(&["branch", "theirs"]);
    commit(&person, "Ours", &[("a.py", "ours\n")]);
    commit(&person, "More", &[("b.py", "ours\n")]);
    person.git(&["checkout", "--quiet", "theirs"]);
    commit(&person, "Theirs", &[("a.py", "theirs\n")]);
    person.git(&["checkout", "--quiet", "main"]);
    person.git(&["branch", "--set-upstream-to=theirs"]);
    run(person.command(person.bin.join("git")).args(["merge", "theirs"]), b"").failed();
    let git = &snapshot(&person)["gitState"];
    assert_eq!(json!([git["ahead"], git["behind"], git["conflicted"]]), json!([2, 1, ["a.py"]]));
}

#[test]
fn a_linked_worktree_is_described_with_the_shared_pages() {
    let person = started();
    commit(&person, "Add", &[("src/a.py", "x"), ("PLAN.md", "Main's plan")]);
    write(&person.store("wiki/concepts/rounding.md"), "Half to even.\n");
    put(&person, &[("only-in-main.py", "x")]);
    let trees =
        [("beside", person.project.with_file_name("feature")), ("inside", person.project.join("trees/x"))];
    for (branch, tree) in trees {
        person.git(&["worktree", "add", "--quiet", "-b", branch, tree.to_str().unwrap()]);
        write(&tree.join("PLAN.md"), "The feature's plan");
        let found = snapshot_in(&person, &tree.join("src"), "full");
        assert_eq!(
            json!([found["plan"], found["gitState"]["branch"], found["meta"]["root"]]),
            json!(["The feature's plan", branch, tree])
        );
        assert_eq!((paths(&found), each(&found["pages"], "slug")), (vec!["src/a.py"], vec!["rounding"]));
    }
    assert_eq!(sorted_paths(&snapshot(&person)), ["only-in-main.py", "src/a.py"]);
}

#[test]
fn a_package_with_its_own_store_sees_only_itself() {
    let person = Person::new("author");
    commit(&person, "Add the API", &[("api/a.py", "one\n"), (".gitignore", "*.tmp\n")]);
    commit(&person, "Add the site", &[("web/b.js", "one\n")]);
    person.ctx(&["--root", "api", "init", "--no-hooks", "--no-mcp", "--no-gitignore"]).ok();
    put(&person, &["api/a.py", "api/x.tmp", "web/b.js"].map(|path| (path, "two\n")));
    let found = snapshot_in(&person, &person.project.join("api"), "full");
    assert_eq!((paths(&found), &found["gitState"]["modified"]), (vec!["a.py"], &json!(["a.py"])));
    assert_eq!(each(&found["gitState"]["commits"], "message"), ["Add the API"]);
    assert!(found["gitState"]["diffSummary"].as_str().unwrap().starts_with(" a.py |"));
    assert_eq!(paths(&person.ctx(&["--root", "api", "export", "--stdout"]).json()["context"]), ["a.py"]);
}
