//! One struct gives input from an agent both its JSON Schema and its validator, which reads that schema.
//!
//! Reading is forgiving about form, because models are sloppy, and strict about names, because a misspelt
//! filter would push everything. A validation library would not mend forms, and its errors quote the bad
//! value, which may be a secret.

mod check;

use std::fmt;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// What [`check`] enforces or explains. Nothing else is published.
const KEYWORDS: [&str; 13] = [
    "type",
    "description",
    "enum",
    "items",
    "properties",
    "required",
    "minLength",
    "maxLength",
    "maxItems",
    "pattern",
    "format",
    "if",
    "then",
];
/// Every field and list item of a report can be named within this.
const MOST_FAULTS: usize = 450;

/// The schema of `T`, with no references or unions, because strict clients refuse them.
pub fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    simplify(&mut schema);
    schema
}

fn simplify(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords
        .retain(|key, value| KEYWORDS.contains(&key.as_str()) && (key != "format" || value == "date-time"));
    // An optional field is simply one that is not required.
    if let Some(Value::Array(types)) = keywords.get("type") {
        keywords["type"] = types[0].clone();
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    keywords.get_mut("items").into_iter().for_each(simplify);
    if keywords.get("type").is_some_and(|kind| kind == "object") {
        let properties = keywords.entry("properties").or_insert(json!({}));
        properties.as_object_mut().into_iter().flatten().for_each(|(_, property)| simplify(property));
        keywords.insert("additionalProperties".into(), false.into());
    }
}

/// Reads `given`, or names everything that is wrong with it at once.
pub fn parse<T: JsonSchema + DeserializeOwned>(given: Value) -> Result<T, Faults> {
    let mended = check::mend(given, &schema::<T>()).map_err(Faults)?;
    serde_json::from_value(mended)
        .map_err(|error| Faults(vec![ctx_redact::redact(&error.to_string()).into_owned()]))
}

/// One sentence for each bad field, which starts with its path and never repeats its value.
#[derive(Debug, thiserror::Error)]
pub struct Faults(Vec<String>);

impl fmt::Display for Faults {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<_> = self.0.iter().take(MOST_FAULTS).map(|fault| format!("- {fault}")).collect();
        lines.extend(
            (self.0.len() > MOST_FAULTS).then(|| format!("- and {} more", self.0.len() - MOST_FAULTS)),
        );
        formatter.write_str(&lines.join("\n"))
    }
}
