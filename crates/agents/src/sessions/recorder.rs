//! Builds turns out of the steps that a parser reports.

use std::path::Path;

use jiff::Timestamp;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::bookmark::{Bookmark, Progress};
use super::search::normalized;
use super::{Error, Outcome, ProjectFolders, Session, Turn};
use crate::jsonl;
use crate::transcript::{Arguments, Entry, Opener, redact_and_cut, strip_injected};

// What one turn may hold, in bytes and in items.
const LONGEST_TEXT: usize = 32 * 1024;
const LONGEST_REPLY: usize = 4 * LONGEST_TEXT;
const LONGEST_LINE: usize = 1024;
const LONGEST_NAME: usize = 200;
const MOST_CALLS: usize = 1000;
const MOST_ITEMS: usize = 200;
const FAILURE_LINES: usize = 5;

/// What a recorder hands on. A session's events are never mixed with another's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// A session of this project starts.
    Start(Session),
    /// The turn at this position, counted from 0. It replaces any that was there.
    Turn(usize, Box<Turn>),
    /// The session ends with this many turns: any beyond them were undone.
    End(Session, usize),
}

/// Call [`Self::start`] for each session, then the other methods in the order that things happened.
///
/// Steps outside a session of this project, or before its first prompt, are dropped.
pub struct Recorder<'a> {
    project: &'a ProjectFolders,
    sink: &'a mut dyn FnMut(Event),
    pub(super) session: Option<Session>,
    pub(super) progress: Progress,
    /// How many turns come before `open`.
    pub(super) closed: usize,
    pub(super) open: Option<Turn>,
    /// The turn before `open`, to which a slow command may yet report.
    previous: Option<Turn>,
    /// A `/command` or `!command`, which opens a turn once the model answers it.
    command: Option<Turn>,
    time: Option<Timestamp>,
    branch: Option<String>,
    pub(super) not_understood: usize,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        project: &'a ProjectFolders,
        sink: &'a mut dyn FnMut(Event),
        bookmark: Option<Bookmark>,
    ) -> Recorder<'a> {
        Recorder {
            project,
            sink,
            session: None,
            progress: Progress::from(bookmark),
            previous: None,
            closed: 0,
            open: None,
            command: None,
            time: None,
            branch: None,
            not_understood: 0,
        }
    }

    pub fn project(&self) -> &'a ProjectFolders {
        self.project
    }

    /// Ends the session so far and starts the next. False if it is another project's, and not worth reading on.
    pub fn start(&mut self, mut session: Session) -> bool {
        self.end();
        if session.id.is_empty() || !self.project.contains(&session.cwd) {
            return false;
        }
        session.clean();
        (self.sink)(Event::Start(session.clone()));
        self.session = Some(session);
        true
    }

    pub fn set_title(&mut self, title: &str) {
        if let Some(session) = &mut self.session {
            session.title = name(title);
        }
    }

    /// Sets the time of the steps that follow. Give none rather than the session's: pauses go by it.
    pub fn at(&mut self, time: Option<Timestamp>) {
        self.time = time;
    }

    /// Sets the git branch of the turns that follow.
    pub fn on_branch(&mut self, branch: &str) {
        if self.branch.as_deref() != Some(branch) {
            self.branch = name(branch);
        }
    }

    /// A message in the user's role. It opens a turn unless it is machine text. `id` is as in [`Turn::id`].
    pub fn prompt(&mut self, message: &str, id: Option<&str>) {
        if let Some(opener) = Opener::of(message) {
            self.open(opener, id);
        }
    }

    pub fn open(&mut self, opener: Opener, id: Option<&str>) {
        let turn = Turn {
            id: id.and_then(name),
            prompt: redact_and_cut(opener.words(), LONGEST_TEXT),
            started: self.time,
            ended: self.time,
            branch: self.branch.clone(),
            ..Turn::default()
        };
        self.command = None;
        match opener {
            Opener::Prompt(_) => self.replace_open(Some(turn)),
            Opener::Command(_) => self.command = Some(turn),
            // What the agent says about a notice belongs to the turn that set the task going.
            Opener::Notice => {}
        }
    }

    pub fn reply(&mut self, text: &str) {
        let text = redact_and_cut(strip_injected(text).trim(), LONGEST_TEXT);
        if !text.is_empty()
            && let Some(Turn { reply_parts: parts, .. }) = self.answered_turn()
        {
            parts.push(text);
            // The first part says what is planned and the last ones what came of it.
            while parts.len() > MOST_ITEMS || parts.iter().map(String::len).sum::<usize>() > LONGEST_REPLY {
                parts.remove(1);
            }
        }
    }

    /// A tool call, with the files and command that its arguments name if the tool is a known one.
    pub fn call(&mut self, tool: &str, arguments: Arguments) {
        self.entries(arguments.into_entries(tool));
    }

    /// A tool call, with nothing taken from its arguments.
    pub fn tool(&mut self, tool: &str) {
        if let Some(turn) = self.answered_turn().filter(|turn| turn.tools.len() < MOST_CALLS) {
            turn.tools.extend(name(tool));
        }
    }

    pub fn read(&mut self, path: &str) {
        self.note(self.absolute(path), |turn| &mut turn.files_read);
    }

    pub fn wrote(&mut self, path: &str) {
        self.note(self.absolute(path), |turn| &mut turn.files_written);
    }

    pub fn ran(&mut self, command: &str) {
        self.note(redact_and_cut(command.trim(), LONGEST_LINE), |turn| &mut turn.commands);
    }

    /// The whole output of a call that failed.
    pub fn failed(&mut self, output: &str) {
        let start = redact_and_cut(strip_injected(output).trim(), LONGEST_LINE);
        let lines: Vec<_> =
            start.lines().filter(|line| !line.trim().is_empty()).take(FAILURE_LINES).collect();
        self.note(lines.join("\n"), |turn| &mut turn.failures);
    }

    pub fn entries(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            match entry {
                Entry::Opener(opener) => self.open(opener, None),
                Entry::Reply(text) => self.reply(&text),
                Entry::Tool(tool) => self.tool(&tool),
                Entry::Read(path) => self.read(&path),
                Entry::Wrote(path) => self.wrote(&path),
                Entry::Ran(command) => self.ran(&command),
                Entry::Failed(output) => self.failed(&output),
                Entry::Interrupted => {}
            }
        }
    }

    /// Records what came of a call that began at `began`, which can be before the latest prompt.
    pub(super) fn results(&mut self, began: Option<Timestamp>, entries: Vec<Entry>) {
        let precedes = |turn: &Turn| began.is_some() && began < turn.started;
        if !self.open.as_ref().is_some_and(precedes) {
            return self.entries(entries);
        }
        let Some(previous) = self.previous.take_if(|previous| !precedes(previous)) else {
            return self.needs_earlier_turns();
        };
        let open = self.open.replace(previous);
        self.entries(entries);
        self.closed -= 1;
        self.replace_open(open);
    }

    /// How many turns the session has so far, the open one included.
    pub fn turns(&self) -> usize {
        self.closed + usize::from(self.open.is_some())
    }

    /// Undoes all but the first `kept` turns.
    pub fn rewind(&mut self, kept: usize) {
        if kept < self.turns() {
            (self.closed, self.open, self.previous, self.command) = (kept, None, None, None);
            self.progress.latest = None;
        }
    }

    /// Counts a record of an unknown kind or shape. Kinds that are known to be of no use are not counted.
    pub fn not_understood(&mut self) {
        self.not_understood += 1;
    }

    /// The record in `json`. One that cannot be parsed is counted.
    pub fn parse<T: DeserializeOwned>(&mut self, json: &[u8]) -> Option<T> {
        let record = jsonl::parse(json);
        self.not_understood += usize::from(record.is_none());
        record.or_else(|| jsonl::parse(after_tear(json)?))
    }

    pub(super) fn finish(mut self, damage: Option<Error>) -> Outcome {
        self.end();
        Outcome { not_understood: self.not_understood, damage, bookmark: self.progress.latest }
    }

    fn end(&mut self) {
        self.replace_open(None);
        if let Some(session) = self.session.take() {
            (self.sink)(Event::End(session, self.closed));
        }
        (self.closed, self.previous, self.command, self.time, self.branch) = (0, None, None, None, None);
    }

    fn replace_open(&mut self, next: Option<Turn>) {
        if let Some(turn) = std::mem::replace(&mut self.open, next).filter(|_| self.session.is_some()) {
            (self.sink)(Event::Turn(self.closed, Box::new(turn.clone())));
            self.previous = Some(turn);
            self.closed += 1;
        }
    }

    fn answered_turn(&mut self) -> Option<&mut Turn> {
        if let Some(command) = self.command.take() {
            self.replace_open(Some(command));
        }
        self.current_turn()
    }

    fn current_turn(&mut self) -> Option<&mut Turn> {
        let turn = self.open.as_mut()?;
        turn.ended = turn.ended.max(self.time);
        Some(turn)
    }

    fn note(&mut self, item: String, list: fn(&mut Turn) -> &mut Vec<String>) {
        if let Some(list) = self.current_turn().map(list)
            && !item.is_empty()
            && list.len() < MOST_ITEMS
            && !list.contains(&item)
        {
            list.push(item);
        }
    }

    fn absolute(&self, path: &str) -> String {
        let Some(session) = self.session.as_ref().filter(|_| !path.is_empty()) else { return String::new() };
        redact_and_cut(&normalized(&session.cwd.join(Path::new(path))).to_string_lossy(), LONGEST_LINE)
    }
}

