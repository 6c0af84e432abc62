//! Generates the commands in `docs/cli.md` from the parser's definition.

use clap::{Arg, Command, CommandFactory};

use super::markdown::{Document, escaped};
use crate::cli::Cli;

#[test]
fn the_command_reference_is_current() {
    let mut ctx = Cli::command();
    ctx.build();
    let mut page = "\n## Commands\n\n| Command | Does |\n|---|---|\n".to_owned();
    for command in subcommands(&ctx) {
        page += &format!("| [`{0}`](#ctx-{0}) | {1} |\n", command.get_name(), about(command));
    }
    page.extend(subcommands(&ctx).map(|command| section("ctx", command)));
    Document::at("docs/cli.md").assert_ends_with(&page);
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
}

fn about(command: &Command) -> String {
    escaped(&command.get_about().expect("every command has a line of help").to_string())
}

fn section(parent: &str, command: &Command) -> String {
    let name = format!("{parent} {}", command.get_name());
    let level = "#".repeat(name.split(' ').count());
    let mut text = format!("\n{level} {name}\n\n{}.\n", about(command));
    let is_own = |it: &&Arg| !it.is_hide_set() && !["help", "root"].contains(&it.get_id().as_str());
    let mut arguments = Vec::from_iter(command.get_arguments().filter(is_own));
    arguments.sort_by_key(|argument| !argument.is_positional());
    if !arguments.is_empty() {
        text += "\n";
    }
    text.extend(arguments.into_iter().map(|argument| item(&name, argument)));
    text.extend(subcommands(command).map(|subcommand| section(&name, subcommand)));
    text
}

fn item(command: &str, argument: &Arg) -> String {
    let help = argument.get_help().unwrap_or_else(|| panic!("{argument} of {command} has no help"));
    let mut notes = vec![help.to_string()];
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices = Vec::from_iter(choices.iter().map(|choice| choice.get_name())).join(", ");
        notes.extend((!choices.is_empty()).then(|| format!("[one of: {choices}]")));
        let defaults = argument.get_default_values().iter().filter(|value| !value.is_empty());
        notes.extend(defaults.map(|value| format!("[default: {}]", value.display())));
    }
    notes.extend((argument.is_required_set() && !argument.is_positional()).then(|| "[required]".to_owned()));
    notes.extend(argument.get_env().map(|variable| format!("[variable: `{}`]", variable.display())));
    let short = argument.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let dashes = if argument.is_last_set() { "-- " } else { "" };
    format!("- `{short}{dashes}{argument}`: {}\n", escaped(&notes.join(" ")))
}
