//! Citing through the tool, by hand and with `ctx cite`.

use super::*;
use crate::support::{Team, assert_has, assert_lacks, made_up_secret};

#[test]
fn a_fingerprint_has_no_source_text_and_a_rewrite_keeps_it() {
    let person = author();
    let text = read(&person.concept("backoff"));
    assert_has(&text, "files:\n  - net.py:5-10\nfingerprints:\n  - v1.");
    ["attempt", "gateway never", "sleep"].iter().for_each(|word| assert_lacks(&text, word));
    person.cite("backoff", &["net.py:5-10"]);
    assert_eq!(read(&person.concept("backoff")), text);

    let mut agent = Mcp::start(&person);
    assert_lacks(&agent.call("ctx_read", json!({"slug": "backoff"})), "fingerprints");
    agent.write("backoff", "concept", "New words.");
    person.change("net.py", "2 **", "3 **");
    assert_eq!(person.verdict("backoff"), "changed net.py:5-10");
    person.cite("backoff", &[]);
    assert_eq!(person.ctx(&["check", "--json"]).json()["pages"], json!([]));
}

#[test]
fn a_wrong_path_or_range_is_named_and_nothing_is_written() {
    let person = developer();
    person.put(".env", "A=1\n");
    person.put("lib/logo.png", "\0\x01");
    write(&person.home.join("private.py"), RETRY);
    std::os::unix::fs::symlink(&person.home, person.project.join("out")).unwrap();
    let outside = format!("{}/private.py", person.home.display());
    let cases = [
        ("nett.py:5-10", "no such file"),
        ("net.py:5-99", "has 13 line(s)"),
        ("net.py:10-5", "not a range"),
        ("net.py:2", "no code"),
        ("lib:1-2", "a folder has no lines"),
        ("lib/logo.png:1", "not readable text"),
        (".env:1", "never opened"),
        (".git/config", "never opened"),
        ("out/private.py:1-3", "never opened"),
        ("../../home/private.py:1", "outside the project"),
        (&outside, "outside the project"),
    ];
    let mut agent = Mcp::start(&person);
    for (file, expected) in cases {
        assert_has(&agent.refused("ctx_write_page", page("backoff", &["net.py:5-10", file])), expected);
    }
    assert_has(&agent.refused("ctx_write_page", page("backoff", &["net.py"; 51])), "may cite 50");
    assert!(!person.concept("backoff").exists());
    let absolute = format!("{}/net.py#L5-L10", person.project.display());
    assert_has(&person.cite("backoff", &[&absolute]), "It cites net.py:5-10.");
}

#[test]
fn a_pulled_anchor_opens_no_secret_file_and_nothing_outside() {
    let person = author();
    let text = read(&person.concept("backoff"));
    person.run_git("checkout --quiet --orphan other; rm --quiet -f net.py");
    person.put(".env", RETRY);
    person.put("secrets/net.py", RETRY);
    write(&person.home.join("net.py"), RETRY);
    std::os::unix::fs::symlink(person.home.join("net.py"), person.project.join("link.py")).unwrap();
    let outside = person.home.join("net.py");
    // Each has the very lines, so opening it would find them.
    for path in [".env", "secrets/net.py", "link.py", "../../home/net.py", outside.to_str().unwrap()] {
        write(&person.concept("backoff"), text.replace("net.py", path));
        assert_eq!(person.verdict("backoff"), "unknown", "{path}");
    }
    write(&person.concept("backoff"), text);
    assert_eq!(person.checked("backoff")["anchors"][0]["at"], Value::Null);
}

#[test]
fn lines_with_a_secret_get_no_fingerprint() {
    let person = developer();
    person.put("client.py", &format!("KEY = \"{}\"\n", made_up_secret()));
    assert_has(&person.cite("key", &["client.py:1"]), "seems to hold a secret");
    assert_lacks(&read(&person.concept("key")), "fingerprints");
}

