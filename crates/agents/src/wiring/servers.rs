//! Lists, adds, changes and removes the MCP servers in one file.

use serde::Deserialize;
use serde_json::Value;
use toml_edit::{Array, InlineTable, Item};

use super::document::{self, Step, joined, path, toml};
use super::{Document, Flaw, Profile, Site, Syntax};

/// The names for our server, best first. Another tool may have taken one.
pub const NAMES: [&str; 2] = ["ctx", "ctx-memory"];
/// The name under which Contexo registers `ctx mcp`.
pub const CONTEXO_NAME: &str = "contexo";

const SUBCOMMAND: &str = "mcp";

/// A server, whoever put it there. One that is reached by URL has an empty command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Server {
    #[serde(skip)]
    pub name: String,
    pub command: String,
    args: Vec<String>,
    enabled: Option<bool>,
}

impl Server {
    pub fn is_switched_off(&self) -> bool {
        self.enabled == Some(false)
    }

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
            enabled: entry.get("enabled").and_then(Item::as_bool),
        }
    }

    fn from_json(name: &str, entry: &Value) -> Server {
        // OpenCode keeps the program and its arguments in one list.
        let words = Vec::<String>::deserialize(&entry["command"]).unwrap_or_default();
        let server = match words.split_first() {
            Some((command, args)) => {
                Server { command: command.clone(), args: args.to_vec(), ..Server::default() }
            }
            None => Server::deserialize(entry).unwrap_or_default(),
        };
        Server { name: name.to_owned(), enabled: entry["enabled"].as_bool(), ..server }
    }
}

pub fn list(document: &Document, site: &Site) -> Result<Vec<Server>, Flaw> {
    Ok(if site.syntax == Syntax::Toml {
        let table = toml::get(document, &site.keys)?;
        let entries = table.iter().filter_map(Item::as_table_like).flat_map(|table| table.iter());
        entries.map(|(name, entry)| Server::from_toml(name, entry)).collect()
    } else {
        let table = document::get(document, &path(&site.keys))?;
        let entries = table.iter().filter_map(Value::as_object).flatten();
        entries.map(|(name, entry)| Server::from_json(name, entry)).collect()
    })
}

/// Adds `ctx mcp` under a name that the site does not have yet.
pub fn add(
    document: &mut Document,
    site: &Site,
    profile: &Profile,
    name: &str,
    program: &str,
) -> Result<(), Flaw> {
    let entry = (profile.servers.entry)(program);
    if site.syntax != Syntax::Toml {
        return document::set(document, &path(joined(&site.keys, name)), entry);
    }
    let in_toml = |value: &Value| match value.as_array() {
        Some(words) => Array::from_iter(words.iter().filter_map(Value::as_str)).into(),
        None => toml_edit::Value::from(value.as_str().unwrap_or_default()),
    };
    let settings = entry.as_object().into_iter().flatten().map(|(key, value)| (key, in_toml(value)));
    toml::add_table(document, &site.keys, name, InlineTable::from_iter(settings))
}

/// Changes which program a server runs, and keeps the user's other settings for it.
pub fn set_program(document: &mut Document, site: &Site, name: &str, program: &str) -> Result<(), Flaw> {
    let keys = [joined(&site.keys, name), vec!["command"]].concat();
    if site.syntax == Syntax::Toml {
        return toml::replace(document, &keys, program);
    }
    let mut place = path(keys);
    if document::get(document, &place)?.is_some_and(|command| command.is_array()) {
        place.push(Step::Index(0));
    }
    document::set(document, &place, program.into())
}

pub fn remove(document: &mut Document, site: &Site, name: &str) -> Result<(), Flaw> {
    match site.syntax {
        Syntax::Toml => toml::remove_table(document, &site.keys, name),
        _ => document::remove(document, &path(joined(&site.keys, name))),
    }
}
