//! The stores of the agents other than Claude Code and Codex, all in one home.

use std::fs;

use super::{column, initialized, is_kept, lay_out, shown};

#[test]
fn lists_this_projects_sessions_from_every_store() {
    let person = initialized();
    for sample in ["aider", "copilot", "cursor", "gemini", "hermes", "openclaw", "opencode", "pi"] {
        lay_out(&person, sample);
    }
    let history = ".aider.chat.history.md";
    fs::rename(person.home.join("work/billing-api").join(history), person.project.join(history)).unwrap();
    let chat = person
        .home
        .join(".cursor/chats/ac445c3b13deedbb1c917b8d620cc4ab/0898b227-30d5-4afc-9394-d8e4889ece4a");
    fs::write(chat.join("meta.json"), serde_json::json!({"cwd": person.project}).to_string()).unwrap();

    let agents = column(&person.ctx(&["sessions", "list", "--json"]).json(), "agent");
    let expected = [
        ("aider", 2),
        ("copilot", 3),
        ("cursor", 3),
        ("gemini", 2),
        ("hermes", 2),
        ("openclaw", 1),
        ("opencode", 3),
        ("pi", 3),
    ];
    assert_eq!(expected.map(|(name, _)| (name, agents.iter().filter(|it| *it == name).count())), expected);
    let copied = column(&shown(&person, "01a2de31-4332")["turns"], "copy_of");
    assert_eq!(Vec::from_iter(copied.iter().map(|original| !original.is_empty())), [true, true, false]);
    for text in ["dummy-key", "ctx brief from", "INV-1000", "Search for rounding code"] {
        assert!(!is_kept(&person, text), "{text}");
    }
}
