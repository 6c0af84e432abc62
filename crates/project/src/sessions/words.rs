//! A parsed session as text.

use std::path::Path;

use super::{ParsedSession, StoredTurn};
use crate::describe;

/// A whole turn. Every line of the session's own text is indented, so none can pass for one of these labels.
pub fn turn_text(session: &ParsedSession, StoredTurn { number, copy_of, turn }: &StoredTurn) -> String {
    let mut heading = format!("Turn {number}");
    heading.extend(turn.started.map(|time| format!(", {}", describe::time(time))));
    heading.extend(turn.branch.iter().map(|branch| format!(", on {}", ctx_pages::text::one_line(branch))));
    heading.extend(copy_of.iter().map(|origin| format!(" (copied from session {origin})")));

    let mut tools: Vec<&str> = Vec::new();
    for tool in &turn.tools {
        if !tools.contains(&tool.as_str()) {
            tools.push(tool);
        }
    }
    let files =
        |paths: &[String]| paths.iter().map(|path| relative(session, path)).collect::<Vec<_>>().join(", ");
    let fields = [
        ("User", turn.prompt.clone()),
        ("Agent", turn.reply_parts.join("\n\n")),
        ("Tools", tools.join(", ")),
        ("Read", files(&turn.files_read)),
        ("Wrote", files(&turn.files_written)),
        ("Ran", turn.commands.join("\n")),
        ("Failed", turn.failures.join("\n")),
    ];
    let said = fields.into_iter().filter(|(_, text)| !text.is_empty());
    said.fold(heading, |text, (label, value)| {
        format!("{text}\n{:<8}{}", format!("{label}:"), value.replace('\n', "\n        "))
    })
}

/// `path` from the folder in which the session ran, if it lies there.
fn relative<'a>(session: &ParsedSession, path: &'a str) -> &'a str {
    Path::new(path).strip_prefix(&session.cwd).ok().and_then(Path::to_str).unwrap_or(path)
}
