//! Walks the text once, runs the detector for each anchor and puts the results in order.
//!
//! Two rules make redaction idempotent. A detector cannot look back past the last secret or
//! marker, so it sees the same context before and after redaction. And a value known only by
//! its context is not a new secret if it runs into a marker: it is what redaction left behind.

use std::collections::VecDeque;
use std::ops::Range;

use crate::anchors::{self, Anchor, Sign};
use crate::command::Command;
use crate::name::Name;
use crate::vendors::FORMATS;
use crate::{Finding, assignment, header, marker, private_key, url};

/// How far before its anchor a secret may start.
pub const REACH_BACK: usize = 64;

/// How a secret was recognised. A format names it more exactly than its context does.
#[derive(Clone, Copy, PartialEq)]
enum Basis {
    Format,
    Context,
}

pub struct Scanner<'a> {
    text: &'a [u8],
    /// Where the search for anchors resumes.
    cursor: usize,
    /// The end of the last secret or marker. Detectors get the text from here on.
    floor: usize,
    /// The end of the last name read, which may hold several anchors (`secret_key`).
    name_end: usize,
    command: Option<Command>,
    /// Secrets that the cursor has yet to pass, in order and disjoint.
    ahead: VecDeque<(Finding, Basis)>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text: text.as_bytes(),
            cursor: 0,
            floor: 0,
            name_end: 0,
            command: None,
            ahead: VecDeque::new(),
        }
    }

    /// The next secret, if it starts before `limit`.
    pub fn next_before(&mut self, limit: usize) -> Option<Finding> {
        loop {
            let due = self.ahead.front().map(|(first, _)| &first.range).filter(|range| range.start < limit);
            let stop = due.map_or(limit + REACH_BACK, |range| range.end);
            // A secret just past the limit has to become the floor before anything after it is read.
            let stop = self.ahead.front().map_or(stop, |(first, _)| stop.min(first.range.end));
            let Some(position) = anchors::next_candidate(self.text, self.cursor, stop) else {
                due?;
                let (finding, _) = self.ahead.pop_front()?;
                self.pass(finding.range.clone());
                return Some(finding);
            };
            self.cursor = position + 1;
            for anchor in anchors::starting_at(self.text, position) {
                self.inspect(anchor, position);
                if self.cursor > position + 1 {
                    break;
                }
            }
        }
    }

    /// Moves past a secret or a marker.
    fn pass(&mut self, hidden: Range<usize>) {
        self.command = self.command.and_then(|command| command.across(self.text, &hidden));
        self.floor = hidden.end;
        self.cursor = hidden.end;
        self.name_end = hidden.end;
    }

    fn inspect(&mut self, Anchor { needle, sign }: Anchor, position: usize) {
        let text = &self.text[self.floor..];
        let start = position - self.floor;
        let end = start + needle.len();
        let in_secret = self.ahead.front().is_some_and(|(first, _)| first.range.start <= position);
        match sign {
            // A token or key block may start inside a value and end beyond it.
            Sign::Format(row) => self.add(FORMATS[row].find(text, start, needle), Basis::Format),
            Sign::PemBlock => self.add(private_key::pem(text, start, end), Basis::Format),
            Sign::PuttyKey => self.add(private_key::putty(text, end), Basis::Format),
            _ if in_secret => {}
            Sign::Marker => {
                if let Some(end) = marker::end(self.text, position) {
                    self.pass(position..end);
                }
            }
            Sign::Name if position < self.name_end => {}
            Sign::Name => {
                let span = Name::span(text, start);
                self.name_end = self.floor + span.end;
                match Name::read(text, span) {
                    Some(name) if name.is_cookie() => self.add(header::cookies(text, &name), Basis::Context),
                    Some(name) => self.add(assignment::find(text, &name), Basis::Context),
                    None => {}
                }
            }
            Sign::Bearer => self.add(header::bearer(text, start, end), Basis::Context),
            Sign::IdentifiedBy => self.add(assignment::identified_by(text, end), Basis::Context),
            Sign::Url => self.add(url::credentials(text, end), Basis::Context),
            Sign::MysqlDsn => self.add(url::mysql_dsn(text, start), Basis::Context),
            Sign::Program(program) => {
                if program.is_named_at(text, start, end) {
                    self.command = Some(Command::new(program, position));
                }
            }
            Sign::Flag => {
                self.command = self.command.and_then(|command| command.up_to(self.text, position));
                if let Some(command) = &mut self.command {
                    let found = command.secrets(text, start..end);
                    self.add(found, Basis::Context);
                }
            }
        }
    }

    /// Queues what a detector found, given in positions from the floor.
    fn add(&mut self, found: impl IntoIterator<Item = Finding>, basis: Basis) {
        for Finding { range, kind } in found {
            let range = self.floor + range.start..self.floor + range.end;
            match basis {
                Basis::Format => self.cursor = range.end,
                Basis::Context if marker::touches(self.text, &range) => continue,
                Basis::Context => {}
            }
            self.merge(Finding { range, kind }, basis);
        }
    }

    /// Joins `new` with every queued secret it overlaps. The one that starts first names the union.
    fn merge(&mut self, mut new: Finding, mut basis: Basis) {
        let slot = self.ahead.partition_point(|(old, _)| old.range.end <= new.range.start);
        while self.ahead.get(slot).is_some_and(|(old, _)| old.range.start < new.range.end)
            && let Some((old, old_basis)) = self.ahead.remove(slot)
        {
            let is_more_exact = basis == Basis::Format && old_basis == Basis::Context;
            if old.range.start < new.range.start || (old.range.start == new.range.start && !is_more_exact) {
                (new.kind, basis) = (old.kind, old_basis);
            }
            new.range = new.range.start.min(old.range.start)..new.range.end.max(old.range.end);
        }
        self.ahead.insert(slot, (new, basis));
    }
}
