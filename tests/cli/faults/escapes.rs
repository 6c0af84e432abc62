//! Stored text, names and a server's words never drive the terminal.

use serde_json::json;

use super::{import, stop};
use crate::support::relay::{Relay, Treatment};
use crate::support::{CTX, Chat, Person, Run, Team, assert_has, run, write};

/// CSI, OSC, their one-character forms, DEL, a carriage return and two bidirectional overrides.
const LOUD: &str = "loud\x1b[2J\x1b]52;c;x\x07\u{9b}1m\u{9d}0;x\u{9c}\x7f\r\u{202e}\u{2066}end";

/// With colour forced, as on a terminal, so that no library strips anything on the way.
fn on_terminal(person: &Person, line: &str) -> Run {
    run(person.command(CTX).env("CLICOLOR_FORCE", "1").args(line.split(' ')), b"")
}

#[track_caller]
fn assert_inert(line: &str, run: Run) {
    let ours = ["0", "1", "31", "32", "33"].map(|code| format!("\x1b[{code}m"));
    let said = ours.iter().fold(run.stdout + &run.stderr, |said, colour| said.replace(colour, ""));
    assert!(said.contains("loud"), "`{line}` did not show the text:\n{said}");
    let is_obeyed = |it: char| (it.is_control() && !"\n\t".contains(it)) || "\u{202e}\u{2066}".contains(it);
    assert!(!said.contains(is_obeyed), "`{line}` printed {said:?}");
}

#[test]
fn stored_text_is_inert_in_every_command() {
    let Team { owner, server: _server, .. } = Team::new();
    let page = format!("---\nauthor: {0}\ntags: [{0}]\n---\n# {LOUD}\n\n{LOUD}\n", json!(LOUD));
    write(&owner.concept("noise"), &page);
    owner.ctx(&["push", "--yes", "--message", LOUD]).ok();
    write(&owner.concept("noise"), format!("{page}More {LOUD}\n"));
    write(&owner.store(&format!("{LOUD}.md")), "A stray.");
    Chat::new(&owner, "chat").turn(LOUD);
    run(owner.command(CTX).args(["capture", "turn"]), stop(LOUD).as_bytes()).ok();
    import(&owner, LOUD).ok();
    owner.ctx(&["invite", "mint", "--label", LOUD]).ok();

    let with_json = "status, list, show noise, diff noise, diff noise --local, history noise, evolution noise, log, \
        search loud, sessions list, sessions show chat, ingest list, invite list, brief";
    for line in with_json.split(", ").flat_map(|line| [line.to_owned(), format!("{line} --json")]) {
        assert_inert(&line, on_terminal(&owner, &line));
    }
    for line in ["continue chat", "export --stdout --profile full"] {
        assert_inert(line, on_terminal(&owner, line));
    }
    let rows = owner.ctx(&["show", "noise", "--json"]).json();
    assert_has(rows["content"].as_str().unwrap(), LOUD);
}

#[test]
fn a_servers_words_are_inert() {
    let team = Team::new();
    let relay = Relay::to(team.server.address());
    let member = team.owner.invite("member", &team.server, &relay.url);
    member.edit("billing", "7 days", "8 days");
    relay.set(|_| Treatment::Answer(403, json!({"error": LOUD}).to_string()));
    for line in ["push --yes", "pull", "log", "members", "activity", "auth status", "doctor", "doctor --json"]
    {
        assert_inert(line, on_terminal(&member, line));
    }

    let (sha, time) = ("ab".repeat(20), "2027-01-01T00:00:00Z");
    let reply = json!({
        "new_head": sha,
        "files": [{"path": LOUD, "content": "x", "sha": sha}],
        "rejected": [{"path": "wiki/concepts/billing.md", "error": LOUD}],
        "commits": [{"sha": sha, "author": LOUD, "email": LOUD, "time": time, "message": LOUD}],
        "members": [{"user_id": LOUD, "email": LOUD, "name": LOUD, "role": "owner", "added_at": 0}],
    });
    relay.set(move |_| Treatment::Answer(200, reply.to_string()));
    for line in
        ["push --yes", "status", "status --json", "pull", "log", "log --json", "members", "members --json"]
    {
        assert_inert(line, on_terminal(&member, line));
    }
}
