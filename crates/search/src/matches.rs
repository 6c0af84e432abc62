//! Finds where a query's terms stand, in one numbering of all the segments' passages.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::query::Wanted;
use crate::segment::{Block, HEADING, Part, SLOTS, unseal};
use crate::{Damaged, Outline, Query, SegmentId, Segments};

/// What a longer term counts for one that starts it, as "configuration" does for "config".
const RELATIVE: f32 = 0.3;
const SHORTEST_WITH_RELATIVES: usize = 5;
/// A term that nothing has may be the start of a word from this length on, and its middle from that one.
const SHORTEST_START: usize = 3;
const SHORTEST_MIDDLE: usize = 5;
const MOST_GUESSES: usize = 50;
/// Only a short query is a word that someone half remembers.
const MOST_TERMS_TO_GUESS: usize = 4;

pub struct LivePart {
    pub part: Part,
    pub segment: SegmentId,
    /// Its number in the segment.
    pub number: u32,
    pub passages: Range<usize>,
    pub is_page: bool,
}

/// All that is indexed.
pub struct Collection {
    pub parts: Vec<LivePart>,
    lengths: Vec<u8>,
    /// Each segment with the number of its first passage.
    segments: Vec<(SegmentId, usize)>,
}

/// A passage that has a term.
#[derive(Clone, Copy)]
pub struct Match {
    pub passage: u32,
    pub part: u32,
    pub count: f32,
    /// One bit for each place in the passage where the term stands.
    pub slots: u64,
}

pub struct Found {
    pub wanted: Wanted,
    /// In order of passage.
    pub matches: Vec<Match>,
    /// The terms that matched, which the snippet marks.
    pub spellings: BTreeSet<String>,
}

impl Collection {
    pub fn of(outlines: Vec<Outline>) -> Collection {
        let parts = Vec::with_capacity(outlines.iter().map(|outline| outline.parts.len()).sum());
        let mut all = Collection { parts, lengths: Vec::new(), segments: Vec::new() };
        for Outline { id, parts, lengths, dead, is_pages } in outlines {
            let mut end = all.lengths.len();
            all.segments.push((id, end));
            all.lengths.extend(lengths);
            for (part, number) in parts.into_iter().zip(0..) {
                let passages = end..end + part.passages as usize;
                end = passages.end;
                if !dead.contains(&number) {
                    all.parts.push(LivePart { part, segment: id, number, passages, is_page: is_pages });
                }
            }
        }
        all
    }

    /// Counts those of dead parts too.
    pub fn passages(&self) -> usize {
        self.lengths.len()
    }

    pub fn length(&self, passage: usize) -> f32 {
        f32::from(self.lengths[passage] & !HEADING)
    }

    pub fn is_heading(&self, passage: usize) -> bool {
        self.lengths[passage] & HEADING != 0
    }

    pub fn find<S: Segments>(&self, store: &S, query: &Query, wanted: &Wanted) -> Result<Found, S::Error> {
        let text = wanted.text.as_str();
        let letters = text.chars().count();
        let has_relatives = query.may_guess && letters >= SHORTEST_WITH_RELATIVES;
        let longer = if wanted.is_prefix { 1.0 } else { f32::from(has_relatives) * RELATIVE };
        let found = self.gather(store, wanted, &[(text.to_owned(), longer)])?;
        if !found.matches.is_empty() || !query.may_guess || query.terms.len() > MOST_TERMS_TO_GUESS {
            return Ok(found);
        }

        let mut guesses = BTreeSet::new();
        if letters >= SHORTEST_MIDDLE {
            for &(segment, _) in &self.segments {
                let vocabulary = store.vocabulary(segment)?;
                guesses.extend(vocabulary.match_indices(text).take(MOST_GUESSES).map(|(at, _)| {
                    let start = vocabulary[..at].rfind(' ').map_or(0, |space| space + 1);
                    vocabulary[start..].split(' ').next().unwrap_or_default().to_owned()
                }));
            }
            // A word that was typed only in part can be longer than its stem: "subscriptio" is stored as "subscript".
            let cuts = text.char_indices().skip(SHORTEST_MIDDLE.max(letters - 2)).map(|(at, _)| &text[..at]);
            guesses.extend(cuts.filter(|_| text.chars().all(char::is_alphabetic)).map(str::to_owned));
        }
        let mut guesses: Vec<_> = guesses.into_iter().take(MOST_GUESSES).map(|guess| (guess, 0.0)).collect();
        guesses.extend((letters >= SHORTEST_START && !has_relatives).then(|| (text.to_owned(), 1.0)));
        self.gather(store, &Wanted { weight: wanted.weight * RELATIVE, ..wanted.clone() }, &guesses)
    }

    /// Each of `terms` comes with what a longer term that it starts counts.
    fn gather<S: Segments>(
        &self,
        store: &S,
        wanted: &Wanted,
        terms: &[(String, f32)],
    ) -> Result<Found, S::Error> {
        let (mut positions, mut spellings) = (Vec::<(u32, u8, f32)>::new(), BTreeSet::new());
        for &(segment, first) in &self.segments {
            for (start, longer) in terms {
                for bytes in store.blocks(segment, start)? {
                    for (term, gaps) in unseal::<Block>(&bytes)? {
                        let weight = if term == start { 1.0 } else { *longer };
                        if weight == 0.0 || !term.starts_with(start) {
                            continue;
                        }
                        spellings.insert(term.to_owned());
                        let (gaps, mut position) =
                            (postcard::from_bytes::<Vec<u32>>(gaps).map_err(|_| Damaged)?, 0);
                        positions.extend(gaps.into_iter().map(|gap| {
                            position += gap;
                            (first as u32 + position / SLOTS, (position % SLOTS) as u8, weight)
                        }));
                    }
                }
            }
        }
        if spellings.len() > 1 {
            positions.sort_by_key(|position| position.0);
        }

        let (mut matches, mut part) = (Vec::new(), 0);
        for same in positions.chunk_by(|one, next| one.0 == next.0) {
            let passage = same[0].0 as usize;
            if self.parts.get(part).is_some_and(|live| live.passages.end <= passage) {
                part += self.parts[part..].partition_point(|live| live.passages.end <= passage);
            }
            if self.parts.get(part).is_some_and(|live| live.passages.start <= passage) {
                let count = same.iter().map(|position| position.2).sum();
                let slots = same.iter().fold(0, |slots, position| slots | 1 << position.1);
                matches.push(Match { passage: passage as u32, part: part as u32, count, slots });
            }
        }
        Ok(Found { wanted: wanted.clone(), matches, spellings })
    }
}
