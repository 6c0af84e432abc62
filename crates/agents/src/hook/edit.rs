//! What an agent's editing tool changes, from the tool's arguments.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::jsonl;

// Every agent's names for these arguments.
const FILE: [&str; 3] = ["file_path", "filePath", "path"];
const OLD_TEXT: [&str; 4] = ["old_string", "old_str", "oldString", "oldText"];
const NEW_TEXT: [&str; 4] = ["new_string", "new_str", "newString", "newText"];
const PATCH: [&str; 4] = ["command", "patchText", "input", "patch"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// Absolute.
    pub file: PathBuf,
    pub replaces: Replaced,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Replaced {
    /// In the order in which they are replaced.
    Passages(Vec<Passage>),
    /// The same, once the file has the new text.
    Already(Vec<Passage>),
    /// All of the file. With no new text it is deleted.
    Whole { new_text: Option<String> },
}

/// As the agent wrote it, often with lines around the change that stay as they are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Passage {
    pub old: String,
    pub new: String,
}

/// The edits in a call of `tool`, whose relative paths start at `folder`.
pub(super) fn edits_in(tool: &str, arguments: &Value, folder: &Path) -> Vec<Edit> {
    // Copilot may give the arguments as JSON in a string.
    if let Some(object @ Value::Object(_)) = arguments.as_str().and_then(|text| jsonl::parse(text.as_bytes()))
    {
        return edits_in(tool, &object, folder);
    }
    if tool == "apply_patch" || arguments["mode"] == "patch" {
        return in_patch(arguments.as_str().or(text_at(arguments, &PATCH)).unwrap_or_default(), folder);
    }
    let Some(file) = text_at(arguments, &FILE) else { return Vec::new() };
    let replaces = match arguments["content"].as_str() {
        Some(text) => Replaced::Whole { new_text: Some(text.to_owned()) },
        None => {
            let each = arguments["edits"].as_array().into_iter().flatten().chain([arguments]);
            let passage = |edit| {
                let new = text_at(edit, &NEW_TEXT).unwrap_or_default().to_owned();
                Some(Passage { old: text_at(edit, &OLD_TEXT)?.to_owned(), new })
            };
            Replaced::Passages(each.filter_map(passage).collect())
        }
    };
    vec![Edit { file: folder.join(file), replaces }]
}

/// The same for a call that has run. What a whole file held before is no longer known, so those are left out.
pub(super) fn edits_made(tool: &str, arguments: &Value, folder: &Path) -> Vec<Edit> {
    let made = |Edit { file, replaces }| match replaces {
        Replaced::Passages(all) if !all.is_empty() => Some(Edit { file, replaces: Replaced::Already(all) }),
        _ => None,
    };
    edits_in(tool, arguments, folder).into_iter().filter_map(made).collect()
}

fn text_at<'a>(arguments: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| arguments[name].as_str())
}

/// Reads the patch format of Codex, which other agents have too.
fn in_patch(patch: &str, folder: &Path) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    let mut is_in_hunk = false;
    for line in patch.lines() {
        let heading = line.strip_prefix("*** ").and_then(|heading| heading.split_once(" File: "));
        if let Some((action, file)) = heading {
            let replaces = match action {
                "Update" => Replaced::Passages(Vec::new()),
                action => Replaced::Whole { new_text: (action == "Add").then(String::new) },
            };
            edits.push(Edit { file: folder.join(file.trim()), replaces });
        }
        match (edits.last_mut().map(|edit| &mut edit.replaces), line.split_at_checked(1)) {
            (Some(Replaced::Passages(hunks)), Some((sign @ (" " | "-" | "+"), text))) => {
                let mut hunk = hunks.pop_if(|_| is_in_hunk).unwrap_or_default();
                hunk.old.extend([text, "\n"].into_iter().filter(|_| sign != "+"));
                hunk.new.extend([text, "\n"].into_iter().filter(|_| sign != "-"));
                hunks.push(hunk);
                is_in_hunk = true;
            }
            (Some(Replaced::Whole { new_text: Some(text) }), Some(("+", added))) => {
                text.extend([added, "\n"])
            }
            _ => {}
        }
        is_in_hunk &= !line.starts_with(['@', '*']);
    }
    edits
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_each_agents_edits() {
        let edit = |file: &str, replaces| Edit { file: file.into(), replaces };
        let texts = |texts: &[(&str, &str)]| {
            Replaced::Passages(
                texts.iter().map(|&(old, new)| Passage { old: old.into(), new: new.into() }).collect(),
            )
        };
        let whole = |text: Option<&str>| Replaced::Whole { new_text: text.map(str::to_owned) };
        let patch = "*** Begin Patch\n*** Update File: a b\n@@ f\n same\n-x\n-y\n+z\n é\n@@\n--w\n\
                     *** Delete File: /c\n*** Add File: d\n+new\n*** End Patch\n";
        let cases = [
            (
                "Edit",
                json!({"file_path": "/a", "old_string": "x", "new_string": "y"}),
                vec![edit("/a", texts(&[("x", "y")]))],
            ),
            (
                "edit",
                json!({"filePath": "a", "oldString": "x", "newString": "y"}),
                vec![edit("/p/a", texts(&[("x", "y")]))],
            ),
            (
                "edit",
                json!({"path": "a", "edits": [{"oldText": "x"}, {"oldText": "y", "newText": "z"}]}),
                vec![edit("/p/a", texts(&[("x", ""), ("y", "z")]))],
            ),
            ("write_file", json!({"file_path": "a", "content": "x"}), vec![edit("/p/a", whole(Some("x")))]),
            (
                "apply_patch",
                json!({"command": patch}),
                vec![
                    edit("/p/a b", texts(&[("same\nx\ny\né\n", "same\nz\né\n"), ("-w\n", "")])),
                    edit("/c", whole(None)),
                    edit("/p/d", whole(Some("new\n"))),
                ],
            ),
            ("edit", json!(r#"{"path": "a", "old_str": "x"}"#), vec![edit("/p/a", texts(&[("x", "")]))]),
            ("apply_patch", json!("*** Delete File: a"), vec![edit("/p/a", whole(None))]),
            (
                "patch",
                json!({"mode": "patch", "patch": "*** Delete File: a"}),
                vec![edit("/p/a", whole(None))],
            ),
            ("Edit", json!(7), vec![]),
        ];
        for (tool, arguments, expected) in cases {
            assert_eq!(edits_in(tool, &arguments, Path::new("/p")), expected, "{arguments}");
        }
    }
}
