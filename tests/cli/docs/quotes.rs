//! The messages, variables and events that the manual quotes are those of the source.

use std::collections::BTreeSet;
use std::path::Path;

use ctx_agents::Agent;
use ctx_agents::wiring::Profile;
use walkdir::WalkDir;

use super::markdown::{Document, TOP};
use crate::support::{assert_has, read};

/// The text of every Rust file of the product, without its tests.
pub fn source() -> String {
    let entries = ["src", "crates"].into_iter().flat_map(|folder| WalkDir::new(Path::new(TOP).join(folder)));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let is_product = |path: &Path| path.strip_prefix(TOP).unwrap().iter().any(|part| part == "src");
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == "rs") && is_product(path));
    files.map(|path| read(&path).split("#[cfg(test)]\nmod tests").next().unwrap().to_owned()).collect()
}

#[test]
fn troubleshooting_quotes_real_messages() {
    let (source, page) = (source(), Document::at("docs/troubleshooting.md"));
    let first_cells = page.text.lines().filter_map(|row| row.strip_prefix("| ")?.split(" | ").next());
    let quoted =
        first_cells.filter(|cell| cell.starts_with('`')).flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let parts = Vec::from_iter(quoted.flat_map(|message| message.split('…')).map(str::trim));
    let unknown = Vec::from_iter(parts.iter().filter(|part| !source.contains(**part)));
    assert!(unknown.is_empty() && parts.len() > 20, "{unknown:?}");
}

#[test]
fn the_command_reference_has_every_variable() {
    let variables = |text: &str, quote: char| -> BTreeSet<String> {
        let names = text.split(&format!("{quote}CONTEXO_")).skip(1).map(str::chars).collect::<Vec<_>>();
        let is_of_name = |letter: &char| letter.is_ascii_uppercase() || *letter == '_';
        names.into_iter().map(|rest| rest.take_while(is_of_name).collect()).collect()
    };
    assert_eq!(variables(&Document::at("docs/cli.md").text, '`'), variables(&source(), '"'));
}

#[test]
fn the_agents_page_has_every_event_that_is_wired() {
    let page = Document::at("docs/agents.md").text;
    for agent in Agent::ALL {
        let id = format!("`{}`", agent.id());
        let rows: String =
            page.lines().filter(|line| line.starts_with("| `") && line.contains(&id)).collect();
        assert!(!rows.is_empty(), "{agent}");
        // A plugin chooses its own events.
        for slot in Profile::of(agent).hooks.slots().filter(|slot| slot.event != "plugin") {
            assert_has(&rows, &format!("`{}`", slot.event));
        }
    }
}