impl Session {
    /// Redacts and bounds what an agent, or a file that anyone may have edited, says of a session.
    pub fn clean(&mut self) {
        self.id = redact_and_cut(&self.id, LONGEST_NAME);
        for text in [&mut self.title, &mut self.forked_from] {
            *text = text.as_deref().and_then(name);
        }
    }
}

impl Turn {
    /// Redacts and bounds a turn that no recorder made. One that a recorder made stays as it is.
    pub fn clean(&mut self) {
        let clean = |text: &mut String, limit: usize| *text = redact_and_cut(&strip_injected(text), limit);
        clean(&mut self.prompt, LONGEST_TEXT);
        self.id.iter_mut().chain(&mut self.branch).for_each(|text| clean(text, LONGEST_NAME));
        let lines = [&mut self.files_read, &mut self.files_written, &mut self.commands, &mut self.failures];
        let lists =
            [(&mut self.reply_parts, MOST_ITEMS, LONGEST_TEXT), (&mut self.tools, MOST_CALLS, LONGEST_NAME)];
        for (list, most, limit) in lines.map(|list| (list, MOST_ITEMS, LONGEST_LINE)).into_iter().chain(lists)
        {
            list.truncate(most);
            list.iter_mut().for_each(|text| clean(text, limit));
        }
    }
}

fn name(text: &str) -> Option<String> {
    Some(redact_and_cut(text.trim(), LONGEST_NAME)).filter(|name| !name.is_empty())
}

/// The record that an agent appended to half a line after a crash. The syntax breaks just past its opening.
fn after_tear(line: &[u8]) -> Option<&[u8]> {
    let error = serde_json::from_slice::<IgnoredAny>(line).err().filter(|error| error.line() == 1)?;
    let start = memchr::memmem::rfind(&line[..line.len().min(error.column() + 1)], b"{\"")?;
    (start > 0 && error.column() <= start + 3).then(|| &line[start..])
}
