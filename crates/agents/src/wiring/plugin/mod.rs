//! The script that stands in for hooks where an agent only takes plugins.
//!
//! Its first line holds a checksum of the rest. That tells a script which ctx may replace, whichever
//! release wrote it, from one that the user has edited.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Document, Flaw};

const HEADER: &str = "// Written by ctx, which updates and removes this file unless you edit it. Checksum: ";
const COMMAND: &str = "const COMMAND = ";
/// What all the scripts share.
const PRELUDE: &str = include_str!("report.js");

/// A script that ctx wrote.
pub struct Plugin {
    /// What it runs, spelled as for a shell.
    pub command: String,
    pub is_edited: bool,
    /// ctx would write another script now.
    pub is_outdated: bool,
}

impl Plugin {
    pub fn read(document: &Document, script: &str) -> Result<Option<Plugin>, Flaw> {
        // Git may have changed the line endings of a committed script.
        let text = document.whole().replace("\r\n", "\n");
        if text.trim().is_empty() {
            return Ok(None);
        }
        let read = || {
            let (stated, body) = text.split_once(HEADER)?.1.split_once('\n')?;
            let list = body.split_once(COMMAND)?.1.split_once("];\n")?.0;
            // YAML also takes the list as a formatter may have left it, with other quotes and a last comma.
            let words: Vec<String> = yaml_serde::from_str(&format!("{list}]")).ok()?;
            let is_edited = !text.starts_with(HEADER) || stated != checksum(body);
            let is_outdated = !is_edited && !body.ends_with(&code(script));
            Some(Plugin { command: shell_words::join(words), is_edited, is_outdated })
        };
        read()
            .map(Some)
            .ok_or_else(|| Flaw::at("", 0, "this is not the script that ctx writes; move it away"))
    }
}

/// Makes `document` the script that runs `command`, unless it is that already.
pub fn write(document: &mut Document, script: &str, command: &str, timeout: u32) {
    let words = Value::from(shell_words::split(command).unwrap_or_default());
    let body = format!("{COMMAND}{words};\nconst TIMEOUT_MS = {timeout};\n\n{}", code(script));
    let text = format!("{HEADER}{}\n{body}", checksum(&body));
    if document.whole().replace("\r\n", "\n") != text {
        document.replace_whole(text);
    }
}

fn code(script: &str) -> String {
    format!("{PRELUDE}\n{script}").replace("\r\n", "\n")
}

fn checksum(body: &str) -> String {
    hex::encode(&Sha256::digest(body)[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_its_own_script_from_an_edited_one() {
        let command = shell_words::join(["/it's \"é\"/$(x)/a];b/ctx", "capture", "turn"]);
        let mut document = Document::of("");
        write(&mut document, "export default 1;\n", &command, 5);
        let text = document.text().unwrap();
        let cases = [
            (text.clone(), false),
            (format!("\u{feff}{}", text.replace('\n', "\r\n")), false),
            (format!("{text}// mine\n"), true),
            (format!("// mine\n{text}"), true),
            (text.replace(",\"turn\"]", ",\n  'turn',\n]"), true),
        ];
        for (text, is_edited) in cases {
            let plugin = Plugin::read(&Document::of(&text), "").unwrap().unwrap();
            assert_eq!((plugin.command.as_str(), plugin.is_edited), (command.as_str(), is_edited), "{text}");
        }
        let is_outdated = |script| Plugin::read(&document, script).unwrap().unwrap().is_outdated;
        assert_eq!(["export default 1;\n", "export default 2;\n"].map(is_outdated), [false, true]);
        assert!(Plugin::read(&Document::of("export default 1;\n"), "").is_err());
    }
}
