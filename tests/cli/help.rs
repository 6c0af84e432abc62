//! The help of every command.

use crate::support::{Person, assert_has, read, write};

#[test]
fn each_command_describes_itself_as_its_parent_does() {
    let person = Person::new("dev");
    let (mut waiting, mut seen) = (vec![(Vec::new(), String::new())], 0);
    while let Some((words, listed)) = waiting.pop() {
        let arguments: Vec<_> = words.iter().map(String::as_str).chain(["-h"]).collect();
        let help = person.ctx(&arguments).ok();
        assert!(help.replace('\n', " ").starts_with(&listed), "{words:?} is listed as {listed:?}:\n{help}");
        let commands =
            help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
        let named = commands.filter_map(|line| line.strip_prefix("  ")?.split_once("  "));
        for (name, about) in named.filter(|(name, _)| !["", "help"].contains(name)) {
            waiting.push(([&words[..], &[name.to_owned()]].concat(), about.trim().to_owned()));
        }
        seen += 1;
    }
    assert!(seen > 80, "{seen}");
}

#[test]
fn man_pages_and_completions_reach_the_flags_of_nested_commands() {
    let person = Person::new("dev");
    person.ctx(&["man", "share/man1"]).ok();
    let page = |name: &str| read(&person.project.join(format!("share/man1/{name}.1")));
    assert_has(&page("ctx"), r"ctx\-admin(1)");
    assert_has(&page("ctx-admin-token"), r"\-\-email");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(&person.ctx(&["completions", shell]).ok(), "email");
    }
    write(&person.project.join("taken"), "");
    assert_has(&person.ctx(&["man", "taken"]).failed(), "cannot write man pages in taken");
}
