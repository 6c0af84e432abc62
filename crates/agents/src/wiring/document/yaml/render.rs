//! Writes values in YAML's block style. Scalars are spelled as in JSON, which every version of YAML reads alike.

use serde_json::Value;

pub const USUAL_INDENT: usize = 2;

/// The lines of a mapping or list, with no final newline. Keys must be plain words.
pub fn block(value: &Value, indent: usize, step: usize) -> String {
    let margin = " ".repeat(indent);
    let lines: Vec<_> = match value {
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| match is_nested(value) {
                true => format!("{margin}{key}:\n{}", block(value, indent + step, step)),
                false => format!("{margin}{key}: {value}"),
            })
            .collect(),
        Value::Array(items) => items
            .iter()
            .map(|item| format!("{margin}- {}", block(item, indent + 2, step).trim_start()))
            .collect(),
        scalar => vec![format!("{margin}{scalar}")],
    };
    lines.join("\n")
}

fn is_nested(value: &Value) -> bool {
    value.is_object() || value.as_array().is_some_and(|items| items.iter().any(Value::is_object))
}
