//! `~/.cursor/projects/<folder>/agent-transcripts/<id>/<id>.jsonl`; formerly `<id>.jsonl` and `<id>.txt`.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{PARSER, Stored, open_within_minute, text_transcript, typed};
use crate::sessions::lookup::{folders_in, json_in, name_of};
use crate::sessions::text::fingerprint;
use crate::sessions::{
    Event, ProjectFolders, Recorder, Result, Search, Session, Source, Turn, files_in, slug,
};
use crate::transcript::Entry;
use crate::transcript::content::Message;
use crate::transcript::cursor::without_thinking;

pub fn find(search: &Search, stored: &mut Stored, found: &mut Vec<Source>) {
    let projects = folders_in(&search.folder("CURSOR_DATA_DIR", ".cursor").join("projects"));
    for project in projects.iter().filter(|project| search.project.may_be_named(name_of(project))) {
        let cwd = LazyCell::new(|| folder_of(project, &search.project));
        let mut files: Vec<_> = files_in(&project.join("agent-transcripts"), 2).collect();
        files.sort_by_key(|file| name_of(file).ends_with(".txt"));
        for file in files {
            let Some((id, "jsonl" | "txt")) = name_of(&file).rsplit_once('.') else { continue };
            let is_main =
                file.parent().is_some_and(|folder| [id, "agent-transcripts"].contains(&name_of(folder)));
            let Some(source) = Source::file(&file).filter(|_| is_main) else { continue };
            let twin = match stored.get(id) {
                Some(None) => continue,
                twin => twin.cloned().flatten(),
            };
            let Some(cwd) = twin.as_ref().and_then(|twin| twin.cwd.clone()).or_else(|| cwd.clone()) else {
                continue;
            };
            let source = source.of_session(id).in_folder(&cwd);
            found.push(twin.into_iter().fold(source, |source, twin| source.with(twin.in_folder(&cwd))));
            stored.insert(id.to_owned(), None);
        }
    }
}

/// The folder of this project that Cursor's folder is named after, unless another project could be meant.
fn folder_of(named: &Path, project: &ProjectFolders) -> Option<PathBuf> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Trust {
        workspace_path: PathBuf,
    }
    let name = words_of(Path::new(name_of(named)));
    let mut meant: Vec<_> = project.roots().iter().filter(|root| words_of(root) == name).cloned().collect();
    meant.extend(json_in::<Trust>(&named.join(".workspace-trusted")).map(|trust| trust.workspace_path));
    let mut pending: Vec<PathBuf> =
        project.roots().first()?.ancestors().last().map(Into::into).into_iter().collect();
    while let Some(folder) = pending.pop() {
        for below in folders_in(&folder) {
            let words = words_of(&below);
            if words == name {
                meant.push(below);
            } else if name.starts_with(&words) && words != words_of(&folder) {
                pending.push(below);
            }
        }
    }
    meant.iter().all(|folder| project.contains(folder)).then(|| meant.into_iter().next())?
}

/// What is left of a path in Cursor's name for it, with a hyphen after each word.
fn words_of(path: &Path) -> String {
    slug(path)
        .to_lowercase()
        .split('-')
        .filter(|word| !word.is_empty())
        .flat_map(|word| [word, "-"])
        .collect()
}

/// What a database knows about a session, without its words.
#[derive(Default)]
struct Outline {
    session: Session,
    /// Each with the fingerprint of its prompt.
    turns: Vec<(u64, Turn)>,
}

fn outline(source: &Source, project: &ProjectFolders) -> Outline {
    let mut outline = Outline::default();
    PARSER.read(source, project, &mut |event| match event {
        Event::Turn(_, turn) => {
            let Turn { id, prompt, started, ended, failures, .. } = *turn;
            outline
                .turns
                .push((fingerprint(prompt), Turn { id, started, ended, failures, ..Turn::default() }));
        }
        Event::Start(session) | Event::End(session, _) => outline.session = session,
    });
    outline
}

pub fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let mut known = Outline::default();
    if let Some(twin) = source.others.first() {
        known = outline(twin, out.project());
        let alone = outline(&Source { others: Vec::new(), ..source.clone() }, out.project());
        // A transcript can be emptied, or begin in the middle of a chat that is older than transcripts are.
        if known.turns.len() > alone.turns.len() {
            return super::parse(twin, out);
        }
    }
    let (id, cwd) = (source.session.clone().unwrap_or_default(), source.cwd.clone().unwrap_or_default());
    if !out.start(Session { id, cwd, ..known.session }) {
        return Ok(());
    }
    let mut known = known.turns.as_slice();
    let mut prompt = |message: &str, out: &mut Recorder| {
        let Some(opener) = typed(message) else { return };
        let words = fingerprint(opener.words());
        let position = known.iter().position(|(prompt, _)| *prompt == words);
        let turn = position.map(|position| &known[position].1);
        known = &known[position.map_or(0, |position| position + 1)..];
        match turn {
            Some(turn) if turn.started.is_some() => {
                out.at(turn.started);
                out.open(opener, turn.id.as_deref());
                out.at(turn.ended);
            }
            _ => open_within_minute(opener, message, out),
        }
        out.entries(turn.into_iter().flat_map(|turn| turn.failures.clone()).map(Entry::Failed));
    };
    if name_of(&source.path).ends_with(".txt") {
        return text_transcript::parse(source, &mut prompt, out);
    }
    let mut lines = source.lines()?;
    while let Some(line) = lines.next_line()? {
        let Some(Line { role, message, kind }) = out.parse(line.bytes) else { continue };
        match (role.as_deref(), message, kind.as_deref()) {
            (Some("user"), Some(message), _) => prompt(&message.content.text(), out),
            (Some("assistant"), Some(message), _) => {
                out.entries(message.content.into_entries(without_thinking))
            }
            (Some("system" | "tool"), ..) | (None, _, Some("turn_ended" | "error" | "status")) => {}
            _ => out.not_understood(),
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Line {
    role: Option<String>,
    message: Option<Message>,
    #[serde(rename = "type")]
    kind: Option<String>,
}
