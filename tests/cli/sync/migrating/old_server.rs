//! Our client against replies shaped as Contexo's server gives them.

use serde_json::json;

use crate::support::relay::{Relay, Treatment};
use crate::support::{Person, Server, assert_has, read};

#[test]
fn a_lost_cursor_and_an_old_version_are_explained() {
    let (server, sha) = (Server::start(), "ab".repeat(20));
    let relay = Relay::to(server.address());
    let person = Person::logged_in("owner", &server, &relay.url);
    let files = json!({"new_head": sha, "files": [{"path": "wiki/concepts/billing.md", "content": "Text.\n", "sha": sha}]});
    let commit = json!({"sha": sha, "author": "a", "email": "a@example.com", "time": "2026-01-01T00:00:00Z", "message": "m"});
    relay.set(move |request| match request {
        _ if request.contains("since=") => {
            Treatment::Answer(500, json!({"error": "gitstore: diff"}).to_string())
        }
        _ if request.contains("sync/pull") => Treatment::Answer(200, files.to_string()),
        _ if request.contains("/history/") => {
            Treatment::Answer(200, json!({"commits": [commit]}).to_string())
        }
        _ if request.contains("/timeline") => Treatment::Answer(200, json!({"commits": null}).to_string()),
        _ => Treatment::Answer(404, "404 page not found".into()),
    });
    person.pull().ok();
    assert_has(&person.pull().ok(), "compared by content");
    assert_has(&person.ctx(&["log"]).ok(), "No commits yet");
    assert_has(&person.ctx(&["restore", "billing", "--to", "abab"]).failed(), "cannot give old versions");
    assert_has(&person.ctx(&["restore", "billing", "--to", "cdcd"]).failed(), "no such version");
    assert_eq!(read(&person.concept("billing")), "Text.\n");
}
