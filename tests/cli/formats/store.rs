//! One person's machine, as each release left it.

use serde_json::{Value, json};

use super::fixture::{Fixture, REMOTE, git_remote};
use super::making::{CODE, PURGED, SETTINGS};
use crate::sessions::prompts;
use crate::support::{Chat, Mcp, Person, assert_has, assert_lacks, read, write};

const NO_SERVER: &str = "http://ctx.test";

fn cells(rows: &Value, key: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn assert_has_the_sessions(person: &Person) {
    assert_eq!(prompts(person, "chat"), ["Why is the total off?"]);
    let report = person.ctx(&["ingest", "show", "report", "--history"]).ok();
    ["Began.", "Went on."].iter().for_each(|summary| assert_has(&report, summary));
    assert_has(&Mcp::start(person).call("continue_thread", json!({"thread": "Billing"})), "Convert refunds");
    assert_has(&person.ctx(&["search", "total"]).ok(), "chat");
}

/// What `making::push_history` pushed.
pub fn assert_has_the_history(person: &Person) {
    let pages = person.ctx(&["list", "--json"]).json();
    assert_eq!(cells(&pages, "slug"), ["billing", "old", "tax"]);
    assert_has(
        &read(&person.concept("billing")),
        "Trials last 14 days.\n\n## Notes\n\n- Größe is kept in øre\n",
    );
    let messages = |slug| cells(&person.ctx(&["history", slug, "--json"]).json(), "message");
    assert_eq!(messages("billing"), ["Lengthen trials", "Start"]);
    // A server has a purge after these.
    assert!(messages("tax").ends_with(&[json!("Tidy up"), json!("Start")]));
    person.ctx(&["restore", "scrap"]).ok();
    assert_eq!(read(&person.concept("scrap")), "Scrap.\n");
    assert_has(&person.push().ok(), "Pushed 1 page(s)");
}

#[test]
fn pages_keep_their_standing_their_anchors_and_their_spare_copies() {
    for fixture in Fixture::all() {
        let person = fixture.person(NO_SERVER);
        let status = person.ctx(&["status", "--json"]).json();
        let changes = status["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| format!("{} {}", row["path"], row["status"]));
        let expected = [("billing", "modified"), ("diary", "private"), ("old", "removed")];
        assert_eq!(
            Vec::from_iter(changes),
            expected.map(|(slug, status)| format!("\"wiki/concepts/{slug}.md\" \"{status}\""))
        );
        assert_has(&person.ctx(&["diff", "billing", "--local"]).ok(), "+ - not pushed yet");

        // Only the fingerprint can say where the lines have gone.
        write(&person.project.join("net.py"), format!("import os\nimport sys\n\n\n{CODE}"));
        person.git(&["commit", "--quiet", "--all", "--amend", "--no-edit"]);
        assert_has(&person.ctx(&["why", "net.py:6"]).ok(), "net.py:6-7");

        let pages = || ["billing", "diary", "tax"].map(|slug| read(&person.concept(slug)));
        let before = pages();
        person.git(&["clean", "-xfdq"]);
        assert_has(&person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok(), "Restored 3 page(s)");
        assert_eq!(pages(), before);
        write(&person.concept("leak"), PURGED);
        assert_has(&person.ctx(&["status"]).ok(), "has purged");
    }
}

#[test]
fn sessions_reports_buffers_and_removals_are_all_there() {
    for fixture in Fixture::all() {
        let person = fixture.person(NO_SERVER);
        assert_has_the_sessions(&person);
        Chat::new(&person, "erased").turn("Forget this");
        assert_lacks(&person.ctx(&["sessions", "list"]).ok(), "erased");

        Chat::new(&person, "chat").hooked_reply("Negative lines.");
        let buffer = read(&person.store("raw/sessions/_pending/chat.jsonl"));
        assert_has(&buffer, r#""turn":2,"user":"And refunds?","assistant":"Negative lines.""#);
        assert_eq!(cells(&person.ctx(&["capture", "status", "--json"]).json(), "turns"), [2]);
    }
}

#[test]
fn the_wiring_record_still_gives_an_agents_file_back() {
    for fixture in Fixture::all() {
        let person = fixture.person(NO_SERVER);
        person.ctx(&["detach", "--yes"]).ok();
        assert_eq!(read(&person.home.join(".cursor/mcp.json")), SETTINGS);
    }
}

#[test]
fn an_export_is_imported_and_a_team_file_accepted() {
    for fixture in Fixture::all() {
        let person = Person::with_store("newcomer");
        person.ctx(&["import", fixture.0.join("export.json").to_str().unwrap()]).ok();
        assert_has_the_sessions(&person);

        write(
            &person.project.join("ctx.toml"),
            fixture.text("project/ctx.toml").replace(NO_SERVER, "https://ctx.test"),
        );
        person.ctx(&["remote", "accept", "--yes"]).ok();
        assert_eq!(person.ctx(&["remote", "get", "--json"]).json()["repo_id"], "acme");
    }
}

#[test]
fn a_git_remote_gives_its_pages_and_history_and_takes_more() {
    for fixture in Fixture::all() {
        let host = Person::new("host");
        assert_has_the_history(&Person::pulling("newcomer", &git_remote(&host, &fixture.text(REMOTE))));
    }
}
