//! Generates the lists in `docs/mcp.md` from what the server tells a client.

use serde_json::{Value, json};

use super::markdown::{Document, escaped};
use crate::support::{Mcp, Person};

#[test]
fn the_mcp_reference_is_current() {
    let person = Person::with_store("reader");
    let mut mcp = Mcp::start(&person);
    let mut list = |method, key| mcp.request(method, json!({}))["result"][key].as_array().unwrap().clone();

    let mut page = "\n## Tools\n\nRequired parameters are in bold.\n".to_owned();
    page.extend(list("tools/list", "tools").iter().map(tool));
    page += "\n## Prompts\n\n| Prompt | Arguments | Does |\n|---|---|---|\n";
    for prompt in list("prompts/list", "prompts") {
        let arguments = names(items(&prompt["arguments"]).map(|argument| text(&argument["name"])));
        page += &format!("| `{}` | {arguments} | {} |\n", text(&prompt["name"]), description(&prompt));
    }
    page += "\n## Resources\n\n| URI | Holds |\n|---|---|\n";
    for resource in
        [list("resources/list", "resources"), list("resources/templates/list", "resourceTemplates")].concat()
    {
        let uri = resource.get("uri").unwrap_or(&resource["uriTemplate"]);
        page += &format!("| `{}` | {} |\n", text(uri), description(&resource));
    }
    Document::at("docs/mcp.md").assert_ends_with(&page);
}

fn tool(tool: &Value) -> String {
    let hints = &tool["annotations"];
    let effect = match (hints["readOnlyHint"] == true, hints["openWorldHint"] == true) {
        (true, _) => "Only reads.",
        (_, true) => "Publishes to the team.",
        _ => "Writes on this machine.",
    };
    let mut section = format!("\n### {}\n\n{} *{effect}*\n", text(&tool["name"]), description(tool));
    let schema = &tool["inputSchema"];
    for (at, (name, parameter)) in fields(schema).enumerate() {
        if at == 0 {
            section += "\n| Parameter | Type | |\n|---|---|---|\n";
        }
        let bold = if items(&schema["required"]).any(|required| required == name) { "**" } else { "" };
        section += &format!("| {bold}`{name}`{bold} | {} | {} |\n", kind(parameter), description(parameter));
    }
    section
}

fn kind(schema: &Value) -> String {
    match text(&schema["type"]) {
        _ if schema["enum"].is_array() => names(items(&schema["enum"]).map(text)),
        "array" => format!("list of {}", kind(&schema["items"])),
        "object" => format!("object with {}", names(fields(schema).map(|(name, _)| name.as_str()))),
        plain => plain.to_owned(),
    }
}

fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
}

fn description(value: &Value) -> String {
    escaped(value["description"].as_str().unwrap_or_default())
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
