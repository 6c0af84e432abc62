//! The rollouts of the first versions: a bare header, then the model's items with no envelope and no times.

use std::io::Read;

use serde::Deserialize;

use super::header::Header;
use super::results;
use crate::jsonl::{self, LinesForward};
use crate::sessions::{Recorder, Result, Session};
use crate::transcript::codex::Payload;
use crate::transcript::content::Content;

#[derive(Deserialize)]
struct Message {
    role: String,
    content: Content,
}

pub fn parse(header: Header, mut lines: LinesForward<impl Read>, out: &mut Recorder) -> Result<()> {
    while let Some(line) = lines.next_line()? {
        let Some(item) = out.parse::<Payload>(line.bytes) else { continue };
        if let Some(Message { role, content }) = jsonl::parse(line.bytes) {
            let text = content.text();
            match (role.as_str(), folder_in(&text)) {
                ("user", Some(cwd)) if out.session.is_none() => {
                    if !out.start(Session { cwd: cwd.into(), ..header.session() }) {
                        break;
                    }
                    out.on_branch(header.branch());
                }
                ("user", _) => out.prompt(&text, None),
                ("assistant", _) => out.reply(&text),
                _ => {}
            }
        } else if item.kind() == "function_call_output" {
            out.entries(jsonl::parse(line.bytes).map(results::Outcome::into_entries).unwrap_or_default());
        } else {
            out.entries(item.into_calls().unwrap_or_default());
        }
    }
    Ok(())
}

/// Only the context that Codex gives the model says where it ran.
fn folder_in(message: &str) -> Option<&str> {
    let context = message.trim_start().strip_prefix("<environment_context>")?;
    let (_, rest) =
        context.split_once("<cwd>").or_else(|| context.split_once("Current working directory: "))?;
    rest.lines().next()?.split("</cwd>").next()
}
