//! The ends of long pages that an agent has yet to be shown, which its rewrite must not drop.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

/// For one page: each version that a rewrite replaces. `None` is the file here.
#[derive(Default)]
pub struct Unread(BTreeMap<Option<String>, Progress>);

struct Progress {
    text: String,
    /// Everything before this byte has been shown.
    end: usize,
}

impl Unread {
    /// Notes that a rewrite replaces this version of the page.
    pub fn expect(&mut self, version: Option<String>, text: &str) {
        if self.0.get(&version).is_none_or(|known| known.text != text) {
            self.0.insert(version, Progress { text: text.to_owned(), end: 0 });
        }
    }

    pub fn mark_shown(&mut self, version: &Option<String>, shown: Range<usize>) {
        if let Some(known) = self.0.get_mut(version).filter(|known| shown.start <= known.end) {
            known.end = known.end.max(shown.end);
        }
    }

    /// A version with unseen lines that `body` lacks, and where to read on in it.
    pub fn dropped_by(&self, body: &str) -> Option<(Option<String>, usize)> {
        let kept: HashSet<_> = body.lines().map(str::trim).collect();
        let is_dropped = |line: &str| !line.is_empty() && !kept.contains(line);
        let (version, known) = self.0.iter().find(|(_, known)| {
            // A line that was cut in two counts as unseen.
            let shown = &known.text[..known.text.floor_char_boundary(known.end)];
            let unseen = &known.text[shown.rfind('\n').map_or(0, |at| at + 1)..];
            known.end < known.text.len() && unseen.lines().map(str::trim).any(is_dropped)
        })?;
        Some((version.clone(), known.end))
    }
}
