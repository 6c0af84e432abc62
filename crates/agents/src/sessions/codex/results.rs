//! What came of a call: the command that ran, the files that it touched, and its output if it failed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

use crate::jsonl;
use crate::sessions::Recorder;
use crate::transcript::content::{Content, Message};
use crate::transcript::{Entry, command_line};

pub const KINDS: &[&str] = &[
    "CommandExecution",
    "FileChange",
    "McpToolCall",
    "custom_tool_call_output",
    "exec_command_end",
    "function_call_output",
    "patch_apply_end",
];

#[derive(Deserialize)]
struct Line {
    payload: Outcome,
}

/// The fields of all the [`KINDS`], which never give one name two meanings.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Outcome {
    item: Option<Box<Outcome>>,
    started_at_ms: Option<i64>,
    source: Option<String>,
    command: Vec<String>,
    cwd: Option<String>,
    parsed_cmd: Vec<Step>,
    changes: BTreeMap<String, Change>,
    status: Option<String>,
    exit_code: Option<i64>,
    aggregated_output: Option<String>,
    stderr: Option<String>,
    error: Option<Failure>,
    result: Option<Message>,
    /// What the model was told, which is all that legacy rollouts keep of a command.
    output: Option<Content>,
}

#[derive(Deserialize)]
struct Step {
    #[serde(rename = "type")]
    kind: String,
    path: Option<String>,
}

#[derive(Deserialize)]
struct Change {
    move_path: Option<String>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

pub fn record(json: &[u8], out: &mut Recorder) {
    let Some(Line { mut payload }) = out.parse(json) else { return };
    let began = payload.started_at_ms.and_then(|millis| Timestamp::from_millisecond(millis).ok());
    let entries = payload.item.take().map_or(payload, |item| *item).into_entries();
    if !entries.is_empty() {
        out.results(began, entries);
    }
}

impl Outcome {
    pub fn into_entries(self) -> Vec<Entry> {
        // The person ran this with `!`, outside any turn.
        if self.source.as_deref() == Some("user_shell") {
            return Vec::new();
        }
        let mut entries = Vec::new();
        if !self.command.is_empty() {
            entries
                .push(Entry::Ran(command_line(&self.command.iter().map(String::as_str).collect::<Vec<_>>())));
        }
        let cwd = self.cwd.unwrap_or_default();
        let cwd = Url::parse(&cwd).ok().and_then(|url| url.to_file_path().ok()).unwrap_or(PathBuf::from(cwd));
        let read =
            self.parsed_cmd.into_iter().filter(|step| step.kind == "read").filter_map(|step| step.path);
        entries.extend(read.map(|path| Entry::Read(cwd.join(path).to_string_lossy().into_owned())));
        let written = self.changes.into_iter().flat_map(|(path, change)| [Some(path), change.move_path]);
        entries.extend(written.flatten().map(Entry::Wrote));

        let failure = if self.status.as_deref() == Some("failed")
            || self.exit_code.is_some_and(|code| code != 0)
        {
            let reported =
                || self.error.map(|error| error.message).or(self.result.map(|result| result.content.text()));
            self.aggregated_output.or(self.stderr).or_else(reported)
        } else {
            self.output.and_then(|output| failure_in(&output.text()))
        };
        entries.extend(failure.map(Entry::Failed));
        entries
    }
}

/// The output in what a model was told about a call, if that says the call failed.
fn failure_in(told: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Report {
        output: String,
        metadata: Outcome,
    }
    if told.starts_with("{\"output\"") {
        let report: Report = jsonl::parse(told.as_bytes())?;
        return (report.metadata.exit_code? != 0).then_some(report.output);
    }
    if told.starts_with("apply_patch verification failed") {
        return Some(told.to_owned());
    }
    let (heading, output) = told.split_once("\nOutput:\n")?;
    let code = heading
        .lines()
        .take(5)
        .find_map(|line| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: ")));
    (code.is_some_and(|code| code != "0") || heading.starts_with("Script failed")).then(|| output.to_owned())
}
