//! pi: `~/.pi/agent/sessions/--<folder>--/<time>_<id>.jsonl`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::entry_tree::{self, Dialect, Header, Message};
use super::lookup::{folders_in, json_in, name_of};
use super::text::without_blocks;
use super::{Parser, Recorder, Result, Search, Source};

pub const PARSER: Parser = Parser { find, parse };

const DIALECT: Dialect = Dialect { words, tidy: str::trim };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    session_dir: PathBuf,
}

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let home = search.folder("PI_CODING_AGENT_DIR", ".pi/agent");
    let named = folders_in(&home.join("sessions")).into_iter();
    let mut folders: BTreeSet<_> =
        named.filter(|folder| search.project.may_be_named(name_of(folder))).collect();
    // A folder that the user chose has the sessions of all projects side by side.
    let chosen_in =
        |folder: &Path| json_in::<Settings>(&folder.join("settings.json")).map(|it| it.session_dir);
    let for_all = [search.variable("PI_CODING_AGENT_SESSION_DIR").map(PathBuf::from), chosen_in(&home)];
    for root in search.project.roots() {
        let chosen = for_all.iter().flatten().cloned().chain(chosen_in(&root.join(".pi")));
        folders.extend(chosen.map(|folder| root.join(search.expand(&folder))));
    }
    let files = folders.iter().flat_map(|folder| search.sources_in(folder, 1));
    found.extend(files.filter(|file| name_of(&file.path).ends_with(".jsonl")));
    Ok(())
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    if Header::of_file(source)?.is_some_and(|header| out.start(header.into_session())) {
        entry_tree::record_file(source, &DIALECT, out)?;
    }
    Ok(())
}

/// pi puts the text of a skill in place of `/skill:name`, and that of each `@file` in front of the prompt.
fn words(message: &Message) -> Option<String> {
    let text = message.content.text();
    if let Some((name, rest)) = text.strip_prefix("<skill name=\"").and_then(|rest| rest.split_once('"'))
        && let Some((_, request)) = rest.split_once("\n</skill>")
    {
        return Some(format!("/skill:{name} {}", request.trim()));
    }
    if !text.starts_with("<file name=\"") {
        return Some(text);
    }
    let request = without_blocks(&text, "<file name=\"", "</file>");
    Some(if request.trim().is_empty() { "[File]".to_owned() } else { request })
}
