//! What the views show of files as people leave them.

use super::*;
use crate::support::{Chat, Team, assert_has, assert_lacks, made_up_secret, write};

#[test]
fn every_view_sees_a_change_on_disk_at_once() {
    let person = Person::with_store("dev");
    let ui = Ui::start(&person);
    assert_has(&ui.page("/"), "What to do first");
    write(&person.concept("money"), "# Cents\n");
    for word in ["alpha", "bravo"] {
        write(&person.concept("plans"), format!("---\ntags: {word}, other\n---\n# Plan {word}\n\n[[money]]"));
        write(
            &person.store("raw/sessions/work.md"),
            format!("---\nthread: Work {word}\n---\n## Note\n\nText.\n"),
        );
        Chat::new(&person, word).turn(&format!("Ask {word}"));
        for path in ["/", "/pages", &format!("/pages?tag={word}"), "/pages/concept/money", "/search?q=plan"] {
            assert_has(&ui.page(path), &format!("Plan {word}"));
        }
        assert_has(&ui.page("/sessions"), &format!("Ask {word}"));
        assert_has(&ui.page("/threads"), &format!("Work {word}"));
    }
    assert_lacks(&ui.page("/pages"), "alpha");
    std::fs::remove_file(person.concept("plans")).unwrap();
    assert_lacks(&ui.page("/pages/concept/money"), "Plan");
    ui.get("/pages/concept/plans").text(404);
}

#[test]
fn what_waits_follows_edits_and_pushes() {
    let team = Team::new();
    let (owner, ui) = (&team.owner, Ui::start(&team.owner));
    let unpushed = || ui.page("/pages?state=unpushed");
    assert_has(&unpushed(), "No page here");
    write(&owner.concept("diary"), "---\nprivate: true\n---\nMine.");
    owner.edit("billing", "7 days", "8 days");
    assert_has(&unpushed(), "modified");
    assert_lacks(&unpushed(), "diary");
    owner.push().ok();
    assert_has(&unpushed(), "No page here");
    owner.ctx(&["rm", "billing"]).ok();
    assert_has(&unpushed(), "Restore");
}

#[test]
fn a_version_that_does_not_exist_is_not_found() {
    let team = Team::new();
    let (ui, member) = (Ui::start(&team.owner), super::team::sign_in(&team.server, "owner"));
    let commit = team.owner.ctx(&["history", "billing"]).ok();
    for (browser, site) in [(&ui.browser, ""), (&member, "/repos/acme")] {
        let version = |id: &str| browser.get(&format!("{site}/pages/concept/billing/history?version={id}"));
        assert_has(&version(commit.split(' ').next().unwrap()).text(200), "Trials last 7 days.");
        for unknown in ["0123456789ab", "latest"] {
            assert_has(&version(unknown).text(404), "lists");
        }
    }
}

#[test]
fn history_without_the_remote_still_shows_the_edits() {
    let mut team = Team::new();
    team.owner.edit("billing", "7 days", "8 days");
    team.server.kill();
    let page = Ui::start(&team.owner).page("/pages/concept/billing/history");
    assert_has(&page, "The pushed versions cannot be shown");
    assert_has(&page, "<ins>Trials last 8 days.</ins>");
}

#[test]
fn a_secret_shows_only_in_the_editor() {
    let (person, secret) = (Person::with_store("dev"), made_up_secret());
    write(&person.project.join("deploy.py"), format!("import os\ntoken = \"{secret}\"\nlast_line = 3\n"));
    write(&person.concept("deploy"), format!("---\nnote: {secret}\n---\n# Key {secret}\n\nUse {secret}.\n"));
    person.ctx(&["cite", "deploy", "deploy.py:1-3"]).ok();
    let ui = Ui::start(&person);
    for path in ["/", "/pages", "/pages/concept/deploy", "/pages/concept/deploy/history", "/search?q=deploy"]
    {
        assert_lacks(&ui.page(path), &secret);
    }
    assert_has(&ui.page("/pages/concept/deploy"), "last_line");
    assert_has(&ui.page("/pages/concept/deploy/edit"), &secret);
}

