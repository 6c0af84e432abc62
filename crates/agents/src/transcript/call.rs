//! What a tool call does to the project, judged by the tool's name and its arguments.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::Entry;
use crate::jsonl;

// Every agent's names for its tools, in lower case.
const READERS: &[&str] =
    &["notebookread", "read", "read_file", "read_file_v2", "readfile", "view", "view_image"];
const WRITERS: &[&str] = &[
    "apply_patch",
    "applypatch",
    "create",
    "delete",
    "delete_file",
    "edit",
    "edit_file",
    "edit_file_v2",
    "multiedit",
    "notebookedit",
    "patch",
    "replace",
    "search_replace",
    "strreplace",
    "write",
    "write_file",
];
const SHELLS: &[&str] = &[
    "bash",
    "container.exec",
    "exec",
    "exec_command",
    "local_shell",
    "powershell",
    "run_shell_command",
    "run_terminal_cmd",
    "run_terminal_command_v2",
    "shell",
    "shell_command",
    "terminal",
];
const PATCH_HEADINGS: &[&str] =
    &["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// The arguments that matter, out of an object, an object written as a string, or a bare patch.
#[derive(Debug, Default)]
pub struct Arguments {
    paths: Vec<String>,
    patched: Vec<String>,
    command: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Key {
    #[serde(alias = "absolute_path", alias = "file_path", alias = "filePath", alias = "notebook_path")]
    #[serde(alias = "relativeWorkspacePath", alias = "target_file", alias = "targetFile")]
    Path,
    #[serde(alias = "cmd")]
    Command,
    #[serde(alias = "input", alias = "patchText")]
    Patch,
    #[serde(other)]
    Other,
}

impl Arguments {
    /// From an object in JSON, or from a patch.
    pub fn of_text(text: &str) -> Arguments {
        let object = text.trim_start().starts_with('{').then(|| jsonl::parse(text.as_bytes())).flatten();
        object.unwrap_or_else(|| Arguments { patched: patched_files(text), ..Arguments::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.command.is_none()
    }

    /// The call of `tool` with these arguments, and what it reads, writes or runs.
    pub fn into_entries(self, tool: &str) -> Vec<Entry> {
        let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(tool));
        let mut entries = vec![Entry::Tool(tool.to_owned())];
        if is_among(READERS) {
            entries.extend(self.paths.into_iter().map(Entry::Read));
        } else if is_among(WRITERS) {
            entries.extend(self.paths.into_iter().chain(self.patched).map(Entry::Wrote));
        } else if is_among(SHELLS) {
            entries.extend(self.patched.into_iter().map(Entry::Wrote).chain(self.command.map(Entry::Ran)));
        }
        entries
    }
}

fn patched_files(patch: &str) -> Vec<String> {
    let file_in = |line: &str| {
        PATCH_HEADINGS.iter().find_map(|heading| Some(line.strip_prefix(heading)?.trim().to_owned()))
    };
    patch.lines().filter_map(file_in).collect()
}

/// A command as a person would type it, without the `bash -lc` that an agent wraps it in.
pub fn command_line(words: &[&str]) -> String {
    match words {
        [_shell, "-c" | "-lc" | "-Command", script] => (*script).to_owned(),
        _ => shell_words::join(words),
    }
}

/// Written out so that a file's content is skipped, and so that a tool with odd arguments is still a call.
impl<'de> Deserialize<'de> for Arguments {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Arguments, D::Error> {
        deserializer.deserialize_any(ArgumentsVisitor)
    }
}

struct ArgumentsVisitor;

impl<'de> Visitor<'de> for ArgumentsVisitor {
    type Value = Arguments;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a tool's arguments")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Arguments, A::Error> {
        let mut arguments = Arguments::default();
        while let Some(key) = map.next_key()? {
            if let Key::Other = key {
                map.next_value::<IgnoredAny>()?;
                continue;
            }
            match (key, map.next_value()?) {
                (Key::Path, Value::String(path)) => arguments.paths.push(path),
                (Key::Patch, Value::String(patch)) => arguments.patched = patched_files(&patch),
                (Key::Command, Value::String(command)) => arguments.command = Some(command),
                (Key::Command, Value::Array(words)) => {
                    let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
                    match words[..] {
                        ["apply_patch", patch] => arguments.patched = patched_files(patch),
                        _ => arguments.command = Some(command_line(&words)),
                    }
                }
                _ => {}
            }
        }
        Ok(arguments)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Arguments, E> {
        Ok(Arguments::of_text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Arguments, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| Arguments::default())
    }

    fn visit_unit<E: Error>(self) -> Result<Arguments, E> {
        Ok(Arguments::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_call_touches() {
        let cases = [
            ("Read", r#"{"file_path": "a"}"#, vec![Entry::Read("a".into())]),
            ("edit", r#""{\"filePath\": \"a\"}""#, vec![Entry::Wrote("a".into())]),
            (
                "ApplyPatch",
                r#""*** Begin Patch\n*** Add File: a b\n+*** Add File: c""#,
                vec![Entry::Wrote("a b".into())],
            ),
            ("shell", r#"{"command": ["bash", "-lc", "ls | wc"]}"#, vec![Entry::Ran("ls | wc".into())]),
            ("shell", r#"{"command": ["cat", "a b"]}"#, vec![Entry::Ran("cat 'a b'".into())]),
            (
                "shell",
                r#"{"command": ["apply_patch", "*** Update File: a"]}"#,
                vec![Entry::Wrote("a".into())],
            ),
            ("Grep", r#"{"path": "src"}"#, vec![]),
            ("Read", r#"{"path": 7}"#, vec![]),
            ("Read", "null", vec![]),
        ];
        for (tool, json, expected) in cases {
            let entries = serde_json::from_str::<Arguments>(json).unwrap().into_entries(tool);
            assert_eq!((&entries[0], &entries[1..]), (&Entry::Tool(tool.into()), &expected[..]), "{json}");
        }
    }
}
