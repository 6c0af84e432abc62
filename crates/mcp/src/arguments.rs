//! One struct gives a tool both its schema and its parser.
//!
//! Schemas are flat, because strict clients refuse unions and references. Parsing is forgiving about
//! form, because models are sloppy, and strict about names, because a misspelt filter would push everything.

use anyhow::{Result, bail};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::quote::inline;

pub fn schema<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let root = settings.into_generator().into_root_schema_for::<T>().to_value();
    let mut properties = root["properties"].as_object().cloned().unwrap_or_default();
    for property in properties.values_mut().filter_map(Value::as_object_mut) {
        property.retain(|key, _| matches!(key.as_str(), "type" | "description" | "enum" | "items"));
        // An optional field is simply one that is not required.
        if let Some(Value::Array(types)) = property.get("type") {
            property["type"] = types[0].clone();
        }
        if let Some(Value::Array(choices)) = property.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
    }
    let mut schema =
        JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    schema.extend(root.get("required").map(|required| ("required".to_owned(), required.clone())));
    schema
}

/// Reads the arguments, or names everything that is wrong with them at once.
pub fn parse<T: JsonSchema + DeserializeOwned>(given: JsonObject) -> Result<T> {
    let schema = Value::from(schema::<T>());
    let mut faults = Vec::new();
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    faults.extend(
        required
            .filter(|name| given.get(*name).is_none_or(Value::is_null))
            .map(|name| format!("{name} is required")),
    );
    let mut mended = JsonObject::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(property) = schema["properties"].get(&name) else {
            let known: Vec<_> = schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, _)| name.as_str())
                .collect();
            faults.push(format!("{:?} is not a parameter (there are: {})", inline(&name), known.join(", ")));
            continue;
        };
        let is_blank_choice = value == ""
            && property["type"] != "array"
            && (property["type"] != "string" || property["enum"].is_array());
        match coerce(value, property) {
            Some(value) => drop(mended.insert(name, value)),
            None if is_blank_choice => {}
            None => faults.push(format!("{name} must be {}", expectation(property))),
        }
    }
    if !faults.is_empty() {
        faults.truncate(20);
        bail!("{}. Mend the arguments and call again", faults.join("; "));
    }
    Ok(serde_json::from_value(mended.into())?)
}

fn coerce(value: Value, property: &Value) -> Option<Value> {
    if let Some(choices) = property["enum"].as_array() {
        let wanted = value.as_str()?.trim().to_lowercase();
        return choices.iter().find(|choice| **choice == *wanted).cloned();
    }
    match (property["type"].as_str()?, value) {
        ("string", value @ Value::String(_)) | ("boolean", value @ Value::Bool(_)) => Some(value),
        ("string", Value::Number(number)) => Some(number.to_string().into()),
        ("integer", Value::Number(number)) => number
            .as_f64()
            .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            .map(|number| (number as u32).into()),
        ("array", Value::Array(items)) => {
            items.into_iter().map(|item| coerce(item, &property["items"])).collect()
        }
        ("array", Value::String(text)) => match serde_json::from_str(&text) {
            Ok(list @ Value::Array(_)) => coerce(list, property),
            _ => Some(text.split(',').map(str::trim).collect()),
        },
        ("boolean" | "integer", Value::String(text)) => coerce(
            serde_json::from_str(&text.to_lowercase()).ok().filter(|value: &Value| !value.is_string())?,
            property,
        ),
        _ => None,
    }
}

fn expectation(property: &Value) -> String {
    match (property["enum"].as_array(), property["type"].as_str()) {
        (Some(choices), _) => {
            format!("one of {}", choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "))
        }
        (_, Some("array")) => "a list of strings".to_owned(),
        (_, Some("boolean")) => "true or false".to_owned(),
        (_, Some("integer")) => "a whole number, 0 or more".to_owned(),
        _ => "a string".to_owned(),
    }
}
