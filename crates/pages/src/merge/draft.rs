//! A merged body while it is being put together: settled lines, with conflicts among them.

use super::outline::has_words;
use super::{hunks, markers};
use crate::sections;

/// As in git, so few shared lines between two conflicts are easier to read inside one.
const MAX_LINES_WITHIN_CONFLICT: usize = 3;

enum Piece<'a> {
    Line(&'a str),
    Conflict { ours: String, theirs: String },
}

#[derive(Default)]
pub(super) struct Draft<'a> {
    pieces: Vec<Piece<'a>>,
}

impl<'a> Draft<'a> {
    pub fn keep(&mut self, lines: &[&'a str]) {
        self.pieces.extend(lines.iter().map(|line| Piece::Line(line)));
    }

    /// Marks where the two sides differ, and keeps what they share outside the markers.
    pub fn contrast(&mut self, ours: &[&'a str], theirs: &[&'a str]) {
        let differences = hunks::coalesce(hunks::between(ours, theirs), |shared| {
            shared.len() <= MAX_LINES_WITHIN_CONFLICT || !ours[shared].iter().any(|line| has_words(line))
        });
        let mut at = 0;
        for hunk in differences {
            self.keep(&ours[at..hunk.before.start]);
            at = hunk.before.end;
            self.pieces.push(Piece::Conflict {
                ours: ours[hunk.before].concat(),
                theirs: theirs[hunk.after].concat(),
            });
        }
        self.keep(&ours[at..]);
    }

    pub fn is_clean(&self) -> bool {
        self.pieces.iter().all(|piece| matches!(piece, Piece::Line(_)))
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Line(line) => text.push_str(line),
                Piece::Conflict { ours, theirs } => text.push_str(&markers::enclose(ours, theirs)),
            }
        }
        text
    }

    /// The heading of the section that each conflict starts in.
    pub fn conflict_places(&self) -> Vec<String> {
        if self.is_clean() {
            return Vec::new();
        }
        // Markers would read as Markdown, so sections are found with one side standing in for each conflict.
        let (mut text, mut starts) = (String::new(), Vec::new());
        for piece in &self.pieces {
            match piece {
                Piece::Line(line) => text.push_str(line),
                Piece::Conflict { ours, theirs } => {
                    let side = if ours.trim().is_empty() { theirs } else { ours };
                    starts.push(text.len() + side.find(|letter: char| !letter.is_whitespace()).unwrap_or(0));
                    text.push_str(side);
                }
            }
        }
        let sections = sections::split(&text);
        let mut places: Vec<_> = starts
            .iter()
            .map(|&start| sections.partition_point(|section| section.range.start <= start) - 1)
            .collect();
        places.dedup();
        let name = |index: usize| if index == 0 { "(opening text)" } else { &sections[index].heading };
        places.into_iter().map(|index| name(index).to_owned()).collect()
    }
}
