//! Takes line endings, the byte-order mark and the final newline out of a merge, and puts them back.

use std::borrow::Cow;

use super::{hunks, prefer_ours};

const BOM: char = '\u{feff}';

pub(super) struct Normalized<'a> {
    /// With no byte-order mark, and every line ended by a bare `\n`.
    pub text: Cow<'a, str>,
    original: &'a str,
    has_bom: bool,
    lacks_final_newline: bool,
    /// The ending that all lines share, unless they are mixed.
    ending: Option<&'static str>,
}

impl<'a> Normalized<'a> {
    pub fn new(page: &'a str) -> Self {
        let original = page.strip_prefix(BOM).unwrap_or(page);
        let mut text = Cow::Borrowed(original);
        let mut ending = Some("\n");
        if original.contains("\r\n") {
            text = original.replace("\r\n", "\n").into();
            ending = (original.len() - text.len() == text.matches('\n').count()).then_some("\r\n");
        }
        let lacks_final_newline = !text.is_empty() && !text.ends_with('\n');
        if lacks_final_newline {
            text.to_mut().push('\n');
        }
        Normalized { text, original, has_bom: original.len() < page.len(), lacks_final_newline, ending }
    }

    /// For each of `lines`, its ending in this version, if this version has it.
    fn endings_of(&self, lines: &[&str]) -> Vec<Option<&'static str>> {
        let own_lines: Vec<_> = self.text.split_terminator('\n').collect();
        let ending = |line: &str| ["\r\n", "\n"].into_iter().find(|ending| line.ends_with(ending));
        let own: Vec<_> = self.original.split_inclusive('\n').map(ending).collect();
        let mut endings = vec![None; lines.len()];
        for (own_at, at) in hunks::matches(&own_lines, lines) {
            endings[at] = own[own_at];
        }
        endings
    }
}

/// `merged` as we write our pages, except for what only they changed.
pub(super) fn restore(merged: &str, base: &Normalized, ours: &Normalized, theirs: &Normalized) -> String {
    let lines: Vec<_> = merged.split_terminator('\n').collect();
    let endings = if let [Some(base), Some(ours), Some(theirs)] = [base.ending, ours.ending, theirs.ending] {
        vec![prefer_ours(base, ours, theirs); lines.len()]
    } else {
        mixed_endings(&lines, base, ours, theirs)
    };

    let mut page = String::with_capacity(merged.len());
    page.extend(prefer_ours(base.has_bom, ours.has_bom, theirs.has_bom).then_some(BOM));
    for (line, ending) in lines.iter().zip(&endings) {
        page.extend([*line, *ending]);
    }
    if prefer_ours(base.lacks_final_newline, ours.lacks_final_newline, theirs.lacks_final_newline)
        && let (Some(line), Some(ending)) = (lines.last(), endings.last())
        && !line.is_empty()
    {
        page.truncate(page.len() - ending.len());
    }
    page
}

/// When a version mixes its endings, each line's is merged by itself.
fn mixed_endings(
    lines: &[&str],
    base: &Normalized,
    ours: &Normalized,
    theirs: &Normalized,
) -> Vec<&'static str> {
    let usual = ours.ending.unwrap_or("\n");
    let [base, ours, theirs] = [base, ours, theirs].map(|version| version.endings_of(lines));
    let merged = |at: usize| prefer_ours(base[at], ours[at], theirs[at]).or(ours[at]).unwrap_or(usual);
    (0..lines.len()).map(merged).collect()
}