#[test]
fn citing_again_on_a_branch_confirms_it_there_and_leaves_main_alone() {
    let person = author();
    person.run_git("switch --quiet -c work");
    for attempts in 6..12 {
        person.put("net.py", &["# Net\n", HEAD, &RETRY.replace("=5", &format!("={attempts}"))].concat());
        person.commit_all();
        assert_eq!(person.verdict("backoff"), "changed net.py:6-11");
        match attempts % 2 {
            0 => drop(person.cite("backoff", &["net.py:6-11"])),
            _ => assert_has(&person.ctx(&["cite", "backoff"]).ok(), "It cites net.py:6-11."),
        }
        assert_eq!(person.verdict("backoff"), "current net.py:6-11");
    }
    assert_eq!(read(&person.concept("backoff")).matches("v1.").count(), 4);
    person.run_git("mv net.py wire.py; commit --quiet -m Rename");
    person.ctx(&["cite", "backoff"]).ok();
    assert_eq!(person.verdict("backoff"), "current wire.py:6-11");
    person.run_git("switch --quiet main");
    assert_eq!(person.verdict("backoff"), "current net.py:5-10");
}

#[test]
fn repeating_a_citation_whose_lines_have_shifted_means_the_same_code() {
    let person = author();
    person.put("net.py", &["# A line.\n".repeat(20).as_str(), RETRY].concat());
    assert_has(&person.cite("backoff", &["net.py:5-10"]), "It cites net.py:21-26.");
    person.put("net.py", &[RETRY.replace("2 **", "3 **").as_str(), &"# A line.\n".repeat(20)].concat());
    assert_has(&person.cite("backoff", &["net.py:21-26"]), "It cites net.py:1-6.");
}

#[test]
fn cite_adds_to_a_page_and_will_not_confirm_what_is_gone() {
    let person = author();
    person.ctx(&["cite", "backoff", "net.py:12-13"]).ok();
    assert_has(&read(&person.concept("backoff")), "files:\n  - net.py:5-10\n  - net.py:12-13\n");
    person.put("net.py", HEAD);
    assert_has(&person.ctx(&["cite", "backoff"]).failed(), "net.py:5-10 is gone here");
    person.ctx(&["new", "plain"]).ok();
    assert_has(&person.ctx(&["cite", "plain"]).failed(), "cites no code");
}

#[test]
fn a_list_typed_by_hand_is_checked_and_the_page_never_rewritten() {
    let spellings = ["files: [net.py:5-10]\n", "files: net.py:5-10\n", "Files:\r\n- ./net.py#L5-L10\r\n"];
    for (spelling, is_seen_first) in spellings.into_iter().zip([true, false, true]) {
        let (person, text) = (developer(), format!("\u{feff}---\n{spelling}---\nBack off.\n"));
        write(&person.concept("backoff"), &text);
        if is_seen_first {
            assert_eq!(person.verdict("backoff"), "current net.py:5-10");
        }
        // File times are coarse.
        std::thread::sleep(std::time::Duration::from_millis(20));
        person.change("net.py", "2 **", "3 **");
        assert_has(&person.ctx(&["check"]).ok(), "net.py:5-10 was changed (typed by hand, not confirmed)");
        assert_eq!(read(&person.concept("backoff")), text);
        person.edit("backoff", "Back off.", "Back right off.");
        assert_eq!(person.verdict("backoff"), "changed net.py:5-10");
        person.ctx(&["cite", "backoff"]).ok();
        assert_eq!(
            person.checked("backoff")["anchors"][0],
            json!({"cited": "net.py:5-10", "verdict": "current", "at": "net.py:5-10", "is_inferred": false})
        );
    }
}

