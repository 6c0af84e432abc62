//! Gives the parser every `ctx` command that the manual shows, including those that no test can run.

use clap::Parser;
use clap::error::ErrorKind;
use pulldown_cmark::Event;

use super::markdown::{Document, typed};
use crate::cli::Cli;

#[test]
fn every_command_in_the_manual_parses() {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for document in Document::all() {
        for (line, is_whole) in lines(&document) {
            for command in commands(&line) {
                let is_right = Cli::try_parse_from(command).err().is_none_or(|error| match error.kind() {
                    ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand => false,
                    ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => true,
                    _ => !is_whole,
                });
                wrong.extend((!is_right).then(|| format!("{}: {line}", document.path.display())));
                count += 1;
            }
        }
    }
    assert!(wrong.is_empty() && count > 200, "of {count} commands, these do not parse: {wrong:#?}");
}

/// The lines of shell, and whether each is whole. A mention in a sentence may lack arguments or have placeholders.
fn lines(document: &Document) -> Vec<(String, bool)> {
    let mut lines = Vec::from_iter(document.events().filter_map(|event| match event {
        Event::Code(code) if code.starts_with("ctx ") && !code.contains(['…', '[', '<']) => {
            Some((code.into_string(), false))
        }
        _ => None,
    }));
    for block in document.blocks() {
        let text = block.text.replace("\\\n", "");
        let shell = text.lines().filter_map(|line| match block.info.as_str() {
            "console" => typed(line).map(|(_, command)| command),
            "sh" | "yaml" => Some(line),
            _ => None,
        });
        lines.extend(shell.filter(|line| line.contains("ctx ")).map(|line| (line.to_owned(), true)));
    }
    lines
}

fn commands(line: &str) -> Vec<Vec<String>> {
    let words = shell_words::split(line).unwrap_or_else(|error| panic!("{line}: {error}"));
    let is_operator = |word: &String| ["&&", "||", "|", "run:"].contains(&&**word) || word.contains('>');
    let from_ctx = |words: &[String]| {
        // `sudo -u ctx` and `docker exec ctx` come before the program.
        let after_a_wrapper = words.windows(2).position(|pair| pair == ["ctx", "ctx"]).map(|at| at + 1);
        let command = &words[after_a_wrapper.unwrap_or(0)..];
        (command.first()? == "ctx").then(|| command.to_vec())
    };
    words.split(is_operator).filter_map(from_ctx).collect()
}
