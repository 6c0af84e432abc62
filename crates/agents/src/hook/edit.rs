//! What an agent's editing tool is about to change, from the tool's arguments.

use std::path::{Path, PathBuf};

use serde_json::Value;

// Every agent's names for these arguments.
const FILE: [&str; 3] = ["file_path", "filePath", "path"];
const OLD_TEXT: [&str; 3] = ["old_string", "oldString", "oldText"];
const PATCH: [&str; 3] = ["command", "patchText", "input"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// Absolute.
    pub file: PathBuf,
    pub replaces: Replaced,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Replaced {
    /// Each passage that goes, as the agent wrote it.
    Texts(Vec<String>),
    /// All of the file. With no new text it is deleted.
    Whole { new_text: Option<String> },
}

/// The edits in a call of `tool`, whose relative paths start at `folder`.
pub(super) fn edits_in(tool: &str, arguments: &Value, folder: &Path) -> Vec<Edit> {
    if tool == "apply_patch" {
        return in_patch(text_at(arguments, &PATCH).unwrap_or_default(), folder);
    }
    let Some(file) = text_at(arguments, &FILE) else { return Vec::new() };
    let replaces = match arguments["content"].as_str() {
        Some(text) => Replaced::Whole { new_text: Some(text.to_owned()) },
        None => {
            let each = arguments["edits"].as_array().into_iter().flatten().chain([arguments]);
            Replaced::Texts(each.filter_map(|edit| text_at(edit, &OLD_TEXT)).map(str::to_owned).collect())
        }
    };
    vec![Edit { file: folder.join(file), replaces }]
}

fn text_at<'a>(arguments: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| arguments[name].as_str())
}

/// Reads the patch format of Codex, which OpenCode has too.
fn in_patch(patch: &str, folder: &Path) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    let mut is_in_run = false;
    for line in patch.lines() {
        let heading = line.strip_prefix("*** ").and_then(|heading| heading.split_once(" File: "));
        if let Some((action, file)) = heading {
            let replaces = match action {
                "Update" => Replaced::Texts(Vec::new()),
                action => Replaced::Whole { new_text: (action == "Add").then(String::new) },
            };
            edits.push(Edit { file: folder.join(file.trim()), replaces });
        }
        match (edits.last_mut().map(|edit| &mut edit.replaces), line.split_at_checked(1)) {
            (Some(Replaced::Texts(texts)), Some(("-", removed))) => match texts.last_mut() {
                Some(run) if is_in_run => run.extend(["\n", removed]),
                _ => texts.push(removed.to_owned()),
            },
            (Some(Replaced::Whole { new_text: Some(text) }), Some(("+", added))) => {
                text.extend([added, "\n"])
            }
            _ => {}
        }
        is_in_run = line.starts_with('-');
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
        let texts = |texts: &[&str]| Replaced::Texts(texts.iter().map(|&text| text.to_owned()).collect());
        let whole = |text: Option<&str>| Replaced::Whole { new_text: text.map(str::to_owned) };
        let patch = "*** Begin Patch\n*** Update File: a b\n@@ f\n same\n-x\n-y\n+z\n é\n--w\n\
                     *** Delete File: /c\n*** Add File: d\n+new\n*** End Patch\n";
        let cases = [
            ("Edit", json!({"file_path": "/a", "old_string": "x"}), vec![edit("/a", texts(&["x"]))]),
            ("edit", json!({"filePath": "a", "oldString": "x"}), vec![edit("/p/a", texts(&["x"]))]),
            (
                "edit",
                json!({"path": "a", "edits": [{"oldText": "x"}, {"oldText": "y"}]}),
                vec![edit("/p/a", texts(&["x", "y"]))],
            ),
            ("write_file", json!({"file_path": "a", "content": "x"}), vec![edit("/p/a", whole(Some("x")))]),
            (
                "apply_patch",
                json!({"command": patch}),
                vec![
                    edit("/p/a b", texts(&["x\ny", "-w"])),
                    edit("/c", whole(None)),
                    edit("/p/d", whole(Some("new\n"))),
                ],
            ),
            ("Edit", json!(7), vec![]),
        ];
        for (tool, arguments, expected) in cases {
            assert_eq!(edits_in(tool, &arguments, Path::new("/p")), expected, "{arguments}");
        }
    }
}
