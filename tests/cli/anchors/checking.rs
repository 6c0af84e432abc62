//! `ctx check`, and verdicts wherever a page is shown.

use super::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn with_a_base_it_names_only_what_the_branch_undermines() {
    let person = author();
    person.cite("closing", &["net.py:12-13"]);
    person.cite("limit", &["net.py:3"]);
    person.change("net.py", "LIMIT = 10", "LIMIT = 20");
    person.commit_all();
    person.run_git("switch --quiet -c work; mv net.py wire.py; commit --quiet -m Rename");
    assert_has(&person.ctx(&["check", "--base", "main"]).ok(), "undermines none of the 3");

    person.change("wire.py", "2 **", "3 **");
    person.commit_all();
    let report = person.ctx(&["check", "--base", "main"]).failed();
    assert_has(&report, "changed   backoff");
    ["closing", "limit"].iter().for_each(|slug| assert_lacks(&report, slug));
    person.ctx(&["check"]).ok();

    person.edit("backoff", REASON, "Ask `@everyone` <img src=x>");
    let comment = person.ctx(&["check", "--base", "main", "--markdown"]).failed();
    assert_has(
        &comment,
        "- `backoff` (**changed**): `Ask '@everyone' <img src=x>`\n  - `net.py:5-10 was changed in ",
    );
    person.ctx(&["cite", "backoff"]).ok();
    person.ctx(&["check", "--base", "main"]).ok();
    assert_has(&person.ctx(&["check", "--base=--output=x"]).failed(), "no commit");
}

#[test]
fn a_shallow_clone_with_its_base_knows_what_was_removed() {
    let person = author();
    person.change("net.py", RETRY, "");
    person.commit_all();
    let runner = person.colleague(&["--depth=2"]);
    assert_has(&runner.ctx(&["check", "--base", "HEAD~1"]).failed(), "gone      backoff");
    assert_has(&runner.ctx(&["check", "--base", "HEAD~2"]).failed(), "fetch-depth: 0");
}

#[test]
fn it_reports_links_that_lead_nowhere() {
    let person = author();
    let body = "[[Backoff]] [[lost]] [a](backoff.md#why) [b](../entities/backoff.md) [c](ctx://raw/none)\n\
        [web](https://example.com/x.md) [code](../../../README.md) `[[code]]`\n";
    write(
        &person.concept("hub"),
        format!("---\nrelated: [backoff, absent]\nsources: [https://example.com/a]\n---\n{body}"),
    );
    let check = person.ctx(&["check", "--json"]).json();
    let targets: Vec<_> =
        check["broken_links"].as_array().unwrap().iter().map(|link| &link["target"]).collect();
    assert_eq!(targets, ["../entities/backoff.md", "absent", "ctx://raw/none", "lost"]);
    assert_has(
        &person.ctx(&["check"]).ok(),
        "broken link in wiki/concepts/hub.md: no page is named \"lost\"",
    );
}

#[test]
fn every_surface_says_when_the_code_has_changed() {
    let person = developer();
    person.cite("closing", &["net.py:12-13"]);
    person.cite("backoff", &["net.py:5-10"]);
    let mut agent = Mcp::start(&person);
    assert_lacks(&agent.resource("ctx://index"), "[code");
    person.change("net.py", "2 **", "3 **");
    assert_has(&agent.call("ctx_read", json!({"slug": "backoff"})), "net.py:5-10 was changed");
    assert_has(&agent.resource("ctx://wiki/backoff"), "code=\"changed\"");
    let index = agent.resource("ctx://index");
    assert!(index.find("- closing:").unwrap() < index.find("- backoff [code changed]:").unwrap(), "{index}");
    let hits = person.ctx(&["search", "backoff runbook", "--json"]).json();
    assert_eq!((&hits["hits"][0]["id"], &hits["hits"][0]["verdict"]), (&json!("backoff"), &json!("changed")));
    let found = agent.call("ctx_search", json!({"query": "exponentially"}));
    assert!(found.find("closing").unwrap() < found.find("; code changed").unwrap(), "{found}");
    assert_has(&agent.call("get_context", json!({})), "\"verdict\":\"changed\"");
    assert_has(&person.ctx(&["list"]).ok(), "code changed");
    assert_has(&person.ctx(&["show", "backoff"]).stderr, "net.py:5-10 was changed");
    assert_eq!(person.ctx(&["show", "backoff", "--json"]).json()["verdict"], "changed");
}

