//! Cursor's earlier transcript: plain text under the headings `user:` and `assistant:`.

use serde_json::{Map, Value};

use crate::sessions::text::{each_line, push_line};
use crate::sessions::{Recorder, Result, Source};
use crate::transcript::Arguments;

enum Block {
    Prompt,
    Reply,
    Call(String),
    /// Thinking, or a tool's result.
    Other,
}

pub fn parse(source: &Source, prompt: &mut dyn FnMut(&str, &mut Recorder), out: &mut Recorder) -> Result<()> {
    let mut record = |block: Block, text: &str| match block {
        Block::Prompt => prompt(text, out),
        Block::Reply => out.reply(text),
        Block::Call(tool) => out.call(&tool, arguments(text)),
        Block::Other => {}
    };
    let (mut block, mut text, mut is_in_query) = (Block::Other, String::new(), false);
    let result = each_line(&source.path, |line| {
        is_in_query = (is_in_query || line.starts_with("<user_query>")) && !line.ends_with("</user_query>");
        let next = match (line, &block) {
            (_, Block::Prompt) if is_in_query => None,
            ("user:", _) => Some((Block::Prompt, "")),
            ("assistant:" | "A:", _) => Some((Block::Reply, "")),
            (_, Block::Prompt) => None,
            _ if line.starts_with("[Thinking]") || line.starts_with("[Tool result]") => {
                Some((Block::Other, ""))
            }
            _ if let Some(tool) = line.strip_prefix("[Tool call] ") => {
                Some((Block::Call(tool.to_owned()), ""))
            }
            // The body of a call, a result or a thought is indented.
            (_, Block::Call(_) | Block::Other) if line.starts_with(|c: char| !c.is_whitespace()) => {
                Some((Block::Reply, line))
            }
            _ => None,
        };
        let line = next.map_or(line, |(next, rest)| {
            record(std::mem::replace(&mut block, next), &std::mem::take(&mut text));
            rest
        });
        push_line(&mut text, line);
    });
    record(block, &text);
    Ok(result?)
}

/// From lines of `name: value` or `name=value`.
fn arguments(body: &str) -> Arguments {
    let mut object = Map::new();
    for (name, value) in body.lines().filter_map(|line| line.split_once([':', '='])) {
        object.entry(name.trim()).or_insert(value.trim().into());
    }
    serde_json::from_value(Value::Object(object)).unwrap_or_default()
}
