//! One struct gives a tool both its schema and its parser.

use anyhow::{Result, anyhow};
use ctx_project::contract;
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::quote::defuse;

/// The shape of the arguments, in the keywords that every client takes. The tool list is in every request
/// to the model, so limits are left to the validator's reply, and only a tool's own fields are described.
pub fn schema<T: JsonSchema>() -> JsonObject {
    let mut schema = contract::schema::<T>();
    abridge(&mut schema, 0);
    serde_json::from_value(schema).expect("a tool's arguments are an object")
}

fn abridge(schema: &mut Value, depth: usize) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let is_described = depth == 1 && !keywords.contains_key("pattern");
    keywords.retain(|key, _| match key.as_str() {
        "description" => is_described,
        key => matches!(key, "type" | "enum" | "items" | "properties" | "required"),
    });
    keywords.get_mut("items").into_iter().for_each(|items| abridge(items, depth + 1));
    for (_, property) in keywords.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        abridge(property, depth + 1);
    }
}

/// Reads the arguments, or names everything that is wrong with them at once.
pub fn parse<T: JsonSchema + DeserializeOwned>(given: JsonObject) -> Result<T> {
    contract::parse(given.into()).map_err(|faults| {
        anyhow!("nothing was done. Mend the arguments and call again:\n{}", defuse(&faults.to_string()))
    })
}
