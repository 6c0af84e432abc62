//! Lets a file that only grows be read from its latest prompt on, so that a long session costs no more than a short one.

use std::io::{self, Read};

use ctx_pages::ContentHash;
use serde::{Deserialize, Serialize};

use super::{Recorder, Session, Source};
use crate::jsonl::{Line, LinesForward};

/// A prompt's line, and what was known on reaching it. It holds no words of the session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    offset: u64,
    line: ContentHash,
    session: Session,
    earlier_turns: usize,
    not_understood: usize,
    branch: Option<String>,
    turn_id: Option<String>,
}

pub(super) struct Resumed {
    /// From the bookmarked prompt on.
    pub lines: LinesForward<Box<dyn Read>>,
    pub turn_id: Option<String>,
}

#[derive(Default)]
pub(super) struct Progress {
    /// Where the last reading got to.
    offered: Option<Bookmark>,
    is_resumed: bool,
    must_start_over: bool,
    pub latest: Option<Bookmark>,
}

impl From<Option<Bookmark>> for Progress {
    fn from(offered: Option<Bookmark>) -> Progress {
        Progress { offered, ..Progress::default() }
    }
}

impl Recorder<'_> {
    /// Starts the session at the bookmark, if its line is still there.
    pub(super) fn resume(&mut self, source: &Source) -> io::Result<Option<Resumed>> {
        let Some(bookmark) = self.progress.offered.take().filter(|_| !source.is_packed()) else {
            return Ok(None);
        };
        let is_in_place =
            source.lines_from(bookmark.offset)?.next_line()?.map(fingerprint) == Some(bookmark.line);
        if !is_in_place || !self.start(bookmark.session) {
            return Ok(None);
        }
        (self.closed, self.not_understood, self.progress.is_resumed) =
            (bookmark.earlier_turns, bookmark.not_understood, true);
        self.on_branch(&bookmark.branch.unwrap_or_default());
        Ok(Some(Resumed { lines: source.lines_from(bookmark.offset)?, turn_id: bookmark.turn_id }))
    }

    pub(super) fn is_resumed(&self) -> bool {
        self.progress.is_resumed
    }

    /// Notes that `line` opened the current turn.
    pub(super) fn mark(&mut self, line: Line) {
        self.progress.latest =
            self.session.as_ref().zip(self.open.as_ref()).map(|(session, turn)| Bookmark {
                offset: line.offset,
                line: fingerprint(line),
                session: Session { title: None, ..session.clone() },
                earlier_turns: self.closed,
                not_understood: self.not_understood,
                branch: turn.branch.clone(),
                turn_id: turn.id.clone(),
            });
    }

    /// Says that a record reaches back past the bookmark, so that the source has to be read whole.
    pub(super) fn needs_earlier_turns(&mut self) {
        self.progress.must_start_over = self.progress.is_resumed;
    }

    pub(super) fn must_start_over(&self) -> bool {
        self.progress.must_start_over
    }
}

fn fingerprint(line: Line) -> ContentHash {
    ContentHash::of(&String::from_utf8_lossy(line.bytes.trim_ascii_end()))
}
