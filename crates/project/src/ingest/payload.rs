//! What an agent sends. These structs are the published schema and the validator's rules, and the
//! comments on their fields are what the agent reads.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Harness, Trigger};
use crate::contract;

/// A session as its agent reports it to ingest_context.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Payload {
    #[serde(rename = "ctxfile_ingest_schema")]
    #[schemars(extend("enum" = ["1", "2"]))]
    _version: String,
    /// harness: claude-code, codex, cursor, gemini-cli, ... or custom:name
    pub(super) source: Source,
    /// As for save_session
    pub(super) session: Report,
}

/// The same fields with no envelope, as save_session takes them.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DirectReport {
    #[serde(flatten)]
    pub(super) session: Report,
    pub(super) harness: Option<Harness>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Source {
    pub harness: Harness,
    #[schemars(length(min = 1, max = 64))]
    pub harness_version: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(extend(
    "if" = {"properties": {"handoff": {"const": true}}, "required": ["handoff"]},
    "then" = {
        "required": ["state", "key_decisions", "open_items", "gotchas", "artifacts", "suggested_first_prompt"],
        "properties": {
            "key_decisions": {"minItems": 1}, "open_items": {"minItems": 1},
            "gotchas": {"minItems": 1}, "artifacts": {"minItems": 1}
        }
    }
))]
pub(super) struct Report {
    /// What was done and why
    #[schemars(length(min = 1, max = 8_000))]
    pub summary: String,
    /// Title to resume the work by
    #[schemars(length(min = 1, max = 200))]
    pub thread: Option<String>,
    /// Each with its reason
    #[schemars(length(max = 50), inner(length(min = 1, max = 500)))]
    pub key_decisions: Option<Vec<String>>,
    #[schemars(length(max = 100), inner(length(min = 1, max = 500)))]
    pub files_touched: Option<Vec<String>>,
    /// Next steps, in order
    #[schemars(length(max = 50), inner(length(min = 1, max = 500)))]
    pub open_items: Option<Vec<String>>,
    pub handoff: Option<bool>,
    /// Done, in progress, not started
    #[schemars(length(min = 1, max = 4_000))]
    pub state: Option<String>,
    /// Traps and dead ends, or "none"
    #[schemars(length(max = 50), inner(length(min = 1, max = 500)))]
    pub gotchas: Option<Vec<String>>,
    /// Files or links that matter
    #[schemars(length(max = 100))]
    pub artifacts: Option<Vec<ReportedArtifact>>,
    #[schemars(length(min = 1, max = 4_000))]
    pub suggested_first_prompt: Option<String>,
    /// Repeat it to revise a report
    #[schemars(length(min = 1, max = 128))]
    pub session_id: Option<String>,
    /// The previous session's id
    #[schemars(length(min = 1, max = 128))]
    pub continues_from: Option<String>,
    #[schemars(with = "Option<String>", length(max = 64), extend("format" = "date-time"))]
    pub started_at: Option<Timestamp>,
    #[schemars(with = "Option<String>", length(max = 64), extend("format" = "date-time"))]
    pub ended_at: Option<Timestamp>,
    #[schemars(with = "Option<String>", extend("enum" = [Trigger::Auto, Trigger::Manual]))]
    pub trigger: Option<Trigger>,
    /// Only if the user asks
    #[schemars(length(min = 1, max = 150_000))]
    pub transcript: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct ReportedArtifact {
    #[schemars(length(min = 1, max = 500))]
    pub r#ref: String,
    #[schemars(length(min = 1, max = 300))]
    pub role: String,
}

/// The JSON Schema of [`Payload`], for validators other than ours.
pub fn published_schema() -> Value {
    let mut schema = contract::schema::<Payload>();
    allow_null(&mut schema);
    // A handoff's fields are required, so there they cannot be null.
    let session = &mut schema["properties"]["session"];
    for name in session["then"]["required"].clone().as_array().into_iter().flatten().filter_map(Value::as_str)
    {
        session["then"]["properties"][name]["type"] = session["properties"][name]["type"][0].clone();
    }
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    schema
}

/// Says outright that an optional field may be null.
fn allow_null(schema: &mut Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        allow_null(property);
        if !required.iter().any(|own| own == name) {
            property["type"] = json!([property["type"], "null"]);
            if let Some(Value::Array(choices)) = property.get_mut("enum") {
                choices.push(Value::Null);
            }
        }
    }
}

#[cfg(test)]
mod tests;