#[test]
fn a_kept_verdict_never_outlives_its_code() {
    let person = author();
    let listed = || {
        // Verdicts are kept only once their files are older than the clock's grain.
        std::thread::sleep(std::time::Duration::from_millis(40));
        person.ctx(&["list", "--json"]).json()[0]["verdict"].clone()
    };
    assert_eq!(listed(), "current");
    person.change("net.py", "2 **", "3 **");
    assert_eq!(listed(), "changed");
    person.put("net.py", HEAD);
    assert_eq!(listed(), "gone");
    person.put("pasted.py", RETRY);
    assert_eq!(listed(), "moved");
    person.run_git("clean --quiet -f; checkout --quiet --orphan other; commit --quiet -am Other");
    assert_eq!(listed(), "unmerged");
    person.run_git("merge --quiet -s ours --allow-unrelated-histories -m Merge main");
    assert_eq!(listed(), "gone");
}

#[test]
fn a_comment_for_a_pull_request_names_no_private_page() {
    let person = author();
    person.edit("backoff", "---\n", "---\nprivate: true\nrelated: [nowhere]\n");
    person.change("net.py", "2 **", "3 **");
    let comment = person.ctx(&["check", "--markdown"]).ok();
    ["backoff", REASON, "nowhere"].iter().for_each(|it| assert_lacks(&comment, it));
}

#[test]
fn successors_that_go_round_in_a_circle_are_reported_and_replace_nothing() {
    let person = author();
    person.edit("backoff", "---\n", "---\nsuperseded_by: jitter\n");
    write(&person.concept("jitter"), "---\nsuperseded_by: backoff\n---\nAdd jitter.\n");
    assert_has(&person.ctx(&["check"]).stderr, "round in a circle");
    assert_lacks(&person.ctx(&["show", "backoff"]).stderr, "instead");
    assert!(person.ctx(&["why", "net.py:7"]).ok().starts_with("backoff (concept"));
}

#[test]
fn a_superseded_page_sends_readers_to_its_successor() {
    let person = author();
    let mut agent = Mcp::start(&person);
    let retire = |slug, by| json!({"slug": slug, "type": "concept", "body": "Old.", "superseded_by": by});
    assert_has(&agent.refused("ctx_write_page", retire("backoff", "jitter")), "no page named");
    agent.write("jitter", "concept", "Add jitter.");
    agent.write("queue", "concept", "Queue instead.");
    agent.call("ctx_write_page", retire("backoff", "jitter"));
    agent.call("ctx_write_page", retire("jitter", "queue"));
    assert_has(&agent.refused("ctx_write_page", retire("queue", "backoff")), "cannot supersede itself");

    assert_has(&agent.call("ctx_read", json!({"slug": "backoff"})), "read wiki/concepts/queue.md instead");
    assert_has(&agent.resource("ctx://index"), "- backoff [superseded by jitter]");
    let hits = person.ctx(&["search", "old", "--json"]).json();
    assert_eq!(Vec::from_iter(hits["hits"].as_array().unwrap().iter().map(|hit| &hit["id"])), ["queue"]);
    let why = person.ctx(&["why", "net.py:7"]).ok();
    assert!(why.starts_with("queue (concept") && why.contains("It supersedes backoff"), "{why}");
    person.put("net.py", HEAD);
    person.ctx(&["check", "--base", "HEAD"]).ok();
}
