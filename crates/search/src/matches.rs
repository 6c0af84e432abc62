//! Finds where a query's terms stand, in one numbering of all the segments' passages.

use std::collections::BTreeSet;

use crate::query::Wanted;
use crate::segment::{Block, HEADING, Part, SLOTS, unseal};
use crate::{Damaged, Outline, Query, SegmentId, Segments};

/// What a term in a title, a summary or a tag counts.
const HEADING_COUNT: f32 = 2.5;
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
    /// The number of its first passage.
    pub start: usize,
    pub is_page: bool,
}

impl LivePart {
    pub fn end(&self) -> usize {
        self.start + self.part.passages as usize
    }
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
    /// The query has no time for so many matches, and they are left out.
    pub is_too_common: bool,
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
                let start = end;
                end += part.passages as usize;
                if !dead.contains(&number) {
                    all.parts.push(LivePart { part, segment: id, number, start, is_page: is_pages });
                }
            }
        }
        all
    }

    pub fn lengths(&self, live: &LivePart) -> &[u8] {
        &self.lengths[live.start..live.end()]
    }

    pub fn find<S: Segments>(&self, store: &S, query: &Query, wanted: &Wanted) -> Result<Found, S::Error> {
        let text = wanted.text.as_str();
        let letters = text.chars().count();
        let has_relatives = query.may_guess && letters >= SHORTEST_WITH_RELATIVES;
        let longer = if wanted.is_prefix { 1.0 } else { f32::from(has_relatives) * RELATIVE };
        let found = self.gather(store, query, wanted, &[(text.to_owned(), longer)])?;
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
        self.gather(store, query, &Wanted { weight: wanted.weight * RELATIVE, ..wanted.clone() }, &guesses)
    }

    /// Each of `terms` comes with what a longer term that it starts counts.
    fn gather<S: Segments>(
        &self,
        store: &S,
        query: &Query,
        wanted: &Wanted,
        terms: &[(String, f32)],
    ) -> Result<Found, S::Error> {
        let mut found = Found {
            wanted: wanted.clone(),
            matches: Vec::new(),
            spellings: BTreeSet::new(),
            is_too_common: false,
        };
        for &(segment, first) in &self.segments {
            for (start, longer) in terms {
                for bytes in store.blocks(segment, start, *longer > 0.0)? {
                    for (term, gaps) in unseal::<Block>(&bytes)? {
                        let weight = if term == start { 1.0 } else { *longer };
                        if weight > 0.0 && term.starts_with(start) {
                            let (count, _) = postcard::take_from_bytes::<usize>(gaps).map_err(|_| Damaged)?;
                            if found.matches.len() + count > query.most_passages {
                                return Ok(Found { matches: Vec::new(), is_too_common: true, ..found });
                            }
                            found.spellings.insert(term.to_owned());
                            self.decode(gaps, first as u32, weight, &mut found.matches)
                                .map_err(|_| Damaged)?;
                        }
                    }
                }
            }
        }
        if found.spellings.len() > 1 {
            found.matches.sort_by_key(|it| it.passage);
            found.matches.dedup_by(|next, kept| kept.absorb(next));
        }
        let mut parts = self.parts.iter().peekable();
        found.matches.retain(|found| {
            while parts.next_if(|live| live.end() <= found.passage as usize).is_some() {}
            parts.peek().is_some_and(|live| live.start <= found.passage as usize)
        });
        Ok(found)
    }

    /// Adds one term's positions in the segment whose passages start at `first`.
    fn decode(&self, gaps: &[u8], first: u32, weight: f32, matches: &mut Vec<Match>) -> postcard::Result<()> {
        let (mut position, (count, mut rest)) = (0, postcard::take_from_bytes::<usize>(gaps)?);
        for _ in 0..count {
            let gap: u32;
            (gap, rest) = postcard::take_from_bytes(rest)?;
            position += gap;
            let passage = first + position / SLOTS;
            let is_heading = self.lengths.get(passage as usize).is_some_and(|length| length & HEADING != 0);
            let count = if is_heading { weight * HEADING_COUNT } else { weight };
            let next = Match { passage, count, slots: 1 << (position % SLOTS) };
            if !matches.last_mut().is_some_and(|last| last.absorb(&next)) {
                matches.push(next);
            }
        }
        Ok(())
    }
}

impl Match {
    /// Returns whether `other` is of the same passage, and so has been added to this.
    fn absorb(&mut self, other: &Match) -> bool {
        if self.passage == other.passage {
            (self.count, self.slots) = (self.count + other.count, self.slots | other.slots);
        }
        self.passage == other.passage
    }
}
