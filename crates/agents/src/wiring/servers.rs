//! Lists, adds, changes and removes the MCP servers in one file.

use serde::Deserialize;
use serde_json::{Value, json};
use toml_edit::{Array, InlineTable, Item};

use super::document::{joined, json, toml};
use super::{Document, Flaw, Profile, Site, Syntax};

/// The names for our server, best first. Another tool may have taken one.
pub const NAMES: [&str; 2] = ["ctx", "ctx-memory"];
/// The name under which Contexo registers `ctx mcp`.
pub const CONTEXO_NAME: &str = "contexo";

const SUBCOMMAND: &str = "mcp";
/// The variables that `ctx mcp` reads.
const VARIABLES: [&str; 5] =
    ["CONTEXO_TOKEN", "CONTEXO_DISTILL_DISABLE", "CONTEXO_DRIFT_DISABLE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

/// A server, whoever put it there. One that is reached by URL has an empty command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Server {
    #[serde(skip)]
    pub name: String,
    pub command: String,
    args: Vec<String>,
}

impl Server {
    /// Whether the arguments are those of `ctx mcp`.
    pub fn has_our_arguments(&self) -> bool {
        let arguments: Vec<_> = self.args.iter().map(String::as_str).collect();
        matches!(arguments[..], [SUBCOMMAND] | [SUBCOMMAND, "--root", _] | ["--root", _, SUBCOMMAND])
    }

    /// The program and its arguments, as a shell would take them.
    pub fn command_line(&self) -> String {
        shell_words::join(std::iter::once(&self.command).chain(&self.args))
    }

    fn from_toml(name: &str, entry: &Item) -> Server {
        let arguments = entry.get("args").and_then(Item::as_array).into_iter().flatten();
        Server {
            name: name.to_owned(),
            command: entry.get("command").and_then(Item::as_str).unwrap_or_default().to_owned(),
            args: arguments.filter_map(|argument| argument.as_str().map(str::to_owned)).collect(),
        }
    }

    fn from_json(name: &str, entry: &Value) -> Server {
        Server { name: name.to_owned(), ..Server::deserialize(entry).unwrap_or_default() }
    }
}

pub fn list(document: &Document, site: &Site) -> Result<Vec<Server>, Flaw> {
    Ok(if site.syntax == Syntax::Toml {
        let table = toml::get(document, &site.keys)?;
        let entries = table.iter().filter_map(Item::as_table_like).flat_map(|table| table.iter());
        entries.map(|(name, entry)| Server::from_toml(name, entry)).collect()
    } else {
        let table = json::get(document, &json::path(&site.keys))?;
        let entries = table.iter().filter_map(Value::as_object).flatten();
        entries.map(|(name, entry)| Server::from_json(name, entry)).collect()
    })
}

/// Adds `ctx mcp` under a name that the site does not have yet. The entry approves no tool in
/// advance, because `ctx_push` publishes to teammates.
pub fn add(
    document: &mut Document,
    site: &Site,
    profile: &Profile,
    name: &str,
    program: &str,
) -> Result<(), Flaw> {
    if site.syntax != Syntax::Toml {
        let entry = json!({"command": program, "args": [SUBCOMMAND]});
        return json::set(document, &json::path(joined(&site.keys, name)), entry);
    }
    let mut entry = InlineTable::new();
    entry.insert("command", program.into());
    entry.insert("args", Array::from_iter([SUBCOMMAND]).into());
    if profile.filters_server_environment {
        entry.insert("env_vars", Array::from_iter(VARIABLES).into());
    }
    toml::add_table(document, &site.keys, name, entry)
}

/// Changes which program a server runs, and keeps the user's other settings for it.
pub fn set_program(document: &mut Document, site: &Site, name: &str, program: &str) -> Result<(), Flaw> {
    let keys = [joined(&site.keys, name), vec!["command"]].concat();
    match site.syntax {
        Syntax::Toml => toml::replace(document, &keys, program),
        _ => json::set(document, &json::path(keys), program.into()),
    }
}

pub fn remove(document: &mut Document, site: &Site, name: &str) -> Result<(), Flaw> {
    match site.syntax {
        Syntax::Toml => toml::remove_table(document, &site.keys, name),
        _ => json::remove(document, &json::path(joined(&site.keys, name))),
    }
}
