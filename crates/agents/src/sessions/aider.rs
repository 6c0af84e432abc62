//! Aider: `.aider.chat.history.md` in the project, to which each launch appends a session.
//!
//! The file is Markdown. The person's lines start with `#### ` and Aider's own with `> `, and both end in
//! two spaces. The rest is the model's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::lookup::record_in;
use super::text::{each_line, push_line, starts_with_any, without_blocks};
use super::{Parser, Recorder, Result, Search, Session, Source};
use crate::transcript::Opener;

pub const PARSER: Parser = Parser { find, parse };

pub const HISTORY: &str = ".aider.chat.history.md";
const LAUNCH: &str = "# aider chat started at ";
const LINE_END: &str = "  ";
/// Follows each reply.
const USAGE: &str = "> Tokens: ";
const THINKING: (&str, &str) = (
    "<thinking-content-7bbeb8e1441453ad999a0bbba8a46d4b>",
    "</thinking-content-7bbeb8e1441453ad999a0bbba8a46d4b>",
);
/// How the prompts start that `/lint` and `/help` write.
const GENERATED: &[&str] = &["# Fix any errors below", "# Question: "];
const FAILURES: &[&str] = &["The LLM did not conform to the edit format.", "litellm."];
const LONGEST_SETTING: usize = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Config {
    chat_history_file: PathBuf,
}

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let chosen_in = |folder: &Path| {
        let yaml = record_in(&folder.join(".aider.conf.yml"))?;
        // The file may have come with a clone, and the parser's time grows with the square of its nesting.
        let (text, _) = ctx_pages::text::decode(&yaml);
        let is_setting =
            |line: &&str| line.trim_start_matches([' ', '"', '\'']).starts_with("chat-history-file");
        let line = text.lines().rfind(is_setting).filter(|line| line.len() <= LONGEST_SETTING)?;
        Some(yaml_serde::from_str::<Config>(line).ok()?.chat_history_file)
    };
    let for_all = [
        Some(HISTORY.into()),
        search.variable("AIDER_CHAT_HISTORY_FILE").map(PathBuf::from),
        chosen_in(&search.home),
    ];
    let mut seen = BTreeSet::new();
    for root in search.project.roots() {
        for name in for_all.iter().flatten().cloned().chain(chosen_in(root)) {
            // The file says nothing of its project, so one that lies elsewhere could be any project's.
            if let Ok(file) = dunce::canonicalize(root.join(name))
                && search.project.contains(&file)
                && seen.insert(file.clone())
            {
                found.extend(Source::file(file).map(|source| source.in_folder(root)));
            }
        }
    }
    Ok(())
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let mut history = History { cwd: source.cwd.clone().unwrap_or_default(), ..History::default() };
    let result = each_line(&source.path, |line| history.add(line, out));
    history.end_block(out);
    Ok(result?)
}

#[derive(Default)]
struct History {
    cwd: PathBuf,
    launch: String,
    block: Block,
    /// The lines of a prompt, a reply or a failure so far.
    text: String,
    last_reply: String,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Block {
    #[default]
    Output,
    /// A message of several lines has the prefix only on its first, and the two spaces only on its last.
    LongOutput,
    Failure,
    Prompt,
    Reply,
}

impl History {
    fn add(&mut self, line: &str, out: &mut Recorder) {
        if let Some((launch, time)) =
            line.strip_prefix(LAUNCH).and_then(|id| Some((id, id.parse::<DateTime>().ok()?)))
        {
            self.end_block(out);
            // What comes before the first prompt is dropped, and with it the keys on the command line.
            if self.launch != launch {
                let started = TimeZone::system().to_timestamp(time).ok();
                out.start(Session { started, ..Session::new(launch, &self.cwd) });
                launch.clone_into(&mut self.launch);
            }
        } else if self.block == Block::LongOutput {
            self.block = if line.ends_with(LINE_END) { Block::Output } else { Block::LongOutput };
        } else if let Some(typed) = marked(line, "####") {
            if self.block != Block::Prompt {
                self.end_block(out);
                self.block = Block::Prompt;
            }
            push_line(&mut self.text, typed);
        } else if self.block == Block::Reply && !line.starts_with(USAGE) {
            push_line(&mut self.text, line);
        } else if line.starts_with('>') {
            if self.block == Block::Reply {
                // The usage line shows where the reply ends, so even lines that look like Aider's are the model's.
                let reply = std::mem::take(&mut self.text);
                self.reply(&reply, out);
            }
            self.output(line, out);
        } else {
            self.end_block(out);
            self.block = Block::Reply;
            push_line(&mut self.text, line);
        }
    }

    fn output(&mut self, line: &str, out: &mut Recorder) {
        let message = line.trim_start_matches('>').trim();
        if self.block != Block::Failure {
            self.end_block(out);
            note(message, out);
        }
        if self.block == Block::Failure || starts_with_any(message, FAILURES) {
            self.block = Block::Failure;
            push_line(&mut self.text, message);
        } else if !line.ends_with(LINE_END) {
            self.block = Block::LongOutput;
        }
    }

    fn end_block(&mut self, out: &mut Recorder) {
        let text = std::mem::take(&mut self.text);
        match std::mem::take(&mut self.block) {
            Block::Prompt => self.prompt(text.trim(), out),
            Block::Failure => out.failed(&text),
            // With no usage line after it, only the marks tell Aider's lines from the model's.
            Block::Reply => {
                let (output, reply): (Vec<_>, Vec<_>) =
                    text.lines().partition(|line| marked(line, ">").is_some());
                self.reply(&reply.join("\n"), out);
                output
                    .into_iter()
                    .filter_map(|line| marked(line, ">"))
                    .for_each(|message| note(message, out));
            }
            Block::Output | Block::LongOutput => {}
        }
    }

    fn prompt(&mut self, text: &str, out: &mut Recorder) {
        // In architect mode one model's reply is logged as the prompt for another.
        let is_handed_on = self.last_reply.contains(char::is_whitespace)
            && self.last_reply.split_whitespace().eq(text.split_whitespace());
        let is_confirmation = !text.contains('\n') && text.contains("? (Y)es/(N)o");
        if text.starts_with(['/', '!']) {
            out.open(Opener::Command(text.to_owned()), None);
        } else if !is_handed_on && !is_confirmation && text != "<blank>" && !starts_with_any(text, GENERATED)
        {
            out.prompt(text, None);
        }
    }

    fn reply(&mut self, text: &str, out: &mut Recorder) {
        if !text.trim().is_empty() {
            self.last_reply = without_blocks(text, THINKING.0, THINKING.1).trim().to_owned();
            out.reply(&self.last_reply);
        }
    }
}

/// The text of a line that has this prefix and ends in two spaces.
fn marked<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(prefix)?.strip_suffix(LINE_END)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

fn note(message: &str, out: &mut Recorder) {
    if let Some(path) = message.strip_prefix("Applied edit to ") {
        out.wrote(path);
    } else if let Some(command) = message.strip_prefix("Running ") {
        out.ran(command);
    }
}