#[test]
fn other_spellings_are_understood_or_refused_and_never_called_unmerged() {
    let person = developer();
    let cases = [
        ("[net.py:5:12]", "current", "net.py:5"),
        ("[\"net.py (lines 5-10)\"]", "current", "net.py:5-10"),
        ("[net.py:5-10, 12-13]", "current", "net.py:12-13"),
        ("\n  - path: net.py\n    lines: 5-10", "current", "\"cited\":\"net.py:5-10\""),
        ("[\"*.py\"]", "unknown", "patterns are not expanded"),
        ("[net.py::retry]", "unknown", "not its name"),
        ("[net.py#retry]", "unknown", "not its name"),
        ("[\"ab:0/\", \"ab:0:1:2\"]", "unknown", "names no file"),
    ];
    for (files, verdict, said) in cases {
        write(&person.concept("typed"), format!("---\nfiles: {files}\n---\nText.\n"));
        let page = person.checked("typed");
        assert_eq!(page["verdict"], verdict, "{page}");
        assert_has(&page.to_string(), said);
    }
    write(&person.concept("typed"), format!("---\nfiles: [{}]\n---\nText.\n", "net.py, ".repeat(201)));
    assert_has(&person.ctx(&["check"]).ok(), "only the first 200 entries");
    assert_has(&person.ctx(&["cite", "typed"]).failed(), "only the first 200 entries");
}

#[test]
fn cite_loses_no_entry_that_was_typed_as_an_absolute_path() {
    let person = developer();
    let file = person.project.join("net.py");
    write(&person.concept("backoff"), format!("---\nfiles: ['{}:5-10']\n---\nText.\n", file.display()));
    assert_has(&person.ctx(&["cite", "backoff", "net.py:12-13"]).ok(), "net.py:5-10, net.py:12-13");
}

#[test]
fn a_typed_range_is_explained_once_its_branch_lands() {
    let person = developer();
    person.run_git("checkout --quiet -b work");
    person.put("fresh.py", "def fresh(a, b):\n    return a * b + 7\n");
    person.commit_all();
    person.run_git("checkout --quiet -");
    write(&person.concept("fresh"), "---\nfiles: [fresh.py:1-2]\n---\nText.\n");
    assert_has(&person.ctx(&["check"]).ok(), "never had it, or its path is mistyped");
    person.run_git("merge --quiet work");
    assert_eq!(person.verdict("fresh"), "current fresh.py:1-2");
}

#[test]
fn a_push_asks_for_a_typed_range_to_be_confirmed() {
    let person = developer();
    person.ctx(&["remote", "set", person.bare_repository("pages.git").to_str().unwrap()]).ok();
    write(&person.concept("backoff"), "---\nfiles: [net.py:5-10]\n---\nBack off.\n");
    assert_has(&person.push().ok(), "run `ctx cite backoff`");
    person.ctx(&["cite", "backoff"]).ok();
    assert_lacks(&person.push().ok(), "typed by hand");
}

#[test]
fn a_mistake_typed_by_hand_is_reported() {
    let person = developer();
    write(&person.concept("typos"), "---\nfiles: [net.py:90-95, net.py:9-2]\n---\nText.\n");
    write(&person.concept("unclosed"), "---\nfiles: [net.py:5-10]\nText.\n");
    assert_has(&person.ctx(&["check"]).stderr, "unclosed.md: its frontmatter is never closed");
    let report = person.ctx(&["check"]).ok();
    ["unknown   typos", "what net.py:90-95 held", "\"net.py:9-2\", but its lines are not a range"]
        .iter()
        .for_each(|it| assert_has(&report, it));
}

#[test]
fn anchors_reach_a_teammate_and_two_people_citing_at_once_merge() {
    let Team { server: _server, owner, teammate } = Team::new();
    for person in [&owner, &teammate] {
        person.put("auth/token.py", "def key():\n    return load()\n");
        person.add_code();
    }
    owner.cite("backoff", &["net.py:5-10", "auth/token.py:1-2"]);
    owner.push().ok();
    teammate.pull().ok();
    assert_eq!(read(&teammate.concept("backoff")), read(&owner.concept("backoff")));
    for (person, base) in [(&owner, "3 **"), (&teammate, "4 **")] {
        person.change("net.py", "2 **", base);
        person.ctx(&["cite", "backoff"]).ok();
        person.push().ok();
    }
    owner.pull().ok();
    for person in [&owner, &teammate] {
        assert_eq!(read(&person.concept("backoff")).matches("v1.").count(), 4);
        assert_eq!(person.verdict("backoff"), "current net.py:5-10");
    }
}
