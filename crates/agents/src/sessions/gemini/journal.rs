//! Gemini's current format: a header, then messages and the changes to them, one on each line.
//!
//! A message is written again as its calls progress, and a later line can take it back. So the first
//! reading works out which lines count, and the second reads those.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::message::{Message, Parts};
use super::{Files, Header};
use crate::sessions::text::fingerprint;
use crate::sessions::{Error, Recorder, Result, Source};

#[derive(Deserialize)]
struct Record {
    id: Option<String>,
    content: Option<Parts>,
    #[serde(rename = "toolCalls")]
    calls: Option<IgnoredAny>,
    #[serde(rename = "$set")]
    set: Option<Set>,
    /// Changes what the model will see, and nothing about what happened.
    #[serde(rename = "$patch")]
    patch: Option<IgnoredAny>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Option<String>,
    #[serde(rename = "sessionId")]
    session_id: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Set {
    summary: Option<String>,
    /// The model's whole history, which before `$patch` was how it was changed.
    messages: Option<Vec<Box<RawValue>>>,
}

/// The lines that count.
#[derive(Default)]
struct Plan {
    lines: Vec<Planned>,
    positions: HashMap<String, usize>,
    /// Where the new messages since the last `$set` start. If a `$patch` follows them, they are a compaction's.
    unconfirmed: Option<usize>,
}

struct Planned {
    id: String,
    offset: u64,
    words: u64,
}

impl Plan {
    fn add(&mut self, id: String, offset: u64, words: u64) {
        match self.positions.get(&id).and_then(|&position| self.lines.get_mut(position)) {
            Some(line) if line.id == id => line.offset = offset,
            _ => {
                self.positions.insert(id.clone(), self.lines.len());
                self.lines.push(Planned { id, offset, words });
            }
        }
    }

    /// Drops a summary and the copies after it. A rewind to a copy then goes to its original.
    fn drop_copies(&mut self) {
        let Some(start) = self.unconfirmed.take() else { return };
        let copies = self.lines.split_off(start.min(self.lines.len()));
        let mut end = self.lines.len();
        for copy in copies.into_iter().rev() {
            self.positions.remove(&copy.id);
            if let Some(original) = self.lines[..end].iter().rposition(|line| line.words == copy.words) {
                self.positions.insert(copy.id, original);
                end = original;
            }
        }
    }

    fn rewind_to(&mut self, id: &str) {
        self.unconfirmed = None;
        if let Some(&position) = self.positions.get(id) {
            self.lines.truncate(position);
            self.positions.retain(|_, kept| *kept < position);
        }
    }
}

pub fn parse(source: &Source, files: &mut Files, out: &mut Recorder) -> Result<()> {
    let mut lines = source.lines()?;
    let Some(first) = lines.next_line()? else { return Ok(()) };
    let header = out.parse(first.bytes).filter(|header: &Header| !header.session_id.is_empty());
    if !files.start(header.ok_or(Error::Malformed("the first line is not a session header"))?, out) {
        return Ok(());
    }
    let mut plan = Plan::default();
    while let Some(line) = lines.next_line()? {
        match out.parse::<Record>(line.bytes) {
            Some(Record { id: Some(id), content, calls, .. }) => {
                // A copy has its calls in its content.
                plan.unconfirmed = plan.unconfirmed.filter(|_| calls.is_none());
                plan.add(id, line.offset, fingerprint(content.unwrap_or_default().first_text()));
            }
            Some(Record { set: Some(set), .. }) => {
                plan.unconfirmed = Some(plan.lines.len());
                set.summary.inspect(|summary| out.set_title(summary));
                // Later lists only repeat messages that have lines of their own.
                if let Some(messages) = set.messages.filter(|_| plan.lines.is_empty() && out.turns() == 0) {
                    messages.iter().for_each(|message| Message::record(message.get().as_bytes(), out));
                }
            }
            Some(Record { patch: Some(_), .. }) => plan.drop_copies(),
            Some(Record { rewind_to: Some(id), .. }) => plan.rewind_to(&id),
            Some(Record { session_id: Some(_), .. }) | None => plan.unconfirmed = None,
            Some(_) => out.not_understood(),
        }
    }
    let mut passed = u64::MAX;
    for Planned { offset, .. } in plan.lines {
        if offset <= passed {
            lines = source.lines_from(offset)?;
        }
        passed = offset;
        while let Some(line) = lines.next_line()? {
            if line.offset >= offset {
                Message::record(line.bytes, out);
                break;
            }
        }
    }
    Ok(())
}