#[test]
fn a_diff_hides_secrets_that_need_their_name_or_their_other_lines() {
    let (person, body) =
        (Person::with_store("dev"), "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj");
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----"));
    let text =
        format!("---\ndb_password: Xk29fjq7Lm\n---\n## Key\n\n{begin}\n{body}\n{body}\n{end}\nAfter.\n");
    write(&person.concept("deploy"), text);
    let page = Ui::start(&person).page("/pages/concept/deploy/history");
    for secret in ["Xk29fjq7Lm", body] {
        assert_lacks(&page, secret);
    }
    assert_has(&page, "<ins>After.</ins>");
}

#[test]
fn characters_that_reorder_or_hide_words_stay_only_in_the_editor() {
    let (person, odd) = (Person::with_store("dev"), "sa\u{202e}\u{e0041}\u{7}fe");
    let text = format!("---\ntags: [{odd}]\n---\n# Plan {odd}\n\nPlan a&#x202e;b\n\n```\n{odd}\n```\n");
    write(&person.concept("plan"), text);
    let ui = Ui::start(&person);
    let page = "/pages/concept/plan";
    for path in ["/", "/pages", page, &format!("{page}/history"), "/search?q=plan", "/search?q=plan&alone=1"]
    {
        let shown = ui.page(path);
        assert_has(&shown, "Plan safe");
        assert!(!shown.contains(['\u{202e}', '\u{e0041}', '\u{7}']), "{path}");
    }
    assert_has(&ui.page(&format!("{page}/edit")), odd);
}

#[test]
fn lists_are_paged_and_odd_addresses_are_explained() {
    let person = Person::with_store("dev");
    (0..65).for_each(|number| write(&person.concept(&format!("über-{number}")), "Same words. [[über-0]]"));
    let ui = Ui::start(&person);
    for (list, size) in [("/pages?", 30), ("/pages?state=unpushed&", 30), ("/search?q=words&", 15)] {
        let mut seen = std::collections::BTreeSet::new();
        for page in 1..=65_usize.div_ceil(size) {
            let text = ui.page(&format!("{list}page={page}"));
            let rows: Vec<_> = text
                .split("href=\"/pages/concept/")
                .skip(1)
                .map(|rest| rest.split('"').next().unwrap())
                .collect();
            assert!(rows.len() <= size);
            seen.extend(rows.into_iter().map(str::to_owned));
        }
        assert_eq!(seen.len(), 65, "{list}");
    }
    assert_has(&ui.page("/pages/concept/%C3%BCber-0"), "All 64 pages that link here");
    let ends = [
        ("/pages?type=concept&page=9", "?type=concept&page=3"),
        ("/search?q=words&page=9", "?q=words&page=5"),
        ("/sessions?page=2", "?page=1"),
        ("/threads?page=2", "?page=1"),
    ];
    for (path, last) in ends {
        assert_eq!(ui.get(path).header("location"), last);
    }
    assert_lacks(&ui.page("/pages?removed=wiki/concepts/%C3%BCber-0.md"), "was removed");
    let cases = [
        ("/pages?page=99999999999999999999", 200, "Page 1 of 3"),
        ("/pages/concept/a/remove", 405, "Nothing was done"),
        ("/pages?type=poem", 400, "not a page type"),
        ("/pages/concept/..%2F..%2Fconfig", 400, "cannot be a slug"),
        ("/search?q=a&since=whenever", 400, "not a time"),
        ("/search?q=it%27s+%22AND%22+%28", 200, "No match"),
        ("/session?id=", 404, "No session"),
        ("/thread?title=none", 404, "No threads yet"),
        ("/elsewhere", 404, "Nothing is at this address"),
    ];
    for (path, status, expected) in cases {
        assert_has(&ui.get(path).text(status), expected);
    }
}

#[test]
fn a_revision_that_a_session_lacks_is_not_found() {
    let person = Person::with_store("dev");
    write(&person.project.join("report.json"), r#"{"summary": "Billed in cents."}"#);
    let imported: serde_json::Value =
        serde_json::from_str(&person.ctx(&["import", "report.json", "--json"]).ok()).unwrap();
    let (ui, id) = (Ui::start(&person), imported[0]["id"].as_str().unwrap());
    assert_has(&ui.page(&format!("/session?id={id}&revision=1")), "Billed in cents.");
    for revision in ["2", "x"] {
        assert_has(&ui.get(&format!("/session?id={id}&revision={revision}")).text(404), "no such revision");
    }
}
