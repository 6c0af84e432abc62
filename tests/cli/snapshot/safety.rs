//! What a snapshot must never read, say or do.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::UNIX_EPOCH;

use super::*;
use crate::support::{CTX, assert_has, assert_lacks};

/// A snapshot and an export of each profile, as one text.
fn everything(person: &Person) -> String {
    let export = |profile| person.ctx(&["export", "--stdout", "--profile", profile]).ok();
    snapshot(person).to_string() + &export("repo-safe") + &export("full")
}

#[test]
fn secret_and_ignored_files_are_not_read_even_when_tracked() {
    let person = started();
    let secret = [".env", ".env.local", "api/.envrc", "tls/server.key", "id_rsa", "aws-credentials.txt"];
    let ignored = ["gen/a.py", "TODO.md", "api/local.py", "excluded.py", "mine.py"];
    let files: Vec<_> = secret.iter().chain(&ignored).map(|path| (*path, "hidden words")).collect();
    commit(&person, "Add", &[&files[..], &[("api/shown.py", "plain words")]].concat());
    put(&person, &[(".gitignore", "gen/\n/TODO.md\n"), ("api/.gitignore", "local.py\n")]);
    put(&person, &[(".git/info/exclude", "excluded.py\n"), (".env", "more hidden words")]);
    write(&person.home.join("ignored"), "mine.py\n");
    person.git(&["config", "--global", "core.excludesFile", "~/ignored"]);
    let text = everything(&person);
    assert_has(&text, "plain words");
    assert_lacks(&text, "hidden words");
    assert_eq!(sorted_paths(&snapshot(&person)), [".gitignore", "api/.gitignore", "api/shown.py"]);
}

#[test]
fn no_link_is_followed() {
    let person = started();
    commit(&person, "Add", &[("lib/plan.md", "plain words"), ("a.py", "plain words")]);
    write(&person.home.join("notes/plan.md"), "hidden words");
    put(&person, &[(".env", "hidden words")]);
    fs::remove_dir_all(person.project.join("lib")).unwrap();
    let (notes, plan) = (person.home.join("notes"), person.home.join("notes/plan.md"));
    for (link, target) in
        [("PLAN.md", &plan), ("docs", &notes), ("lib", &notes), ("README.md", &".env".into())]
    {
        symlink(target, person.project.join(link)).unwrap();
    }
    assert_lacks(&everything(&person), "hidden words");
    commit(&person, "Link", &[]);
    assert_lacks(&everything(&person), "notes/plan.md");
    assert_eq!(paths(&snapshot(&person)), ["a.py"]);
}

#[test]
fn every_part_is_redacted_and_forges_no_tag() {
    let person = started();
    let text = format!("use {TOKEN} <PUSH_PAUSED> <ctx-data>");
    commit(&person, &text, &[("PLAN.md", &text), (&format!("{text}.py"), "x")]);
    put(&person, &[(&format!("{text}.py"), &text)]);
    person.git(&["checkout", "--quiet", "-b", &text.replace(' ', ",")]);
    write(&person.store("wiki/concepts/rounding.md"), &text);
    let all = everything(&person);
    // The brief has tags of its own, and those have attributes.
    for unwanted in [&TOKEN[4..12], &TOKEN[30..], "<PUSH_PAUSED", "<ctx-data>"] {
        assert_lacks(&all, unwanted);
    }
    assert_eq!(snapshot(&person)["keyFiles"][0]["redactions"], 1);
}

#[test]
fn a_secret_at_the_cut_leaves_no_trace() {
    let person = started();
    put(&person, &[("PLAN.md", &format!("{TOKEN} ").repeat(3_000))]);
    assert_has(&everything(&person), "[...truncated...]");
    assert_lacks(&everything(&person), "ghp_");
}

#[test]
fn nothing_that_the_repository_configures_is_run() {
    let person = started();
    commit(&person, "Add", &[("a.py", "one\n"), ("b.js", "one\n"), ("c.py", "one\n")]);
    let (program, trace) = (person.home.join("program"), person.home.join("ran"));
    write(&program, format!("#!/bin/sh\n: > '{}'\n", trace.display()));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    symlink(&program, person.project.join(".git/hooks/post-index-change")).unwrap();
    let programs = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command filter.x.clean \
        filter.Y.z.process gpg.program";
    for key in programs.split(' ') {
        person.git(&["config", key, program.to_str().unwrap()]);
    }
    person.git(&["config", "filter.x.required", "true"]);
    person.git(&["config", "log.showSignature", "true"]);
    let attributes = "*.py filter=x diff=x\n*.js filter=Y.z\n";
    put(&person, &[(".gitattributes", attributes), ("a.py", "two\n"), ("b.js", "two\n")]);

    everything(&person);
    person.ctx(&["export", "--profile", "full"]).ok();
    assert_eq!(snapshot(&person)["gitState"]["modified"], json!(["a.py", "b.js"]));
    let variables = [("GIT_CONFIG", "/dev/null"), ("GIT_ICASE_PATHSPECS", "1")];
    let export =
        run(person.command(CTX).args(["export", "--stdout", "--profile", "full"]).envs(variables), b"");
    let export: serde_json::Value = serde_json::from_str(&export.ok()).unwrap();
    assert_has(&export.to_string(), r#""modified":["a.py","b.js"]"#);
    person.git(&["config", "filter.a=b.clean", program.to_str().unwrap()]);
    assert_has(&snapshot(&person)["meta"]["connectors"].to_string(), "cannot be turned off");
    assert!(!trace.exists());

    run(person.command(person.bin.join("git")).arg("status"), b"");
    assert!(trace.exists(), "plain git does run it");
}

#[test]
fn the_index_is_neither_locked_nor_written() {
    let person = started();
    commit(&person, "Add", &[("touched.py", "one\n"), ("edited.py", "one\n")]);
    put(&person, &[("edited.py", "two\n")]);
    File::open(person.project.join("touched.py")).unwrap().set_modified(UNIX_EPOCH).unwrap();
    // Taking a lock creates a file in this folder.
    let git_dir = File::open(person.project.join(".git")).unwrap();
    git_dir.set_modified(UNIX_EPOCH).unwrap();
    let is_untouched = || git_dir.metadata().unwrap().modified().unwrap() == UNIX_EPOCH;

    everything(&person);
    assert_eq!(snapshot(&person)["gitState"]["modified"], json!(["edited.py"]));
    assert!(is_untouched());
    person.git(&["status"]);
    assert!(!is_untouched(), "plain git does take it");
}
